"""A run as a zip, which is how the page hands it out."""

import contextlib
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ...engine.errors import SmartcabError
from .storage import RUN_FILE, RUN_FILES, PathLike, first_bytes

LARGEST_UNPACKED = 100 * 1024**2

_ZIP_MARK = b"PK\x03\x04"
_ARRAY = re.compile(r"\w{1,99}\.npy")  # numpy.savez writes a zip of these


@contextlib.contextmanager
def opened(path: PathLike) -> Iterator[Path]:
    """The folder or file to read: for a zip, what it holds, and for a `run.json`, its folder."""
    path = Path(path)
    if path.is_file() and first_bytes(path).startswith(_ZIP_MARK):
        with tempfile.TemporaryDirectory() as folder, known_as(Path(folder), path):
            files = _unpack(path, Path(folder))
            yield files[0] if len(files) == 1 and files[0].name != RUN_FILE else Path(folder)
    else:
        yield path.parent if path.name == RUN_FILE and path.is_file() else path


@contextlib.contextmanager
def known_as(temporary: Path, name: object) -> Iterator[None]:
    """Make errors speak of the file that the user knows, and not of our copy."""
    try:
        yield
    except SmartcabError as error:
        error.args = (error.args[0].replace(str(temporary), str(name)),)
        raise


def _unpack(path: Path, folder: Path) -> list[Path]:
    """Only a run's own files, under their bare names, so that no name in the zip chooses where we write."""
    files = []
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                name = PurePosixPath(member.filename.replace("\\", "/")).name
                if name not in RUN_FILES and not _ARRAY.fullmatch(name):
                    continue
                if member.file_size > LARGEST_UNPACKED:
                    raise SmartcabError(f"{path} holds a {name} of over {LARGEST_UNPACKED >> 20} MB: unpack it first.")
                if folder / name in files or (files and _ARRAY.fullmatch(name)):
                    raise SmartcabError(f"{path} holds more than one run or table: unpack it, and name one.")
                files.append(folder / name)
                with archive.open(member) as packed:
                    files[-1].write_bytes(packed.read(member.file_size))
    except SmartcabError:
        raise
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError, OSError) as error:
        raise SmartcabError(f"{path} cannot be unpacked, and may be cut off: {error}.") from None
    if not files:
        raise SmartcabError(f"{path} is a zip or a workbook, and holds no saved run. Unpack it, or save it as CSV.")
    return files
