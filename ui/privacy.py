"""Solara's defaults, made private: no calls home, and no listening beyond this machine unless asked."""

import gc
import os
import sys
import warnings
from typing import Any
from urllib.parse import urlsplit

import click
import uvicorn
from solara.server import settings

LOOPBACK = "127.0.0.1"


def make_private() -> None:
    """Solara runs the page's module before it starts its telemetry or opens its port, so this is in time."""
    settings.telemetry.mixpanel_enable = False
    settings.main.mode = "production"  # in development mode the first page loads a frame from solara.dev
    settings.theme.show_banner = False
    settings.theme.title = "Smartcab"
    settings.kernel.cull_timeout = "10m"  # how long a tab that lost its connection keeps its model
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # about embedding the page in another site
    _ignore_inherited_host()
    _refuse_other_sites()


def _ignore_inherited_host() -> None:
    """`solara run` listens on $HOST, which many shells set to the machine's public name."""
    command = click.get_current_context(silent=True)
    if command is None or command.get_parameter_source("host") is not click.core.ParameterSource.DEFAULT:
        return
    if "SOLARA_HOST" in os.environ or command.params["host"] in ("localhost", LOOPBACK):
        return
    for config in gc.get_objects():  # Solara keeps its server in a local variable
        if type(config) is uvicorn.Config:
            config.host = LOOPBACK
    print(f"Ignoring $HOST: the page is at http://{LOOPBACK}:{command.params['port']} (see --host).", file=sys.stderr)


def _refuse_other_sites() -> None:
    """A browser lets any site that it has open connect a WebSocket to this machine, and Solara would answer."""
    server = getattr(sys.modules.get("solara.server.starlette"), "app", None)
    if server is None or server.middleware_stack is None:
        return
    inner = server.middleware_stack

    async def guarded(scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = dict(scope.get("headers", ()))
        origin = urlsplit(headers.get(b"origin", b"")).netloc
        own = (headers.get(b"host"), headers.get(b"x-forwarded-host"))
        if scope["type"] == "websocket" and b"origin" in headers and origin not in own:
            await send({"type": "websocket.close", "code": 1008})
        else:
            await inner(scope, receive, send)

    server.middleware_stack = guarded
