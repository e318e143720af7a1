"""Edit, save, watch."""

import re

import pytest
from playwright.sync_api import expect

from smartcab.analysis import Run
from smartcab.model import SmartcabModel
from smartcab.ui import opening, sessions, user_code

RULES = """\
from smartcab.agents import Action, Light, Outcome, USRules

class Mine(USRules):
    def judge(self, state, action):
        {line}
        return super().judge(state, action)
"""
NO_RIGHT_ON_RED = "if state.light is Light.RED and action is Action.RIGHT: return Outcome.MAJOR_VIOLATION"
LIGHTS = """\
from smartcab.agents import TrafficLight

class Mine(TrafficLight):
    def should_switch(self):
        {line}
        return super().should_switch()
"""
CAB = """\
import os, time
from smartcab.agents import Smartcab

class Mine(Smartcab):
    def learn(self, *experience):
        {line}
        super().learn(*experience)
"""
LATE_TYPO = "if self.model.trials_done == 4: self.lerner"


def worked(send, command, **arguments):
    reply = send(command, **arguments)
    while "error" not in reply and reply["status"]["work"]:
        reply = send("work")
    return reply


@pytest.fixture
def ask(monkeypatch):
    """Opens a session with these settings, and returns a function that sends it a command."""

    def start(run=None, **settings):
        monkeypatch.setattr(opening, "current", opening.Opening({"run_seed": 1, **settings}, run))
        session = sessions.Session()
        session.answer(None, "city", "open", {})
        return lambda command, **arguments: session.answer(None, "city", command, arguments)

    return start


def test_saving_a_file_offers_a_rerun_and_a_mistake_shows_with_its_line(serve, visit, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(RULES.format(line="pass"))
    tab = visit(serve("--rules", f"{file}:Mine", "--train-trials", 2000, "--seed", 1))
    tab.click("Finish training")
    expect(tab["grades"]).to_contain_text("Safety")
    tab.page.click("#state-256")
    expect(tab["state"]).to_contain_text("Red light, wants to turn right, no other cars. It would turn right.")

    file.write_text(RULES.format(line="if <b>:"))
    expect(tab.alert).to_contain_text("mine.py, line 5: SyntaxError")
    expect(tab.alert.locator("samp")).to_have_text("5  if <b>:")
    tab.click("You drive")  # on the earlier version
    expect(tab["phase"]).to_have_text("Trip 1")
    other = visit(tab.url)
    expect(other.alert).to_contain_text("mine.py, line 5: SyntaxError")
    other.page.close()

    file.write_text(RULES.format(line="state.colour"))
    expect(tab["edit"]).to_contain_text("This discards 3,000 trials")
    tab.click("Test drive", "Rerun with it")
    expect(tab.alert).to_contain_text(re.compile(r"mine.py, line 5: .*colour"))
    expect(tab.alert.locator("samp")).to_have_text("5  state.colour")
    expect(tab["grades"]).to_contain_text("Safety")

    file.write_text(RULES.format(line=NO_RIGHT_ON_RED))
    expect(tab.alert).to_be_hidden()
    tab.click("Rerun with it")
    expect(tab["edit"]).to_be_hidden()
    expect(tab["state"]).to_contain_text("Red light, wants to turn right, no other cars. It would wait.")
    expect(tab["phase"]).to_have_text("Its best, after 2,000 of 2,000 trials")


def test_a_file_that_it_imports_is_watched_too(ask, tmp_path):
    (tmp_path / "helper.py").write_text("STRICT = False")
    (tmp_path / "mine.py").write_text(
        "from helper import STRICT\n" + RULES.format(line=NO_RIGHT_ON_RED.replace("if", "if STRICT and"))
    )
    send = ask(rules=f"{tmp_path}/mine.py:Mine")
    assert send("check_files") == {"edit": None}
    (tmp_path / "helper.py").write_text("STRICT = True")
    assert send("check_files")["edit"]["text"].startswith("helper.py changed")
    assert "changed in" in send("rerun")["world"]["words"]


def test_a_mistake_in_mid_run_stops_the_run_until_it_is_mended(ask, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(LIGHTS.format(line="if self.model.trials_done: raise SystemExit('enough')"))
    send = ask(light_class=f"{file}:Mine", num_dummies=0)
    reply = send("train", amount="3")
    while "error" not in reply:
        reply = send("work")
    assert re.search("mine.py, line 5: .*enough", reply["error"]["text"])
    assert send("tick") == reply
    assert "file" in send("download")
    file.write_text(LIGHTS.format(line="pass"))
    assert "error" not in send("rerun") | send("work") | send("tick")


def test_a_rerun_that_fails_on_its_way_brings_back_the_earlier_run(ask, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(CAB.format(line="pass"))
    send = ask(cab_class=f"{file}:Mine", num_dummies=0, train_trials=20, backend="python")
    before = worked(send, "train", amount="10")
    file.write_text(CAB.format(line=LATE_TYPO))
    after = worked(send, "rerun")
    assert after["edit"]["mistake"]["line"] == f"6  {LATE_TYPO}"
    assert (after["learning"], after["frame"]) == (before["learning"], before["frame"])
    assert "frame" in send("tick")
    file.write_text(CAB.format(line="pass  # mended"))
    assert worked(send, "rerun")["frame"]["moment"]["phase"] == "Its best, after 10 of 20 trials"
    assert send("check_files") == {"edit": None}


def test_a_stopped_run_shows_where_it_is_and_its_rerun_goes_all_the_way(serve, visit, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(CAB.format(line=LATE_TYPO))
    tab = visit(serve("--cab-class", f"{file}:Mine", "--train-trials", 20, "--test-trials", 2, "--seed", 1))
    tab.click("Finish training")
    expect(tab.alert).to_contain_text("lerner")
    expect(tab["phase"]).to_have_text("Trial 5 of 20")
    file.write_text(CAB.format(line="pass"))
    tab.click("Rerun with it")
    expect(tab["phase"]).to_have_text("Its best, after 20 of 20 trials")


def test_a_long_wait_is_explained_and_a_cancel_in_it_outlasts_a_reload(serve, visit, tmp_path):
    file, gate = tmp_path / "mine.py", tmp_path / "gate"
    wait = f"while self.model.trials_done == 4 and not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    file.write_text(CAB.format(line=wait))
    tab = visit(serve("--cab-class", f"{file}:Mine", "--backend", "python", "--seed", 1))
    tab.click("Finish training")
    expect(tab["slow"]).to_have_text("Compiling or loading code…")
    tab.click("Cancel")
    expect(tab.button("Stopping…")).to_be_visible()
    tab.page.reload(wait_until="commit")
    gate.touch()
    expect(tab["phase"]).to_have_text(re.compile(r"Its best, after \d+ of 80,000 trials"))


def test_an_endless_loop_is_stopped_at_its_line(ask, tmp_path, monkeypatch):
    file = tmp_path / "mine.py"
    file.write_text(RULES.format(line="pass"))
    send = ask(rules=f"{file}:Mine")
    monkeypatch.setattr(user_code, "PATIENCE_SECONDS", 0.5)
    file.write_text(RULES.format(line="while state.light is Light.RED: str(state.number)"))
    assert re.search("line 5: .*a loop that never ends", send("rerun")["edit"]["mistake"]["text"])
    assert "frame" in send("tick")


def test_a_rerun_of_a_test_keeps_the_run_that_is_tested(ask, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(RULES.format(line=NO_RIGHT_ON_RED))
    model = SmartcabModel(rng=1, train_trials=2000, test_trials=10)
    model.run_model()
    saved = Run.of(model)
    send = ask(saved, rules=f"{file}:Mine")
    own = f"{saved.summary['safe_states']} of 384 safe"
    assert not send("refresh")["learning"]["map"]["headline"].startswith(own)
    file.write_text(RULES.format(line="pass"))
    assert send("check_files")["edit"]["loss"] == ""
    assert send("rerun")["learning"]["map"]["headline"].startswith(own)
