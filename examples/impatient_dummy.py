from smartcab.agents import DummyCar, State


class ImpatientDummy(DummyCar):
    waited = 0

    def may_go(self, state: State) -> bool:
        goes = super().may_go(state) or self.waited >= 3
        self.waited = 0 if goes else self.waited + 1
        return goes
