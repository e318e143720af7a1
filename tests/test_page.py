"""The page, in real Chromium."""

import base64
import contextlib
import io
import os
import re
import shutil
import socket
import sys
import zipfile

import pytest
from conftest import COMMAND, EXAMPLES, ROOT, finished, wait_until
from playwright.sync_api import Error, expect, sync_playwright
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from smartcab.analysis import Run, load_run, save_run
from smartcab.model import SmartcabError
from smartcab.ui.city_desk import CityDesk
from smartcab.ui.opening import Opening

expect.set_options(timeout=60_000)

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        except Error:
            if os.environ.get("SMARTCAB_REQUIRE_BROWSER"):
                raise
            pytest.skip("needs Chromium: put `chromium` on the PATH, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture
def serve(spawn):
    def start(*flags):
        process = spawn(*COMMAND, "serve", "--port", 0, *flags)
        return re.search(r"http://\S+", process.stdout.readline())[0]

    return start


class Tab:
    def __init__(self, browser, url):
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.faults = []
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("pageerror", self.faults.append)
        self.page.on("request", lambda r: r.url.startswith((url, "data:", "blob:")) or self.faults.append(r.url))
        self.page.goto(url)

    def __getitem__(self, name):
        return self.page.locator(f"[data-test={name}]:visible")

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def apply(self, **settings):
        if not self.page.locator("form").is_visible():
            self.click("Settings")
        for name, value in settings.items():
            field = self.page.locator(f"[name={name}]")
            (field.select_option if field.evaluate("e => e.tagName") == "SELECT" else field.fill)(str(value))
        self.click("Apply and restart")

    def upload(self, name, text):
        content = text if isinstance(text, bytes) else text.encode()
        self.page.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )

    def pause(self):
        self.click("Pause")
        self.page.wait_for_timeout(700)  # for the one tick that may be on its way

    @property
    def alert(self):
        return self.page.get_by_role("alert")


@pytest.fixture
def visit(browser):
    tabs = []

    def open_tab(url):
        tabs.append(Tab(browser, url))
        expect(tabs[-1]["verdict"]).to_be_visible()
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
        assert tab.faults == []


def test_play_pause_train_inspect_download_and_reset(serve, visit, tmp_path):
    url = serve("--seed", 1)
    tab = visit(url)
    tab.page.get_by_label("Speed").fill("7")
    expect(tab["phase"]).to_have_text(re.compile(r"Trial ([3-9]|\d\d+) of 80,000"))
    tab.pause()
    drawn = tab["deadline"].inner_text(), tab["verdict"].inner_text()
    tab.page.wait_for_timeout(400)
    assert (tab["deadline"].inner_text(), tab["verdict"].inner_text()) == drawn
    tab.click("One tick")
    expect(tab["deadline"]).not_to_have_text(drawn[0])

    tab.click("Finish training")
    expect(tab["grades"]).to_have_text(re.compile(r"Safety A\+\s*Reliability A"))
    expect(tab["audit"]).to_contain_text("384 of 384 safe")
    expect(tab["verdict"]).to_contain_text("(chosen): ✓ legal")
    assert tab.page.locator(".chart svg").count() == 4
    tab.page.click("[data-state='0']")
    expect(tab["state"]).to_contain_text("red light, wants to go forward, no other cars")
    expect(tab["state"]).to_contain_text("It would wait.")
    assert tab.page.evaluate("(({scrollHeight: a, clientHeight: b}) => a <= b)(document.querySelector('.smartcab'))")

    other = visit(url)
    expect(other["phase"]).to_contain_text("Trial 1 of")

    with tab.page.expect_download() as download:
        tab.click("Download")
    packed = download.value.path().read_bytes()
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path)
    assert load_run(tmp_path / "smartcab-1").trials.equals(finished().trials)
    other.upload("run.zip", packed)
    expect(other["audit"]).to_contain_text("384 of 384 safe")

    tab.click("Reset")
    expect(tab["grades"]).to_have_text("Grades come after the test")
    expect(tab["audit"]).to_have_text(re.compile(r"^\d\d? of 384 safe"))


def test_drive_with_the_keyboard(serve, visit):
    tab = visit(serve("--seed", 4, "--dummies", 0))
    tab.click("You drive")
    expect(tab["record"]).to_have_text("Finish a trip to be graded.")
    keys = {"go forward": "ArrowUp", "turn left": "ArrowLeft", "turn right": "ArrowRight"}
    ran_a_red_light = False
    while "1 trip" not in tab["record"].inner_text():
        light, wanted = re.search(r"(?i)(\w+) light, wants to ([\w ]+),", tab["senses"].inner_text()).groups()
        held, before = light.lower() == "red" and wanted != "turn right", tab["deadline"].inner_text()
        tab.page.keyboard.press("ArrowDown" if held and ran_a_red_light else keys[wanted])
        expect(tab["deadline"]).not_to_have_text(before)
        expect(tab["verdict"]).to_contain_text("major violation" if held and not ran_a_red_light else "legal")
        ran_a_red_light |= held
    assert ran_a_red_light
    expect(tab["record"]).to_contain_text("safety C, reliability A+")


def test_settings_cancel_and_uploads(serve, visit):
    tab = visit(serve())
    for settings, cause in [({"alpha": 7}, "alpha must be a number"), ({"alpha": "", "width": 99}, "at most 50")]:
        tab.apply(**settings)
        expect(tab.alert).to_contain_text(cause)
    tab.apply(width=40, height=30, num_dummies=2500, train_trials=500_000)
    expect(tab["world"]).to_contain_text("40x30 city")
    tab.click("Finish training")
    tab.click("Cancel")
    expect(tab["phase"]).to_have_text(re.compile(r"Its best, after [\d,]{1,6} of 500,000 trials"))

    trained = finished(rules="classic", planner="axis", features="waypoint,light,left,oncoming", train_trials=2)
    run = Run.of(trained)
    tab.upload("<img src=x>.txt", run.files(original_formats=True)["sim_improved-learning.txt"])
    expect(tab.alert).to_contain_text("<img src=x>.txt does not name its features")
    tab.click("waypoint,light,left,oncoming")
    expect(tab["audit"]).to_contain_text(f"{run.summary['safe_states']} of 384 safe")
    expect(tab["world"]).to_contain_text("8x6 city, 100 other cars, classic rules, axis planner")
    tab.apply(num_dummies=150)
    expect(tab["world"]).to_contain_text("150 other cars, classic rules")
    expect(tab["audit"]).to_contain_text(f"{run.summary['safe_states']} of 384 safe")
    tab.upload("policy.json", run.files()["policy.json"][:-9])
    expect(tab.alert).to_contain_text("cut off")


def test_serve_takes_a_saved_run_and_a_rules_file(serve, visit, tmp_path):
    rules = f"{EXAMPLES}/no_right_on_red.py:NoRightOnRed"
    tab = visit(serve(save_run(finished(learner="tree", rules=rules), tmp_path / "run"), "--rules", rules))
    expect(tab["audit"]).to_contain_text("384 of 384 safe, 384 optimal")
    expect(tab["lessons"]).to_contain_text("If the light is red: wait.")
    expect(tab["world"]).to_contain_text("NoRightOnRed rules")


def test_the_taxi_s_tab(serve, visit):
    tab = visit(serve())
    tab.click("Taxi")
    expect(tab["taxi-starts"]).to_contain_text("0 of 300 deliver")
    tab.click("Finish training")
    expect(tab["taxi-starts"]).to_have_text("300 of 300 deliver, 300 of them optimally")
    tab.page.get_by_label("Speed").last.fill("4")
    expect(tab["taxi-verdict"]).to_contain_text("reward +20. Delivered.")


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


def test_the_page_never_loads_code_that_the_browser_names():
    desk = CityDesk(Opening())
    desk.on_open()
    with pytest.raises(SmartcabError, match="cannot load code"):
        desk.on_reset({"rules": f"{EXAMPLES}/no_right_on_red.py:NoRightOnRed"})


def test_a_loaded_run_is_trained_further_as_it_was_and_reset_keeps_its_world():
    saved = Run.of(finished(gamma=0.5, width=12, rules="classic", train_trials=30, test_trials=2))
    desk = CityDesk(Opening({"num_dummies": 50}, saved))
    desk.on_open()
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(desk.on_download()["file"]["content"]))) as archive:
        assert b'"num_dummies": 50' in archive.read(f"smartcab-{desk.study.seed}/run.json")
    desk.on_reset({"train_trials": "5"})
    assert (desk.study.settings.gamma, desk.study.cab.q_table.visits.sum()) == (0.5, saved.policy.q_table.visits.sum())
    desk.on_reset()
    assert (desk.study.settings.width, desk.study.settings.rules) == (12, "classic")
    assert not desk.study.cab.q_table.visits.any()


def test_the_mind_belongs_to_the_tick_that_is_drawn():
    desk = CityDesk(Opening({"run_seed": 1, "rules": "classic"}))
    states = desk.on_open()["states"]
    for _ in range(200):
        values = desk.study.cab.q_table.values.copy()
        before, after, mind = desk.on_tick()["frame"].values()
        junction, heading, waypoint = before["cab"]
        assert (states[mind["state"]]["waypoint"], states[mind["state"]]["light"]) == (
            waypoint,
            before["lights"][junction] == heading % 2,
        )
        assert list(mind["q"]) == values[mind["state"]].tolist()
        assert (after["cab"][0] != junction) == (mind["outcome"] == 0 != mind["action"])


def test_serve_refuses_a_port_in_use(smartcab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert smartcab("serve --port", taken.getsockname()[1]).refuses("Cannot listen", "--port")
