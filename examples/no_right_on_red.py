from smartcab.agents import Action, Light, Outcome, State, USRules


class NoRightOnRed(USRules):
    def judge(self, state: State, action: Action) -> Outcome:
        if action is Action.RIGHT and state.light is Light.RED:
            return Outcome.MAJOR_VIOLATION
        return super().judge(state, action)
