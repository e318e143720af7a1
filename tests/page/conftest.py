import contextlib
import os
import re
import shutil
import subprocess

import pytest
from conftest import COMMAND, kill
from playwright.sync_api import Error, expect, sync_playwright

from .relay import Relay
from .tabs import Tab

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="package")
def browser():
    """One profile for all, so that Solara's scripts are cached."""
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        except Error:
            if os.environ.get("SMARTCAB_REQUIRE_BROWSER"):
                raise
            pytest.skip("needs Chromium: put `chromium` on the PATH, or run `playwright install chromium`")
        yield chromium.new_context(viewport={"width": 1366, "height": 768})
        chromium.close()


@contextlib.contextmanager
def served(*flags, command=COMMAND):
    words = map(str, [*command, "serve", "--port", 0, *flags])
    with subprocess.Popen(list(words), stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            kill(process)


@pytest.fixture(scope="package")
def url(browser):
    """A server that the tests share. Each tab has its own models."""
    with served("--seed", 1) as address:
        yield address


@pytest.fixture
def serve(browser):
    """Starts servers of a test's own."""
    with contextlib.ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(served(*flags, **options))


@pytest.fixture
def relay(url):
    with contextlib.closing(Relay(url)) as relay:
        yield relay


@pytest.fixture
def visit(browser):
    tabs = []

    def open_tab(address):
        tab = Tab(browser.new_page(), address)
        tabs.append(tab)
        tab.page.goto(address)
        expect(tab["senses"]).to_be_visible()
        return tab

    yield open_tab
    for tab in tabs:
        tab.page.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def tab(visit, url):
    return visit(url)
