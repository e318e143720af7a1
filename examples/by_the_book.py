from smartcab.agents import Action, Driver, Light, State


class ByTheBook(Driver):
    def drive(self, state: State) -> Action:
        if state.light is Light.RED:
            clear = state.waypoint is Action.RIGHT and state.left is not Action.FORWARD
        else:
            clear = state.waypoint is not Action.LEFT or state.oncoming in (Action.NONE, Action.LEFT)
        return state.waypoint if clear else Action.NONE
