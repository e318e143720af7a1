"""The cards, the city and the policy map tell one story, and a person can drive."""

import re

import pytest
from conftest import finished
from playwright.sync_api import expect

from smartcab.agents import STATES, QLearner
from smartcab.agents.state import FEATURE_VALUES
from smartcab.analysis import audit
from smartcab.ui.city_tab import CityTab
from smartcab.ui.opening import Opening

# From the canvas's pixels: whether the cab is where Python put it, and the light across its lane.
DRAWN = """() => {
  const canvas = document.querySelector("canvas");
  const { frame, world } = canvas.parentElement.__vue__;
  const [x, y, heading] = frame.moment.scene.cab;
  const [east, south] = world.steps[heading];
  const block = canvas.width / world.width;
  const pixel = (ahead, aside) => canvas.getContext("2d").getImageData(
    (x + 0.5 + east * ahead - south * aside) * block, (y + 0.5 + south * ahead + east * aside) * block, 1, 1).data;
  const [bar, cab] = [pixel(-0.2, 0.16), pixel(-0.27, 0.095 + 0.055)];
  return { light: bar[0] > bar[1] + 60 ? "Red" : "Green", hasCab: cab[0] > 230 && cab[1] > 180 && cab[2] < 90 };
}"""


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text.replace("\N{MINUS SIGN}", "-"))]


def agrees_with_the_city(tab):
    return tab.page.evaluate(DRAWN) == {"light": tab["senses"].inner_text().split()[0], "hasCab": True}


def test_now_is_what_is_drawn_and_the_last_move_has_its_own_scene(tab):
    tab.start_with(alpha=0.5, gamma=0.25)
    tab.page.get_by_label("Speed").fill("3")
    seen = []
    while len(seen) < 14:
        before = tab["senses"].inner_text()
        tab.tick()
        assert "over" in tab["senses"].inner_text() or agrees_with_the_city(tab)
        if "over" in before:
            continue
        seen.append(before)
        assert tab["then"].inner_text() == before
        old, new = numbers_in(tab["update"].locator("p").first.inner_text())
        terms = " ".join(tab["update"].locator("b").all_inner_texts())
        same, alpha, reward, gamma, future, again = numbers_in(terms)
        assert (same, again, alpha, gamma) == (old, old, 0.5, 0.25)
        assert reward == numbers_in(tab["verdict"].inner_text())[-1]
        assert new == pytest.approx(old + alpha * (reward + gamma * future - old), abs=0.02)
    assert {words.split()[0] for words in seen} == {"Red", "Green"}

    now = tab.texts("now", "move", "deadline")
    for back in (1, 2, 3):
        tab.click("Step back")
        expect(tab["now"]).to_contain_text(f"{back} move")
        tab.settle()
        assert tab.texts("senses", "then") == [seen[-back]] * 2
        assert agrees_with_the_city(tab)
    tab.tick()
    expect(tab["now"]).to_contain_text("2 moves ago")
    tab.click("Back to now")
    tab.settle()
    assert tab.texts("now", "move", "deadline") == now


def test_every_move_follows_from_the_moment_before_it():
    tab = CityTab(Opening({"run_seed": 1, "rules": "classic", "features": ("waypoint", "light", "deadline")}))
    before = tab.on_open()["frame"]["moment"]
    for _ in range(200):
        frame = tab.on_tick()["frame"]
        assert frame["moved"] != before["over"]
        if frame["moved"]:
            move, state = frame["move"], STATES[before["state"]]
            x, y, heading, waypoint = before["scene"]["cab"]
            assert (state.waypoint, state.light) == (waypoint, before["scene"]["lights"][y][x] == heading % 2)
            assert (move["words"], move["crossing"]) == (before["words"], before["crossing"])
            has_moved = frame["moment"]["scene"]["cab"][:2] != [x, y]
            assert has_moved == (move["verdict"] == "legal" and "waited" not in move["deed"])
            assert move["update"]["terms"]
        before = frame["moment"]


def test_another_rule_of_learning_gets_its_real_values_and_no_formula():
    class Counting(QLearner):
        def learn(self, state, action, reward, next_state):
            self.q_table[state, action] += 100

    update = CityTab(Opening({"run_seed": 1, "learner": Counting})).on_tick()["frame"]["move"]["update"]
    assert (numbers_in(update["words"]), update["terms"]) == ([0, 100], None)


def test_pause_train_and_read_the_policy_map_with_the_keyboard(tab):
    tab.full_speed()
    expect(tab["phase"]).to_have_text(re.compile(r"Trial ([3-9]|\d\d+) of 80,000"))
    tab.pause()
    drawn = tab.texts("deadline", "verdict")
    tab.page.wait_for_timeout(300)
    assert tab.texts("deadline", "verdict") == drawn
    tab.click("Reset")
    tab.question.get_by_role("button", name="Reset").click()
    tab.train(3)
    expect(tab["key"]).to_contain_text("Grey counts as unsafe")
    expect(tab.page.locator(".scene .legend")).to_contain_text(re.compile("destination.*violation.*accident"))
    tab.page.locator(".map .never").first.click()
    expect(tab["state"]).to_contain_text("Never visited, so it counts as unsafe 0 visits")
    tab.page.locator(".map .unsafe").last.click()
    expect(tab["state"]).to_contain_text(re.compile(r"Unsafe: .* 1 visit(?!s)"))

    tab.click("Finish training")
    expect(tab["grades"]).to_have_text(re.compile(r"Safety A\+\s*Reliability A"))
    expect(tab["audit"]).to_contain_text("384 of 384 safe")
    expect(tab["verdict"]).to_contain_text("(chosen): legal")
    expect(tab["update"]).to_have_text("Nothing is learned in a test.")
    assert tab.page.locator(".chart .plot svg").count() == 4
    tab.page.click("#state-0")
    expect(tab["state"]).to_contain_text("Red light, wants to go forward, no other cars. It would wait.")

    tab.button("Close this state").focus()
    for key in ("Shift+Tab", "ArrowDown", "ArrowRight"):
        tab.page.keyboard.press(key)
    expect(tab["state"]).to_contain_text("an oncoming car going forward, a car from the right going forward.")
    tab.page.keyboard.press("Escape")
    expect(tab["state"]).to_be_hidden()
    tab.page.keyboard.press("Enter")
    expect(tab["state"]).to_contain_text("a car from the right going forward.")


def test_a_state_that_was_visited_at_some_deadline_is_not_never_visited(tab):
    settings = {"features": "waypoint,light,oncoming,left,right,deadline", "train_trials": 3000}
    visits = finished(**settings).cab.q_table.by_state()[1][:, 0].sum()
    tab.start_with(**settings)
    tab.click("Finish training")
    tab.page.click("#state-0")
    expect(tab["state"]).to_contain_text(f"Unsafe: major violation {visits:,} visits")
    expect(tab["state"]).to_contain_text(re.compile(r"At its worst, with \d+ ticks? left \(0 visits\)"))


@pytest.mark.parametrize("feature", ["deadline", lambda state: state.deadline > 10])
def test_each_visit_is_counted_once_whatever_the_deadline(feature):
    model = finished(features=[*FEATURE_VALUES, feature], train_trials=50, test_trials=0)
    assert audit(model.cab.q_table, "us")["visits"].sum() == model.ticks


def test_drive_with_the_keyboard(tab):
    tab.start_with(run_seed=4, num_dummies=0)
    tab.click("You drive")
    expect(tab["record"]).to_have_text("Finish a trip to be graded.")
    keys = {"go forward": "ArrowUp", "turn left": "ArrowLeft", "turn right": "ArrowRight"}
    ran_a_red_light = False
    while "over" not in (senses := tab["senses"].inner_text()):
        assert agrees_with_the_city(tab)
        light, wanted = re.search(r"(\w+) light, wants to ([\w ]+),", senses).groups()
        held = light == "Red" and wanted != "turn right"
        tab.page.keyboard.press("ArrowDown" if held and ran_a_red_light else keys[wanted])
        tab.settle()
        assert tab["then"].inner_text() == senses
        expect(tab["verdict"]).to_contain_text("major violation" if held and not ran_a_red_light else "legal")
        ran_a_red_light |= held
    assert ran_a_red_light
    expect(tab["record"]).to_have_text("1 trip: safety C, reliability A+")

    def ticks_used():
        tab.settle()
        left, allowed = numbers_in(tab["deadline"].inner_text())
        return allowed - left

    tab.page.keyboard.press("ArrowUp")
    tab.page.keyboard.press("Enter")
    assert (ticks_used(), tab["phase"].inner_text()) == (0, "Trip 2")
    for _ in range(10):  # held down
        tab.page.keyboard.down("ArrowDown")
    tab.page.keyboard.up("ArrowDown")
    assert ticks_used() == 1

    tab.button("Dark").focus()
    expect(tab["now"]).to_contain_text("Click the city to drive with the keys.")
    tab.page.keyboard.press("Space")
    expect(tab.button("Light")).to_be_visible()
    tab.page.keyboard.press("ArrowDown")
    tab.click("Settings")
    for key in ("ArrowDown", "Space", "Escape"):
        tab.page.keyboard.press(key)
    assert ticks_used() == 1
    tab.click("↓ wait")
    tab.page.keyboard.press("Space")
    assert ticks_used() == 3


def test_the_settings_form(tab):
    tab.pause()
    refused = [({"alpha": "0,001"}, "alpha must be a number"), ({"alpha": "", "width": 99}, "width is at most 50")]
    for settings, cause in refused:
        tab.apply(**settings)
        expect(tab.alert).to_contain_text(cause)
    tab.field("width").press("Escape")
    expect(tab.page.locator("form")).to_be_hidden()
    expect(tab.button("Settings")).to_be_focused()
    tab.click("Settings")
    expect(tab.field("width")).to_have_value("99")
    tab.click("Undo edits", "Close", "Play")
    tab.start_with(train_trials="70,000")
    expect(tab["phase"]).to_have_text("Trial 1 of 70,000")
    tab.page.get_by_label("How many").fill("many")
    tab.click("Train")
    expect(tab.alert).to_contain_text("The number of trials must be a whole number")
    tab.train("1,000")
    expect(tab["phase"]).to_contain_text("after 1,000 of 70,000")
