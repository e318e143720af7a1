"""The browser page: `solara run server.py`."""

from smartcab.ui.page import Page

__all__ = ["Page"]
