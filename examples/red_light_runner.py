from smartcab.agents import DummyCar, Light, State


class RedLightRunner(DummyCar):
    def may_go(self, state: State) -> bool:
        return super().may_go(state) or (state.light is Light.RED and self.random.random() < 0.3)
