import os
import socket
import webbrowser
from argparse import Namespace
from typing import Any

import uvicorn

from ..analysis import load_run
from ..analysis.files.policies import key_order
from ..engine.errors import SmartcabError
from ..model.settings.checks import Whole
from ..ui import opening
from ..ui.city_desk import CityDesk
from .parser import given_settings


def run(arguments: Namespace) -> dict[str, Any]:
    settings, saved = given_settings(arguments), None
    if arguments.path is not None:
        saved = load_run(arguments.path, settings.get("rules"), key_order(arguments.path, settings.get("features")))
        if saved.policy is None:
            raise SmartcabError(f"{arguments.path} is a trial log. The page needs a run's folder or a policy.")
        saved.policy.world(**settings)  # refuses, if that needs code that was not named
    CityDesk.build(settings, saved).step()  # a mistake shows here, and the first visitor waits for no compiler
    opening.current = opening.Opening(settings, saved)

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


def _listen(host: str, port: str) -> socket.socket:
    try:
        return socket.create_server((host, Whole(0, 65535).check("--port", port)))
    except OSError as error:
        raise SmartcabError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try --port.") from None
