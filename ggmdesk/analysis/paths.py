"""How stored recipes name their input files, and how those are found again."""

import os
import re
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from ggmdesk.folders import read_manifest

_CODE = re.compile(r"#[0-9a-f]{4}")


def as_shared(path: Path, folder: Path) -> Path:
    """A relative path for a file in ``folder`` to hold. Each folder on the way outside it is given by a short code."""
    try:
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve()))
    except ValueError:  # on another drive
        return Path(path.name)
    if ".." not in relative.parts:
        return relative
    return Path(
        *(name if name == ".." or _CODE.fullmatch(name) else _code(name) for name in relative.parent.parts), path.name
    )


def located(path: Path, folder: Path) -> Path:
    """Where an input is that a file in ``folder`` names: as it says, or else beside that file."""
    stated, beside = folder / path, folder / path.name
    found = [candidate for candidate in _decoded(path, folder) if os.path.exists(candidate)]  # noqa: PTH110
    if len(found) == 1 and found[0] != beside:
        return found[0]
    if path.name in read_manifest(folder):
        # An input that was called prepared.csv is not the file of that name among the results.
        return folder / "inputs" / path.name if stated == beside else stated
    return beside if beside.exists() else stated


def _code(name: str) -> str:
    """Enough to pick a folder from among its neighbours, and too little to tell its name."""
    return f"#{crc32(os.fsencode(name)) & 0xFFFF:04x}"


def _decoded(path: Path, folder: Path) -> list[Path]:
    """Every path from ``folder`` that the codes in this one can stand for."""
    candidates = [folder]
    for name in path.parent.parts:
        parents, candidates = candidates, [parent / name for parent in candidates]
        for parent in parents if _CODE.fullmatch(name) else ():
            with suppress(OSError):
                candidates += [child for child in parent.iterdir() if _code(child.name) == name]
    return [parent / path.name for parent in candidates]
