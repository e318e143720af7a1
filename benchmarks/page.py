"""The page at top speed, in headless Chromium on the same machine as its server."""

import contextlib
import re
import shutil
import subprocess
import time
from collections.abc import Iterator

from measure import COMMAND, judged, row, table
from playwright.sync_api import Page, sync_playwright

# Counts the ticks shown and the frames drawn in three seconds, then times Pause until the last change.
WATCH = """async () => {
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let [ticks, frames, changed] = [0, 0, 0];
  const deadline = document.querySelector("[data-test=deadline]");
  new MutationObserver(() => {
    const [left, of] = deadline.textContent.match(/\\d+/g);
    if (left !== of) ticks++;  // the start of a trip is shown too, but is not a tick
    changed = performance.now();
  }).observe(deadline, { characterData: true, subtree: true });
  const count = () => { frames++; requestAnimationFrame(count); };
  count();
  await sleep(3000);
  const rates = [ticks / 3, frames / 3];
  const clicked = performance.now();
  [...document.querySelectorAll("button")].find((button) => button.textContent === "Pause").click();
  await new Promise(requestAnimationFrame);
  const answered = performance.now();
  await sleep(1000);
  return [...rates, Math.max(answered, changed) - clicked];
}"""


@contextlib.contextmanager
def opened(*flags: str, width: int = 1366, height: int = 768) -> Iterator[Page]:
    with subprocess.Popen([*COMMAND, "serve", "--port", "0", *flags], stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
                )
                page = browser.new_page(viewport={"width": width, "height": height})
                page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
                page.wait_for_selector(".chart svg")
                yield page
        finally:
            server.terminate()


def watch(page: Page, notch: int) -> list[float]:
    page.get_by_label("Speed").fill(str(notch))
    page.wait_for_timeout(1500)
    return page.evaluate(WATCH)


def main() -> None:
    table("The page", "", "Measured", "Goal", "")
    with opened("--seed", "1") as page:
        ticks, frames, pause = watch(page, 7)
        judged("Ticks a second at top speed, charts on", ticks, "", least=20)
        row("Frames a second meanwhile", f"{frames:.0f}", "the display's 60", "")
        judged("Pause", pause, " ms", most=200)
        page.get_by_role("button", name="Play").click()
        row("Frames a second at 20 ticks a second", f"{watch(page, 5)[1]:.0f}", "the display's 60", "")
        started = time.perf_counter()
        page.get_by_role("button", name="Finish training").click()
        page.wait_for_selector(".grades strong")
        row("Finish training, from the click to the grades", f"{time.perf_counter() - started:.1f} s", "", "")
    for view in ("Follow the cab", "Whole city"):
        with opened("--grid", "40x30", "--dummies", "2500") as page:
            if view == "Whole city":
                page.get_by_role("button", name=view).click()
            row(
                f"40 x 30 with 2,500 cars, {view}",
                "{:.0f} ticks/s, {:.0f} frames/s, Pause {:.0f} ms".format(*watch(page, 7)),
                "",
                "",
            )
