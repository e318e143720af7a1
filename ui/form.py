"""The settings form: its fields, and the reading of what was typed."""

import re
from collections.abc import Mapping
from typing import Any

from ..agents.rulebook import Rulebook
from ..model import SmartcabError
from ..model.settings import components
from ..model.settings.checks import Choice, Flag, Number, Parts, Whole
from ..model.settings.declarations import Declared

GROUPS = ("run", "world", "learning")

# Not "0,001", which is a decimal comma and must not be read as 1.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?")


def without_separators(text: str) -> str:
    """80,000 as 80000."""
    return re.sub("[, ]", "", text) if _THOUSANDS.fullmatch(text) else text


class Form:
    """The browser can choose code only from what the command line or an opened run has offered."""

    def __init__(self, declared: type[Declared]) -> None:
        self._declared = declared
        self._offered: dict[tuple[str, str], Any] = {}  # by setting and text

    def offer(self, settings: Mapping[str, Any]) -> None:
        """Let these values be chosen again, after others have been."""
        for name, value in settings.items():
            if isinstance(self._kind(name), Choice):
                self._offered[name, self.text(name, value)] = value

    def text(self, name: str, value: Any) -> str:
        """A value as its field shows it."""
        if value is None:
            return ""
        if isinstance(value, Rulebook):  # an opened run's, which its file may no longer give
            return f"{value.label}, as saved"
        if isinstance(self._kind(name), Whole) and name != "run_seed":
            return f"{value:,}"
        return str(components.label(self._kind(name), value))

    def read(self, typed: Mapping[str, Any]) -> dict[str, Any]:
        """The settings, checked one by one. An empty field gives none."""
        settings = {}
        for name, value in typed.items():
            text = str(value).strip()
            if (name, text) in self._offered:
                settings[name] = self._offered[name, text]
            elif components.is_code(text):
                raise SmartcabError(f"The page cannot load code: name the file for {name} when you run smartcab serve.")
            elif text:
                is_number = isinstance(self._kind(name), Whole | Number)
                settings[name] = self._declared.parse(name, without_separators(text) if is_number else text)
        return settings

    def view(self, given: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The groups of fields. Each field has what was given for it, and what holds if nothing is."""
        self.offer(given)
        in_force = self._declared.of(**given)
        groups: dict[str, list[dict[str, Any]]] = {group: [] for group in GROUPS}
        for name, field in sorted(self._declared.declared().items(), key=lambda item: item[0] != "preset"):
            typed, choices = self.text(name, given.get(name)), self._choices(name)
            if field.metadata["group"] in groups and choices != ["stock"]:
                otherwise = "" if typed else self.text(name, getattr(in_force, name))
                groups[field.metadata["group"]].append(
                    {
                        "name": name,
                        "help": field.metadata["help"],
                        "choices": choices,
                        "typed": typed,
                        "placeholder": f"({otherwise or 'default'})",
                    }
                )
        return [{"name": group, "fields": fields} for group, fields in groups.items()]

    def _choices(self, name: str) -> list[str] | None:
        kind = self._kind(name)
        if isinstance(kind, Flag):
            return ["True", "False"]
        if isinstance(kind, Choice) and not isinstance(kind, Parts):
            return list(dict.fromkeys([*kind.names, *(text for owner, text in self._offered if owner == name)]))
        return None

    def _kind(self, name: str) -> Any:
        field = self._declared.declared().get(name)
        return field and field.metadata["kind"]
