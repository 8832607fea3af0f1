"""Opening and saving project files of any version."""

import json
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from packaging.version import Version

from ggmdesk.analysis.outputs import current_versions
from ggmdesk.analysis.paths import as_shared
from ggmdesk.problems import Notice, Refusal, explain, listed
from ggmdesk.project import container, schema
from ggmdesk.project.migrations import version_1
from ggmdesk.project.project import Project
from ggmdesk.project.reader import ProjectReader, UnknownMethod
from ggmdesk.project.writer import document_of

SUFFIX = ".ggm"
_MAX_UNPACKING = 300  # times the file's size, which its light compression cannot reach


def is_project(path: Path) -> bool:
    """Whether the file's name says that it is a project."""
    return path.suffix.lower() == SUFFIX


def project_bytes(project: Project, shared_in: Path | None = None) -> bytes:
    """The content of a project file. One that is ``shared_in`` a folder names no folder outside that."""
    name_path = Path.resolve if shared_in is None else partial(as_shared, folder=shared_in)
    stamp = {"format": schema.VERSION, "ggmdesk": current_versions()["ggmdesk"]}
    return container.packed(stamp, document_of(project, name_path))


def open_project(path: str | Path) -> Project:
    """Read a ``.ggm`` file. It needs neither the table that it was made from nor any fitting."""
    path, written_by, is_newer = Path(path), "", False
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKING * path.stat().st_size:
                raise zipfile.BadZipFile
            stamp = json.loads(archive.read(container.STAMP))
            written_by = str(Version(stamp["ggmdesk"]))
            is_newer = Version(written_by) > Version(current_versions()["ggmdesk"])
            if stamp["format"] <= schema.VERSION:
                return _read(archive, stamp["format"], path)
    except MemoryError:
        raise
    except UnknownMethod as method:
        raise Refusal(
            f"{path.name} uses the method ‘{method}’, which comes from a newer ggmdesk or an altered one. It was left "
            "as it is. Update ggmdesk to open it."
        ) from None
    except Exception as error:  # damage can show as almost any error
        if isinstance(error, OSError) and error.filename:
            raise Refusal(explain(error)) from None
        if not is_newer:
            raise Refusal(
                f"{path.name} is damaged, or is not a ggmdesk project. It was left as it is. Open another copy of it."
            ) from error
    raise Refusal(
        f"{path.name} was saved by a newer ggmdesk ({written_by}). It was left as it is. Update ggmdesk to open it."
    )


def _read(archive: zipfile.ZipFile, version: int, path: Path) -> Project:
    if version == 1:
        plain, unknown_members = version_1.read(archive), []
    else:
        plain, unknown_members = container.unpacked(archive), container.unknown_members(archive)
    document, unknown_keys = schema.validated(plain)
    reader = ProjectReader(path.absolute().parent)
    project = replace(reader.project(document), path=path)
    if not (unknown := tuple(dict.fromkeys([*reader.unknown, *unknown_keys, *unknown_members]))):
        return project
    text = (
        f"{path.name} has parts from a newer ggmdesk, which this one passes over: {listed(unknown)}. A new run, or a "
        "copy saved from here, will be without them. Update ggmdesk to use them."
    )
    return replace(project, notices=(Notice("unknown_parts", text, unknown),))
