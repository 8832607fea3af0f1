"""Writing files without losing anything."""

import errno
import os
import shutil
import uuid
from collections.abc import Collection
from pathlib import Path

from ggmdesk.problems import Refusal, explain


def format_of(path: Path) -> str:
    suffix = path.suffix[1:].lower()
    return {"tif": "tiff", "htm": "html"}.get(suffix, suffix)


def protect_input(path: Path, inputs: Collection[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise Refusal(f"{path.name} is an input of this analysis, and is never overwritten. Choose another name.")


def write_atomically(path: Path, content: bytes | str) -> None:
    """Write a file so that a failure leaves whatever was there before."""
    target = path.resolve()  # a link stays a link
    unfinished = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only")
        with unfinished.open("wb") as file:
            if target.exists():
                shutil.copymode(target, unfinished)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    except OSError as error:
        raise Refusal(f"{path} could not be written: {error.strerror}. Choose another place.") from None
    finally:
        if unfinished.exists():
            unfinished.unlink()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(explain(error)) from None
