"""A browser tab, as a user handles it."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=60_000)

# Resolves once Python has answered all that the page has asked, and the answer is drawn.
SETTLE = """async () => {
  let tab = [...document.querySelectorAll(".tab")].find((each) => each.offsetParent).__vue__;
  while (!tab.ask) tab = tab.$children[0];
  await tab.ask(tab.name, "check_files");
  while (tab.drawn !== tab.frame) await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
}"""


class Tab:
    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        page.set_default_timeout(60_000)
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("request", lambda r: r.url.startswith((url, "data:", "blob:")) or self.faults.append(r.url))

    def _note(self, message):
        is_outage = re.search(r"net::ERR_|WebSocket connection", message.text)
        if message.type == "error" and not is_outage:
            self.faults.append(message.text)

    def __getitem__(self, name):
        return self.page.locator(f"[data-test={name}]:visible")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, *names):
        for name in names:
            self.button(name).click()

    def field(self, name):
        return self.page.locator(f"[name={name}]")

    def settle(self):
        self.page.evaluate(SETTLE)

    def pause(self):
        self.click("Pause")
        self.settle()

    def tick(self):
        self.click("One tick")
        self.settle()

    def tick_until(self, name, pattern):
        self.full_speed()
        for _ in range(200):
            self.tick()
            if re.search(pattern, " ".join(self[name].all_inner_texts())):
                return
        raise AssertionError(f"{name} never showed {pattern}")

    def full_speed(self):
        self.page.get_by_label("Speed").locator("visible=true").fill("7")

    def train(self, amount):
        self.page.get_by_label("How many").locator("visible=true").fill(str(amount))
        self.click("Train")
        self.settle()
        expect(self["phase"]).to_contain_text("Its best")

    def apply(self, choice=None, **settings):
        if not self.page.locator("form").is_visible():
            self.click("Settings")
        for name, value in settings.items():
            field = self.field(name)
            (field.select_option if field.evaluate("e => e.tagName") == "SELECT" else field.fill)(str(value))
        self.click("Apply")
        self.settle()
        if choice:
            self.click(choice)
            self.settle()

    def start_with(self, **settings):
        """Whatever the page has played so far."""
        self.pause()
        self.apply(**settings)
        if self.question.is_visible():
            self.question.get_by_role("button", name="Train a new").click()
        expect(self.page.locator("form")).to_be_hidden()
        self.pause()

    def upload(self, name, content):
        buffer = content if isinstance(content, bytes) else content.encode()
        chooser = self.page.locator(".tab:visible input[type=file]")
        chooser.set_input_files({"name": name, "mimeType": "text/plain", "buffer": buffer})

    def download(self):
        with self.page.expect_download() as download:
            self.click("Download")
        return download.value.path().read_bytes()

    def reload(self):
        self.page.reload()
        expect(self["senses"]).to_be_visible()

    def texts(self, *names):
        return [self[name].inner_text() for name in names]

    def drive_a_trip(self):
        """Straight on, whatever the lights."""
        while "over" not in self["senses"].inner_text():
            for _ in range(10):
                self.page.keyboard.press("ArrowUp")
            self.settle()

    @property
    def alert(self):
        return self.page.get_by_role("alert")

    @property
    def question(self):
        return self.page.get_by_role("dialog")
