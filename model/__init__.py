"""The Mesa models and their settings."""

import importlib
from typing import TYPE_CHECKING, Any

from ..engine.errors import SmartcabError
from .settings.declarations import PRESETS, Settings
from .settings.taxi import TaxiSettings

if TYPE_CHECKING:
    from .city import CityModel
    from .smartcab import SmartcabModel
    from .taxi import TaxiModel

__all__ = ["PRESETS", "CityModel", "Settings", "SmartcabError", "SmartcabModel", "TaxiModel", "TaxiSettings"]

_HOMES = {"CityModel": ".city", "SmartcabModel": ".smartcab", "TaxiModel": ".taxi"}


def __getattr__(name: str) -> Any:
    # The models are imported on first use, so that reading the settings does not cost an import of Mesa.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    importlib.import_module("..agents", __name__)  # before Mesa: see agents/base
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
