"""What the city's tab and the taxi's share: commands, training, the settings form, and downloads."""

import base64
import io
import time
import zipfile
from collections.abc import Mapping
from typing import Any, ClassVar

from ..engine.errors import SmartcabError
from ..model.settings import components
from ..model.settings.checks import Choice, Flag, Parts
from ..model.settings.declarations import Declared

Reply = dict[str, Any]

STUDY, TEST_DRIVE = "study", "test-drive"
WORK_SECONDS = 0.06
CHART_SECONDS = 0.4  # between updates of the charts and the map, while playing or training


class Desk:
    """The browser may call the methods whose names begin with `on_`."""

    declared: ClassVar[type[Declared]]
    limits: ClassVar[Mapping[str, int]]  # tighter than the model's, to keep the server responsive
    study: Any = None

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = dict(given)
        self._charted = 0.0
        self._offered: dict[tuple[str, str], Any] = {}  # what the form may choose beyond the stock parts

    def answer(self, command: str, arguments: Mapping[str, Any]) -> Reply:
        return getattr(self, f"on_{command}")(**arguments)

    def replace_study(self, study: Any) -> None:
        if self.study is not None:
            self.study.release()
        self.study = study

    def on_work(self, until: int) -> Reply:
        """A moment's training at full speed."""
        started = time.perf_counter()
        for _ in self.study.slices(int(until)):
            if time.perf_counter() - started > WORK_SECONDS:
                break
        return self._status() | self._charts(False)

    def _charts(self, now: bool) -> Reply:
        if not now and time.perf_counter() < self._charted + CHART_SECONDS:
            return {}
        self._charted = time.perf_counter()
        return {"learning": self._learning()}

    def _status(self) -> Reply:
        raise NotImplementedError

    def _learning(self) -> dict[str, Any]:
        raise NotImplementedError

    def read_form(self, typed: Mapping[str, Any]) -> dict[str, Any]:
        settings = {}
        for name, value in typed.items():
            text = str(value).strip()
            if (name, text) in self._offered:
                settings[name] = self._offered[name, text]
            elif components.is_code(text):
                raise SmartcabError(f"The page cannot load code: name the file for {name} when you run smartcab serve.")
            elif text:
                settings[name] = self.declared.parse(name, text)
        return settings

    @classmethod
    def check_limits(cls, settings: Mapping[str, Any]) -> None:
        for name, most in cls.limits.items():
            if (settings.get(name) or 0) > most:
                raise SmartcabError(
                    f"In the page, {name} is at most {most:,}, not {settings[name]:,}. The command line takes more."
                )

    def form(self, settings: Declared) -> list[dict[str, Any]]:
        """A field for each setting: what was typed, and what is in force."""
        in_force = components.describe(settings)
        fields = []
        for name, field in self.declared.declared().items():
            kind, typed = field.metadata["kind"], "" if self.given.get(name) is None else str(in_force[name])
            if typed and not isinstance(kind, Flag):
                self._offered[name, typed] = self.given[name]
            choices = None
            if isinstance(kind, Flag):
                choices = ["True", "False"]
            elif isinstance(kind, Choice) and not isinstance(kind, Parts):
                choices = list(dict.fromkeys([*kind.names, *(text for owner, text in self._offered if owner == name)]))
            if field.metadata["group"] != "python" and choices != ["stock"]:
                shown = "" if in_force[name] is None else str(in_force[name])
                help, group = field.metadata["help"], field.metadata["group"]
                fields.append(
                    {"name": name, "group": group, "help": help, "choices": choices, "typed": typed, "inForce": shown}
                )
        return sorted(fields, key=lambda field: field["name"] != "preset")


def download(name: str, files: Mapping[str, str | bytes]) -> Reply:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file, content in files.items():
            archive.writestr(f"{name}/{file}", content)
    return {"file": {"name": f"{name}.zip", "content": base64.b64encode(buffer.getvalue()).decode()}}
