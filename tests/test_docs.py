"""The docs' examples run, their links lead somewhere, and their table of settings is true."""

import re
import runpy
import shlex
import shutil

import pytest
from conftest import EXAMPLES, ROOT

from smartcab.model import Settings, TaxiSettings

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.M | re.S)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name)
def test_the_examples_run(page, smartcab, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    for language, code in BLOCK.findall(text_of(page)):
        if language == "sh":
            for program, *words in map(shlex.split, code.splitlines()):
                result = smartcab("", *words)
                assert (program, result.code) == ("smartcab", 0), result.err
        elif quoted := re.match(r"# (examples/\S+)\n", code):
            assert code[quoted.end() :] == text_of(ROOT / quoted[1])
        else:
            (tmp_path / "example.py").write_text(code)
            runpy.run_path("example.py", run_name="__main__")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.M)
            assert anchor in [heading.lower().replace(" ", "-").replace("'", "") for heading in headings]


def test_every_setting_is_listed_with_its_help():
    listed = text_of(ROOT / "docs/commands.md")
    for name, field in [*Settings.declared().items(), *TaxiSettings.declared().items()]:
        assert re.search(rf"\| `{name}` \|.* {re.escape(field.metadata['help'])} \|", listed), name


def test_a_folder_imports_only_from_those_above_it():
    order = re.findall(r"`(\w+)/`", text_of(ROOT / "docs/architecture.md").split("##")[0])
    assert order == ["engine", "agents", "model", "analysis", "batch", "envs", "ui", "cli"]
    for place, folder in enumerate(order):
        for path in (ROOT / folder).rglob("*.py"):
            dots = r"\." * len(path.relative_to(ROOT).parts)
            assert set(re.findall(rf"from {dots}(\w+)", text_of(path))) <= set(order[:place]), path
