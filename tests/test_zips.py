"""The page's downloads, and opening a path as whichever kind of run it is."""

import io
import zipfile
from pathlib import Path

import pytest

from smartcab.analysis import Run, TaxiRun, load_policy, load_run, load_taxi_run, open_run
from smartcab.analysis.files import archives
from smartcab.analysis.files.opening import open_upload
from smartcab.analysis.files.taxi_runs import load_taxi
from smartcab.model import SmartcabError

STORED = Path(__file__).parent / "stored"


def packed(*runs, **changed):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, run in enumerate(runs):
            for path in (STORED / run).iterdir():
                archive.writestr(f"../{number}/{path.name}", changed.get(path.stem, path.read_bytes()))
        archive.writestr("__MACOSX/._run.json", b"\0\5")
    return buffer.getvalue()


def test_every_command_opens_the_page_s_zip(smartcab):
    Path("city.zip").write_bytes(packed("run-1"))
    Path("taxi.zip").write_bytes(packed("taxi-1"))
    for command in ("report", "audit", "evaluate --test-trials 5", "train --train-trials 0 --no-report --policy"):
        assert smartcab(f"{command} city.zip --json").json["safe_states"] == 118
    for command in ("report", "taxi --policy"):
        assert smartcab(f"{command} taxi.zip --json").json["mean_return"] == pytest.approx(-200)
    assert smartcab("audit taxi.zip").refuses("taxi.zip holds a taxi's", "smartcab taxi --policy")
    assert smartcab("taxi --policy city.zip").refuses("city.zip is", "the city", "smartcab evaluate")
    assert smartcab("report city.zip taxi.zip").refuses("cannot be compared")


def test_a_zip_gives_what_its_folder_gives(tmp_path):
    path = tmp_path / "a.zip"
    path.write_bytes(packed("run-1"))
    assert load_run(path).trials.equals(load_run(STORED / "run-1").trials)
    assert load_policy(path).to_json() == load_policy(STORED / "run-1").to_json()
    assert (type(open_run(path)), open_run(path).name) == (Run, "a.zip")
    path.write_bytes(packed("taxi-1"))
    assert load_taxi_run(path).files() == load_taxi_run(STORED / "taxi-1").files()
    assert load_taxi(path)[1]["rainy"] is True
    run = open_upload("mine.zip", path.read_bytes())
    assert (type(run), run.name, run.seed, run.complete) == (TaxiRun, "mine.zip", 1, True)
    assert run.episodes[["steps", "reward"]].values.tolist() == [[100, -325]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (packed("run-1")[:900], "mine.zip cannot be unpacked"),
        (packed("run-1", "run-1"), "mine.zip holds more than one run"),
        (packed("sweep-1"), "mine.zip .* holds no saved run"),
        (packed("run-1", policy="{"), r"mine.zip.policy.json is damaged"),
    ],
    ids=["cut off", "two runs", "no run", "damaged inside"],
)
def test_a_bad_zip_is_refused_under_its_own_name(content, cause):
    with pytest.raises(SmartcabError, match=f"^{cause}"):
        open_upload("mine.zip", content)


def test_a_zip_that_would_fill_the_disk_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_UNPACKED", 2**20)
    with pytest.raises(SmartcabError, match="over 1 MB"):
        open_upload("mine.zip", packed("run-1", trials=" " * 2**21))
