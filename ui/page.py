"""The Solara page.

The browser asks for each tick and each slice of training, and Python only answers. So the page never falls
behind, Pause is immediate, and a closed tab leaves nothing running.
"""

import logging
from pathlib import Path
from typing import Any

import ipyvue
import ipyvuetify
import solara

from ..model.mistakes import explain_error
from . import opening
from .city_desk import CityDesk
from .desk import Desk
from .privacy import make_private
from .taxi_desk import TaxiDesk

VUE = Path(__file__).with_name("vue")

make_private()


class App(ipyvuetify.VuetifyTemplate):
    """One for each browser tab, with models of its own."""

    def __init__(self, **options: Any) -> None:
        self._desks: dict[str, Desk] = {"city": CityDesk(opening.current), "taxi": TaxiDesk({})}
        for path in sorted(VUE.glob("*-*.vue")):
            ipyvue.register_component_from_string(path.stem, path.read_text(encoding="utf-8"))
        source, css = ((VUE / name).read_text(encoding="utf-8") for name in ("app.vue", "app.css"))
        super().__init__(template=f"{source}<style>{css}</style>", **options)

    def close(self) -> None:
        for desk in self._desks.values():
            desk.replace_study(None)
        super().close()

    def vue_request(self, request: dict[str, Any]) -> None:
        try:
            reply = self._desks[request["desk"]].answer(request["command"], request["arguments"])
        except Exception as error:
            if (message := explain_error(error)) is None:
                logging.getLogger(__name__).exception("The page's request failed")
            reply = {"error": message or f"{type(error).__name__}: {error}"}
        self.send({"method": "reply", "args": [request["id"], reply]})


@solara.component
def Page() -> None:
    solara.Title("Smartcab")
    App.element()  # pyright: ignore[reportAttributeAccessIssue]
