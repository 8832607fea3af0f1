"""How stored recipes name their input files, and how those are found again."""

import os
from pathlib import Path

from ggmdesk.folders import read_manifest


def as_shared(path: Path, folder: Path) -> Path:
    """A path for a file in ``folder`` to hold, which gives away no name of a folder outside it."""
    try:
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve()))
    except ValueError:  # on another drive
        return Path(path.name)
    is_nameless = all(part == ".." for part in relative.parent.parts)
    return relative if is_nameless or ".." not in relative.parts else Path(path.name)


def located(path: Path, folder: Path) -> Path:
    """Where an input is that a file in ``folder`` names: as it says, or else beside that file."""
    stated, beside = folder / path, folder / path.name
    if path.name in read_manifest(folder):
        # An input that was called prepared.csv is not the file of that name among the results.
        return folder / "inputs" / path.name if stated == beside else stated
    return beside if not os.path.exists(stated) and os.path.isfile(beside) else stated  # noqa: PTH110, PTH113
