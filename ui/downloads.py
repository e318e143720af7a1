"""A run's folder, with its report, as a zip."""

import base64
import contextlib
import io
import zipfile
from collections.abc import Iterator

from ..analysis.reports import report_files
from .live_run import LiveRun
from .questions import Reply
from .user_code import describe_error


def download(live: LiveRun, name: str) -> Reply:
    """A mistake in the user's code comes as a warning beside the file: it must not cost the run."""
    reply: Reply = {}

    @contextlib.contextmanager
    def attempt() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            reply["warning"] = describe_error(error)

    run, buffer = live.for_saving(attempt), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file, content in (run.files() | report_files([run])).items():
            archive.writestr(f"{name}/{file}", content)
    return reply | {"file": {"name": f"{name}.zip", "content": base64.b64encode(buffer.getvalue()).decode()}}
