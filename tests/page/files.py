"""Runs as the bytes that are uploaded and downloaded."""

import io
import zipfile

from smartcab.analysis.files.opening import open_upload


def zipped(run):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in run.files().items():
            archive.writestr(f"run/{name}", content)
    return buffer.getvalue()


def unzipped(content):
    return open_upload("download.zip", content)
