"""A file from the browser: a policy, ours or the original's, or a downloaded run."""

import base64
import io
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from ..analysis import Run, load_run
from ..analysis.files.policies import POLICY_FILE, parse_policy
from ..analysis.files.runs import RUN_FILE, TRIALS_FILE
from ..engine.errors import SmartcabError

LARGEST_UNPACKED = 100 * 1024**2


def read_upload(name: str, content: str, features: str | None) -> Run:
    data = base64.b64decode(content)
    if not name.lower().endswith(".zip"):
        return Run.of_policy(name, parse_policy(data.decode("utf-8-sig", "replace"), name, features=features))
    with tempfile.TemporaryDirectory() as folder:
        try:
            _unpack(data, Path(folder))
            run = load_run(folder)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise SmartcabError(f"{name} cannot be unpacked: {error}.") from None
        except SmartcabError as error:
            raise SmartcabError(str(error).replace(folder, name)) from None
    run.name = name
    return run


def _unpack(data: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            file = PurePosixPath(member.filename).name
            if file in (RUN_FILE, POLICY_FILE, TRIALS_FILE):
                if member.file_size > LARGEST_UNPACKED or (folder / file).exists():
                    raise SmartcabError(f"{folder} must hold one run, with no file over {LARGEST_UNPACKED >> 20} MB.")
                (folder / file).write_bytes(archive.read(member))
