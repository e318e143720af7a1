"""Install from a wheel and from a git URL, each into a clean environment, and use it away from the checkout."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent


def run(*command: object, folder: Path) -> str:
    return subprocess.run(list(map(str, command)), cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def check(python: str, requirement: str, folder: Path) -> None:
    folder.mkdir()
    run(python, "-m", "venv", "venv", folder=folder)
    run("venv/bin/pip", "install", "--quiet", "--disable-pip-version-check", requirement, folder=folder)
    for name in ("model", "analysis", "agents"):
        (folder / f"{name}.py").write_text(f"raise SystemExit('the user\\'s {name}.py was imported')")

    def smartcab(words: str) -> dict:
        # With -m, the user's folder is first on the path.
        return json.loads(run("venv/bin/python", "-m", "smartcab.cli", *words.split(), "--json", folder=folder))

    assert smartcab("train --seed 1 --out a")["safe_states"] == 384
    assert smartcab("report a")["safety"] == "A+"
    assert smartcab("sweep --vary alpha=0.1,0.5 --train-trials 50 --seeds 2")["runs"] == 4
    assert smartcab("taxi --seed 1")["optimal_starts"] == 300
    check_page(folder)
    print(f"Installed and used {requirement}")


def check_page(folder: Path) -> None:
    command = ["venv/bin/smartcab", "serve", "a", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as tools:
        try:
            browser = tools.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            )
            page = browser.new_page()
            page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
            expect(page.locator("[data-test=audit]")).to_contain_text("384 of 384 safe", timeout=60_000)
        finally:
            server.terminate()


def main(python: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run("git", "clone", "--quiet", ROOT, "clone", folder=scratch)
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./clone", folder=scratch)
        (wheel,) = scratch.glob("*.whl")
        assert all(file.startswith("smartcab") for file in zipfile.ZipFile(wheel).namelist())
        check(python, f"{wheel}[offline]", scratch / "from-wheel")
        check(sys.executable, f"smartcab[offline] @ git+file://localhost{ROOT}", scratch / "from-git")


if __name__ == "__main__":
    main(sys.argv[1])
