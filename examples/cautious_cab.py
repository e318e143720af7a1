from smartcab.agents import Action, Light, Smartcab, State


class CautiousCab(Smartcab):
    def choose_action(self, state: State) -> Action:
        if state.light is Light.GREEN and Action.FORWARD in (state.left, state.right):
            return Action.NONE
        return super().choose_action(state)
