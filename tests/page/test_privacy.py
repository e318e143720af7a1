"""The page calls no one, answers no other site, and loads no code that the browser names."""

import contextlib
import os
import socket
import sys

import pytest
from conftest import EXAMPLES, ROOT, wait_until
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from smartcab.model import SmartcabError
from smartcab.ui.city_tab import CityTab
from smartcab.ui.opening import Opening


def test_solara_run_is_private_too(spawn, visit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    # Any attempt to reach another machine is recorded and stopped before it leaves.
    guarded = (
        "import sys, runpy\n"
        "def guard(event, args):\n"
        "    if event == 'socket.getaddrinfo' and args[0] not in ('127.0.0.1', '127.0.0.2', 'localhost'):\n"
        "        open('calls', 'a').write(str(args)); raise OSError('stopped')\n"
        "sys.addaudithook(guard); runpy.run_module('solara', run_name='__main__')"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    environment |= {"HOST": "127.0.0.2", "SOLARA_HOME": str(tmp_path)}
    flags = ("run", ROOT / "server.py", "--port", port, "--no-open", "--no-check-version")
    process = spawn(sys.executable, "-c", guarded, *flags, env=environment)

    def answers(host):
        with contextlib.suppress(OSError), socket.create_connection((host, port), 1):
            return True

    wait_until(lambda: answers("127.0.0.1") or process.poll() is not None)
    assert not answers("127.0.0.2")
    expect(visit(f"http://127.0.0.1:{port}")["phase"]).to_contain_text("of 80,000")
    with pytest.raises(InvalidStatus, match="403"):
        connect(
            f"ws://127.0.0.1:{port}/jupyter/api/kernels/a/channels?session_id=a",
            origin="http://other.invalid",
            proxy=None,
        )
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize("name", ["rules", "features"])
def test_the_page_never_loads_code_that_the_browser_names(name):
    with pytest.raises(SmartcabError, match="cannot load code"):
        CityTab(Opening()).on_apply({name: f"{EXAMPLES}/no_right_on_red.py:NoRightOnRed"})


def test_serve_refuses_a_port_in_use(smartcab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert smartcab("serve --port", taken.getsockname()[1]).refuses("Cannot listen", "--port")
