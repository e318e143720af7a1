"""The Solara page.

The browser asks for each tick and each slice of training, and Python only answers. So the page never falls
behind, Pause is immediate, and a closed tab leaves nothing running.
"""

from pathlib import Path
from typing import Any

import ipyvue
import ipyvuetify
import solara
from solara.server import settings

from . import sessions
from .privacy import make_private

VUE = Path(__file__).with_name("vue")

make_private()
settings.theme.force_refresh = True  # where Solara would ask for a reload: the session outlives one


class App(ipyvuetify.VuetifyTemplate):
    """Carries requests from one load of the page to its session."""

    def __init__(self, **options: Any) -> None:
        self._session: sessions.Session | None = None
        self._answered: tuple[int, dict[str, Any]] = (0, {})
        for path in sorted(VUE.glob("*-*.vue")):
            ipyvue.register_component_from_string(path.stem, path.read_text(encoding="utf-8"))
        css = "".join(path.read_text(encoding="utf-8") for path in sorted(VUE.glob("*.css")))
        source = (VUE / "connection.vue").read_text(encoding="utf-8")
        super().__init__(template=f"{source}<style>{css}</style>", **options)

    def close(self) -> None:
        """Solara calls this when the page is unloaded, or has long been out of reach."""
        if self._session is not None:
            sessions.leave(self._session, self)
        self._session, self._answered = None, (0, {})
        super().close()

    def vue_request(self, request: dict[str, Any]) -> None:
        """After an outage the browser repeats its request. That gets the same reply, and is not done twice."""
        if request["id"] > self._answered[0]:
            self._answered = request["id"], self._answer(request)
        self.send({"method": "reply", "args": self._answered})

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if self._session is None:
            token = request["arguments"].get("token")
            self._session = sessions.join(token, self)
            return self._session.greeting(token)
        return self._session.answer(self, request["tab"], request["command"], request["arguments"])


@solara.component
def Page() -> None:
    """The whole page."""
    solara.Title("Smartcab")
    App.element()  # pyright: ignore[reportAttributeAccessIssue]
