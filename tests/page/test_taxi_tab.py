"""The taxi's tab."""

import io
import re

import numpy as np
from playwright.sync_api import expect

from smartcab.analysis.files.storage import write_files
from smartcab.analysis.files.taxi_runs import TaxiRun
from smartcab.model import TaxiModel
from smartcab.model.taxi_world import ACTION_NAMES, TaxiState, taxi_world
from smartcab.ui.opening import Opening
from smartcab.ui.taxi_tab import TaxiTab

from .files import unzipped, zipped


def trained(until=None, **settings):
    model = TaxiModel(rng=3, **settings)
    for _ in model.slices(until):
        pass
    return TaxiRun.of(model)


def test_train_the_taxi_and_pick_a_start_with_the_keyboard(tab):
    tab.click("Taxi")
    expect(tab["starts"]).to_contain_text("0 of 300 deliver")
    expect(tab["update"]).to_contain_text("25.00 →")
    tab.click("Finish training")
    expect(tab["starts"]).to_have_text("300 of 300 deliver, 300 of them optimally")
    tab.pause()
    tab.page.locator("#start-1").click()
    tab.page.keyboard.press("ArrowRight")
    tab.page.keyboard.press("ArrowDown")
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator(".taxi-map .start")).to_have_attribute("transform", "translate(100 100)")
    tab.pause()
    tab.tick_until("verdict", r"delivered, reward \+20")
    tab.tick()
    expect(tab["senses"]).to_have_text("Taxi at row 1, column 1; passenger at R, bound for G")


def test_a_start_that_never_delivers_is_shown_to_loop(tab):
    values = taxi_world().optimal_q()
    start, beside = TaxiState(2, 2, 0, 1).number, TaxiState(2, 1, 0, 1).number
    values[start, ACTION_NAMES.index("west")] = values[beside, ACTION_NAMES.index("east")] = 99
    table = io.BytesIO()
    np.save(table, values)
    tab.upload("q.npy", table.getvalue())  # in the city's tab
    expect(tab["notice"]).to_contain_text("Opened q.npy")
    expect(tab.button("Taxi")).to_have_attribute("aria-pressed", "true")
    tab.page.locator(f"#start-{start}.unsafe").click()
    expect(tab["loop"]).to_have_text("It loops, and will never deliver.")
    expect(tab.page.locator(".taxi-map .loop")).to_have_count(2)
    tab.pause()
    for _ in range(4):
        tab.tick()
        assert re.match(r"Taxi at row 2, column [12]; passenger at R", tab["senses"].inner_text())
        expect(tab["loop"]).to_be_visible()


def test_a_picked_start_is_drawn_before_the_first_move():
    frame = TaxiTab(Opening({}, trained())).on_pick(TaxiState(3, 4, 1, 2).number)["frame"]
    assert (frame["moment"]["scene"]["taxi"], frame["move"]) == ((3, 4), None)


def test_serve_opens_a_rainy_run_which_slips_and_is_nearly_optimal(serve, visit, tmp_path):
    run = trained(rainy=True, episodes=3000)
    write_files(tmp_path, run.files())
    tab = visit(serve(tmp_path))
    expect(tab["world"]).to_have_text("Gymnasium's Taxi, rainy, seed 3")
    exact = run.summary["optimal_starts"]
    expect(tab["starts"]).to_have_text(f"300 of 300 deliver, {exact} of them optimally")
    assert exact < 200
    expect(tab["key"]).to_contain_text(f"{300 - exact} within half a step")
    assert tab.page.locator(".map .suboptimal").count() == 0
    tab.pause()
    tab.tick_until("verdict", r"It chose \w+: slipped \w+ in the rain")

    half = trained(50, episodes=120, replays=5)
    tab.upload("half.zip", zipped(half))
    expect(tab["phase"]).to_have_text("Its best, after 50 of 120 episodes")
    tab.click("Finish training")
    expect(tab["phase"]).to_have_text("Its best, after 120 of 120 episodes")
    whole = unzipped(tab.download())
    assert whole.complete and whole.settings == half.settings
    assert whole.episodes[:50].to_dict() == half.episodes.to_dict()


def test_serve_refuses_the_city_s_settings_for_a_taxi(smartcab, tmp_path):
    write_files(tmp_path, trained(episodes=1).files())
    assert smartcab("serve . --dummies 3").refuses("the taxi has no --dummies")


def test_a_saved_taxi_can_be_judged_in_the_rain_or_trained_further():
    run = trained(episodes=30)
    tab = TaxiTab(Opening({}, run))
    typed = {field["name"]: field["typed"] for group in tab.on_open()["form"] for field in group["fields"]}
    options = tab.on_apply(typed | {"rainy": "True"})["question"]["options"]
    assert [option["label"] for option in options] == ["Test this taxi", "Train this taxi further", "Train a new taxi"]
    solved = taxi_world(rainy=True).judge(run.policy.values).solved.sum()
    assert tab.on_choose(0)["learning"]["map"]["headline"].startswith(f"{solved} of 300 deliver")
    tab.on_apply(typed | {"gamma": "0.9"})
    tab.on_choose(0)
    assert tab.run.model.settings.gamma == 0.9
    assert tab.run.policy.visits.sum() > run.policy.visits.sum() > 0
