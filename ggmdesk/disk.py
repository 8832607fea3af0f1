"""Writing files without losing anything."""

import errno
import os
import shutil
import uuid
from collections.abc import Collection
from pathlib import Path

from ggmdesk.problems import Refusal, explain


def format_of(path: Path) -> str:
    """The format that a file's name ends in, such as "tiff" for ``a.TIF``."""
    suffix = path.suffix[1:].lower()
    return {"tif": "tiff", "htm": "html"}.get(suffix, suffix)


def is_input(path: Path, inputs: Collection[Path]) -> bool:
    """Whether a file is one of the inputs. One that is not where it was said to be is known by its name."""
    return path.exists() and any(
        path.samefile(source) if os.path.exists(source) else path.name == source.name  # noqa: PTH110
        for source in inputs
    )


def protect_input(path: Path, inputs: Collection[Path]) -> None:
    """Refuse to replace one of the inputs."""
    if is_input(path, inputs):
        raise Refusal(f"{path.name} is an input of this analysis, and is never overwritten. Choose another name.")


def write_durably(path: Path, content: bytes, like: Path | None = None) -> None:
    """Write a new file right to the disk, with the permissions of the file that it is ``like``, if that exists."""
    with path.open("wb") as file:
        if like and like.exists():
            shutil.copymode(like, path)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes | str) -> None:
    """Write a file so that a failure leaves whatever was there before."""
    target = path.resolve()  # a link stays a link
    unfinished = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "It is read-only")
        write_durably(unfinished, content.encode() if isinstance(content, str) else content, like=target)
        unfinished.replace(target)
    except OSError as error:
        raise Refusal(f"{path} could not be written: {error.strerror}. Choose another place.") from None
    finally:
        if unfinished.exists():
            unfinished.unlink()


def make_folder(folder: Path) -> None:
    """Make a folder and those above it, unless it is there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(explain(error)) from None
