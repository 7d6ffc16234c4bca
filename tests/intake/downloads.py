"""Build small synthetic downloads."""

import io
import zipfile

NOTEBOOK = b'{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


def zipped(files):
    """A zip's bytes, from a dict of contents or a list of names that each hold a notebook."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _contents(files).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def write_folder(path, files):
    for name, content in _contents(files).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (path / name).mkdir(exist_ok=True)
        else:
            (path / name).write_bytes(content)
    return path


def _contents(files):
    if isinstance(files, dict):
        return files
    return {name: b"" if name.endswith("/") else NOTEBOOK for name in files}
