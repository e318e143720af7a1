"""Small windows, and a projector's zoom."""

from conftest import finished

from smartcab.analysis import Run, write_report

# 911 x 430 and 683 x 430 are what is left of 1366 x 768 and 1024 x 768 at 150%.
SIZES = [(360, 640), (390, 844), (683, 430), (911, 430), (1200, 620), (1366, 625), (1920, 1080)]

FAULTS = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.offsetParent);
  const box = (element) => element.getBoundingClientRect();
  const faults = [];
  const form = shown(".drawer-fields")[0];
  const controls = shown(form ? ".drawer .toolbar button" : ".smartcab :is(button, input)");
  for (const [index, a] of controls.entries()) {
    for (const b of controls.slice(index + 1)) {
      const [p, q] = [box(a), box(b)];
      const across = Math.min(p.right, q.right) - Math.max(p.left, q.left);
      const down = Math.min(p.bottom, q.bottom) - Math.max(p.top, q.top);
      if (across > 2 && down > 2) faults.push(`${a.textContent} covers ${b.textContent}`);
    }
  }
  for (const element of shown(".smartcab :is(button, input, select, .grades strong, .legend span, .phase)")) {
    const room = element.closest(".card, .stage, .drawer, .smartcab");
    if (box(element).left < 0 || box(element).right > Math.min(innerWidth, box(room).right) + 1) {
      faults.push(`${element.textContent} runs off the edge`);
    }
  }
  for (const card of shown(".moment, .formula, .drawer-fields")) {
    const tooHigh = card !== form && card.scrollHeight > card.clientHeight + 2;
    if (tooHigh || card.scrollWidth > card.clientWidth + 1) faults.push(`${card.textContent} overflows`);
  }
  if (shown(".plot").some((plot) => box(plot).height < 70)) faults.push("a chart is too low");
  const [scene] = shown(".canvas-holder");
  if (box(scene).height < 230) faults.push("the scene is too low");
  if (shown(".pedals").some((pedals) => box(pedals).bottom > box(scene).top)) faults.push("the pedals are too low");
  const city = scene.__vue__;
  if (city && city.aim([0, 0]).block < 50) faults.push("the city is too small to read");
  const [side] = shown("aside");
  if (innerWidth > 1300 && side.scrollHeight > side.clientHeight) faults.push("the cards do not fit");
  return faults;
}"""

BROKEN_WORDS = """() => {
  const broken = [];
  const walker = document.createTreeWalker(document.querySelector("table"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/[a-z]+/gi)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def faults_by_size(tab):
    faults = {}
    for width, height in SIZES:
        tab.page.set_viewport_size({"width": width, "height": height})
        tab.settle()
        if found := tab.page.evaluate(FAULTS):
            faults[width, height] = found
    return faults


def test_every_screen_fits_every_window(tab):
    tab.train(100)
    tab.click("Training")
    tab.pause()
    for _ in range(4):
        tab.tick()
    assert faults_by_size(tab) == {}
    tab.click("Finish training", "Test again", "You drive")
    assert faults_by_size(tab) == {}
    tab.click("Taxi", "Settings")
    assert faults_by_size(tab) == {}
    tab.click("Close", "Finish training", "Random starts")
    assert faults_by_size(tab) == {}


def test_a_report_of_three_runs_breaks_no_word(browser, tmp_path):
    runs = [Run.of(finished(rng=seed, train_trials=20, test_trials=10), f"schedule {seed}") for seed in range(3)]
    page = browser.new_page()
    page.goto(write_report(runs, tmp_path).as_uri())
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(BROKEN_WORDS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()
