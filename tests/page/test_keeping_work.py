"""Nothing is lost to a reload, an outage or a slip of the hand."""

import gc
import re
import sys
import weakref

from conftest import finished, wait_until
from playwright.sync_api import expect

from smartcab.analysis import Run
from smartcab.ui import sessions

from .files import unzipped, zipped

PLACE = ("world", "phase", "deadline", "now", "move", "audit", "grades")
SLOW_CITY = {"width": 40, "height": 30, "num_dummies": 2500, "train_trials": "500,000"}


def trials_worked(tab):
    return int(tab["work"].inner_text().split()[0].replace(",", ""))


def test_a_reload_keeps_the_models_the_settings_the_theme_and_the_place(tab, visit):
    tab.start_with(num_dummies=60)
    tab.train(300)
    tab.click("You drive")
    tab.drive_a_trip()
    record = tab["record"].inner_text()
    tab.click("Training", "Dark")
    tab.pause()
    tab.tick()
    before = tab.texts(*PLACE)
    tab.click("Taxi")
    tab.train(20)
    starts = tab["starts"].inner_text()
    tab.click("Settings")
    tab.field("gamma").fill("0.7")

    tab.reload()
    expect(tab.field("gamma")).to_have_value("0.7")
    expect(tab["starts"]).to_have_text(starts)
    tab.click("Close", "City")
    expect(tab.button("Play")).to_be_visible()
    assert tab.texts(*PLACE) == before
    assert "60 other cars" in before[0] and before[1].startswith("Trial 30")
    expect(tab.button("Light")).to_be_visible()
    tab.click("You drive")
    expect(tab["record"]).to_have_text(record)

    with tab.page.context.expect_page() as opened:  # with a copy of the storage, as Duplicate gives
        tab.page.evaluate("void window.open(location.href)")
    for page in (opened.value, visit(tab.url).page):
        expect(page.locator("[data-test=world]")).to_contain_text("100 other cars")
        page.close()
    tab.click("Training")
    expect(tab["phase"]).to_contain_text("Trial 30")


def test_what_is_in_flight_goes_on_after_an_outage(visit, relay):
    tab = visit(relay.url)
    tab.full_speed()
    relay.cut()
    expect(tab["connection"]).to_contain_text("The connection to the server is lost")
    stopped_at = tab["phase"].inner_text()
    tab.page.wait_for_timeout(2000)
    relay.mend()
    expect(tab["phase"]).not_to_have_text(stopped_at)
    expect(tab["connection"]).to_be_hidden()
    expect(tab.page.get_by_text("Please refresh")).to_have_count(0)

    tab.click("You drive")
    expect(tab["phase"]).to_have_text("Trip 1")
    allowed = int(tab["deadline"].inner_text().split()[0])
    relay.cut_at('"moved"')
    tab.page.keyboard.press("ArrowDown")
    expect(tab["connection"]).to_be_visible()
    tab.page.keyboard.press("ArrowDown")  # blind, so it does not count
    relay.mend()
    expect(tab["verdict"]).to_contain_text("You waited")
    tab.settle()
    expect(tab["deadline"]).to_contain_text(f"{allowed - 1} of {allowed}")

    relay.cut_at('"words": "0 of')
    tab.click("Finish training")
    expect(tab["connection"]).to_be_visible()
    relay.mend()
    expect(tab["audit"]).to_contain_text("384 of 384 safe")
    expect(tab["grades"]).to_contain_text("Safety A+")

    relay.cut_at("smartcab-1.zip")
    with tab.page.expect_download() as download:
        tab.click("Download")
        expect(tab["connection"]).to_be_visible()
        relay.mend()
    assert unzipped(download.value.path().read_bytes()).trials.equals(finished().trials)
    expect(tab.button("Download")).to_be_enabled()


def test_the_charts_come_after_an_outage_cut_off_their_script(tab):
    tab.page.route("**/echarts.min.js*", lambda route: route.abort())
    with tab.page.expect_event("requestfailed", lambda request: "echarts" in request.url):
        tab.reload()
    tab.page.unroute_all()
    expect(tab.page.locator(".plot svg")).to_have_count(4)


def test_training_survives_a_double_click_and_a_reload_and_can_be_cancelled(tab):
    tab.start_with(**SLOW_CITY)
    tab.button("Finish training").dblclick(delay=100)
    expect(tab["work"]).to_have_text(re.compile(r"^[1-9].* of 501,000 trials"))
    tab.reload()
    reached = trials_worked(tab)
    wait_until(lambda: trials_worked(tab) > reached)
    tab.click("Cancel")
    expect(tab["phase"]).to_have_text(re.compile(r"Its best, after [\d,]{1,7} of 500,000 trials"))


def test_a_reload_in_an_outage_starts_the_download_again_and_says_that_the_upload_stopped(visit, relay):
    tab = visit(relay.url)
    relay.cut()
    expect(tab["connection"]).to_be_visible()
    tab.click("Download")
    tab.upload("run.zip", b"never sent")
    expect(tab.button("Opening…")).to_be_visible()
    tab.page.evaluate("solara.debug.kernel().dispose()")  # so that the reload comes before the line is back
    relay.mend()
    with tab.page.expect_download() as download:
        tab.reload()
    assert download.value.suggested_filename == "smartcab-1.zip"
    expect(tab.alert).to_contain_text("reloaded while run.zip was on its way")


def test_training_is_discarded_only_when_the_user_says_so(tab):
    tab.start_with(run_seed="")
    world = tab["world"].inner_text()
    assert not world.endswith("seed 1")
    tab.train(200)
    audit = tab["audit"].inner_text()
    tab.click("Settings")
    tab.field("alpha").press("Enter")
    expect(tab.page.locator("form")).to_be_hidden()

    tab.upload("run.zip", zipped(Run.of(finished(train_trials=5, test_trials=0))))
    expect(tab.question).to_contain_text(re.compile(r"This discards 20\d trials that you have not downloaded"))
    tab.click("Cancel")
    tab.apply(alpha=0.5)
    expect(tab.question).to_contain_text("You changed alpha.")
    tab.page.keyboard.press("Enter")  # a second Enter is Cancel
    expect(tab.question).to_be_hidden()
    tab.click("Close", "You drive")
    tab.drive_a_trip()
    record = tab["record"].inner_text()
    tab.click("You drive", "Test drive", "You drive")
    expect(tab["record"]).to_have_text(record)
    assert record.startswith("1 trip: safety")

    tab.button("Reset").dblclick()
    expect(tab.question).to_be_visible()
    assert tab["audit"].inner_text() == audit
    tab.question.get_by_role("button", name="Reset").click()
    expect(tab["phase"]).to_have_text("Trial 1 of 80,000")
    assert tab["world"].inner_text() == world
    tab.click("You drive")
    expect(tab["record"]).to_have_text(record)
    tab.click("Clear my trips")
    expect(tab["record"]).to_have_text("Finish a trip to be graded.")


def test_a_tab_says_so_when_the_server_was_restarted_or_has_freed_its_models(visit, relay, serve):
    tab = visit(relay.url)
    tab.click("Dark")
    token = tab.page.evaluate("JSON.parse(sessionStorage.smartcab).token")
    assert len(token) >= 43 and token not in tab.page.url + str(tab.page.context.cookies())
    impatient = "from smartcab import cli, ui; import smartcab.ui.sessions; ui.sessions.KEEP_SECONDS = 0; cli.main()"
    relay.lead_to(serve("--dummies", 7, command=[sys.executable, "-c", impatient]))
    expect(tab["lost"]).to_contain_text("The server no longer has this tab's work")
    expect(tab["world"]).to_contain_text("7 other cars")
    expect(tab.button("Light")).to_be_visible()

    def is_freed_while_away():
        tab.page.goto("about:blank")
        tab.page.goto(relay.url)
        expect(tab["senses"]).to_be_visible()
        return tab["lost"].is_visible()

    wait_until(is_freed_while_away)


def test_a_browser_cannot_choose_its_token():
    first, second = sessions.join("mine", "first"), sessions.join("mine", "second")
    assert len({first.token, second.token, "mine"}) == 3


def opened_session(page):
    session = sessions.join(None, page)
    session.answer(page, "city", "open", {})
    return session, weakref.ref(session._tabs["city"].run.model)


def is_freed(model):
    gc.collect()
    return model() is None


def test_a_session_waits_for_its_page_and_is_then_freed(monkeypatch):
    session, model = opened_session("first")
    sessions.leave(session, "first")
    assert sessions.join(session.token, "second") is session
    assert "another tab" in session.answer("first", "city", "reset", {})["error"]["text"]
    monkeypatch.setattr(sessions, "KEEP_SECONDS", 0)
    sessions.leave(session, "first")
    assert "frame" in session.answer("second", "city", "tick", {})
    sessions.leave(session, "second")
    wait_until(lambda: is_freed(model))
    assert sessions.join(session.token, "third") is not session


def test_only_so_many_abandoned_sessions_are_kept(monkeypatch):
    monkeypatch.setattr(sessions, "MOST_ABANDONED", 1)
    (older, older_model), (newer, newer_model) = opened_session("a"), opened_session("b")
    sessions.leave(older, "a")
    sessions.leave(newer, "b")
    assert (is_freed(older_model), is_freed(newer_model)) == (True, False)
