"""Solara's defaults, made private: no calls home, and no listening beyond this machine unless asked."""

import gc
import os
import sys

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
    _ignore_inherited_host()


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
