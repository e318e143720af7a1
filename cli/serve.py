"""`smartcab serve`: the page, on a port of this machine."""

import dataclasses
import os
import socket
import webbrowser
from argparse import Namespace
from typing import Any

import uvicorn

from ..analysis import Run
from ..analysis.files.opening import open_run
from ..analysis.files.policies import key_order
from ..analysis.files.taxi_runs import TaxiRun
from ..model import SmartcabError, TaxiSettings
from ..model.settings.checks import Whole
from ..ui import opening
from ..ui.sessions import TABS
from ..ui.user_code import UserCode
from .parser import flag_for, given_settings, typed_settings


def run(arguments: Namespace) -> dict[str, Any]:
    """Serve until Ctrl-C."""
    wanted = _opening(arguments)
    # So that a mistake in the settings or the user's code shows here, before the page is served.
    tab = TABS[wanted.tab](wanted)
    tab.answer("tick", {})
    tab.release()
    opening.current = dataclasses.replace(wanted, code=UserCode(wanted.settings))

    with _listen(arguments.host, arguments.port) as listener:
        # Or each small reply waits 40 ms for the last one to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://{arguments.host}:{listener.getsockname()[1]}"
        print(f"Smartcab is at {address}  (Ctrl-C stops it)", flush=True)
        if arguments.open:
            webbrowser.open(address)
        os.environ["SOLARA_APP"] = "smartcab.ui.page"
        uvicorn.Server(uvicorn.Config("solara.server.starlette:app", log_level="warning")).run([listener])
    return {}


def _opening(arguments: Namespace) -> opening.Opening:
    if arguments.path is None:
        return opening.Opening(given_settings(arguments))
    saved = _open(arguments.path, typed_settings(arguments))
    if isinstance(saved, TaxiRun):
        if unknown := typed_settings(arguments).keys() - TaxiSettings.declared().keys():
            flag = "--grid" if "width" in unknown else flag_for(min(unknown))
            raise SmartcabError(f"{arguments.path} is a taxi's run, and the taxi has no {flag}.")
        return opening.Opening(given_settings(arguments, TaxiSettings), saved)
    settings = given_settings(arguments)
    if saved.policy is not None:
        saved.policy.world(**settings)  # refuses, if that needs code that was not named
    return opening.Opening(settings, saved)


def _open(path: str, typed: dict[str, Any]) -> Run | TaxiRun:
    """A table of the original names neither its rules nor its features. Any other file keeps its own."""
    if key_order(path, True):
        return open_run(path, typed.get("rules"), typed.get("features"))
    return open_run(path)


def _listen(host: str, port: str) -> socket.socket:
    try:
        return socket.create_server((host, Whole(0, 65535).check("--port", port)))
    except OSError as error:
        raise SmartcabError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try --port.") from None
