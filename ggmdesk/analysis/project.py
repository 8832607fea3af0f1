"""Project files: a zip of ``format.json``, ``project.json`` and ``numbers.bin``."""

import io
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ggmdesk.analysis.archive import Packer, Unpacker
from ggmdesk.analysis.loading import Loaded
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import Results, current_versions
from ggmdesk.analysis.view import WHOLE_VIEWPORT, Viewport
from ggmdesk.problems import Refusal, explain
from ggmdesk.simulation.design import Design
from ggmdesk.simulation.outcomes import INFORMATIVE, StudyResults

FORMAT = 1
SUFFIX = ".ggm"
_STAMP, _OBJECTS, _NUMBERS = "format.json", "project.json", "numbers.bin"
_MOST_UNPACKING = 300  # times the file's size, which the light compression of its text cannot reach


class Analysis(NamedTuple):
    """The results are from an earlier recipe if the user has changed it since."""

    recipe: Recipe
    loaded: Loaded
    results: Results | None = None
    view: Viewport = WHOLE_VIEWPORT


class StudyState(NamedTuple):
    design: Design | None = None
    results: StudyResults | None = None
    threshold: float = INFORMATIVE


@dataclass(frozen=True, eq=False)
class Project:
    analysis: Analysis | None = None
    set_aside: Analysis | None = None  # the user's own, while a simulated one is in its place
    study: StudyState | None = None
    enough: StudyState | None = None  # the last answer to "Are my samples enough?"
    path: Path | None = None  # where it was opened from

    @property
    def inputs(self) -> list[Path]:
        """The files that exports must never replace."""
        analyses = filter(None, (self.analysis, self.set_aside))
        return [*filter(None, [self.path]), *(path for own in analyses for path in own.recipe.inputs.values())]

    @property
    def own(self) -> Analysis | None:
        """The analysis of the user's table, even if they were last looking at a simulated one."""
        return self.set_aside or self.analysis

    @property
    def results(self) -> Results:
        if not (self.own and self.own.results and self.own.results.fits):
            raise Refusal("This project holds no networks yet. Run it first.")
        return self.own.results


_PARTS: dict[str, Any] = {"analysis": Analysis, "set_aside": Analysis, "study": StudyState, "enough": StudyState}


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def project_bytes(project: Project) -> bytes:
    packer, content = Packer(), io.BytesIO()
    parts = {
        name: {field: packer.pack(value) for field, value in part._asdict().items()}
        for name in _PARTS
        if (part := getattr(project, name))
    }
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(_STAMP, json.dumps({"format": FORMAT, "ggmdesk": current_versions()["ggmdesk"]}))
        text = json.dumps({"parts": parts, "objects": packer.objects}, allow_nan=False, separators=(",", ":"))
        archive.writestr(_OBJECTS, text, zipfile.ZIP_DEFLATED, 1)
        # Measurements hardly compress, and trying would take most of the time.
        with archive.open(_NUMBERS, "w", force_zip64=True) as numbers:
            for block in packer.blocks:
                numbers.write(block.data)
    return content.getvalue()


def open_project(path: str | Path) -> Project:
    """Read a ``.ggm`` file. It needs neither the table that it was made from nor any fitting."""
    path = Path(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKING * path.stat().st_size:
                raise zipfile.BadZipFile
            stamp = json.loads(archive.read(_STAMP))
            if stamp["format"] <= FORMAT:
                return replace(_checked(_unpacked(archive)), path=path)
            newer = str(stamp["ggmdesk"])
    except MemoryError:
        raise
    except Exception as error:  # damage can show as almost any error
        if isinstance(error, OSError) and error.filename:
            raise Refusal(explain(error)) from None
        raise Refusal(
            f"{path.name} is damaged, or is not a ggmdesk project. It was left as it is. Open another copy of it."
        ) from error
    raise Refusal(
        f"{path.name} was saved by a newer ggmdesk ({newer}). It was left as it is. Update ggmdesk to open it."
    )


def _unpacked(archive: zipfile.ZipFile) -> Project:
    content = json.loads(archive.read(_OBJECTS))
    unpacker = Unpacker(content["objects"], np.frombuffer(archive.read(_NUMBERS), np.uint8).copy())
    return Project(
        **{
            name: _PARTS[name](**{field: unpacker.unpack(value) for field, value in part.items()})
            for name, part in content["parts"].items()
        }
    )


def _checked(project: Project) -> Project:
    """Parts that are each sound may still not belong together."""
    for analysis in filter(None, (project.analysis, project.set_aside)):
        if results := analysis.results:
            genes = results.data.genes
            is_alike = all(network.genes == genes for fit in results.fits.values() for network in fit.path)
            is_placed = not results.fits or results.positions.shape == (len(genes), 2)
            if not (is_alike and is_placed and set(analysis.view.focus.genes) <= set(range(len(genes)))):
                raise ValueError("genes")
            if results.fits:
                results.summary()
    return project
