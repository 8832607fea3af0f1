"""Settings that a change of another makes meaningless."""

from typing import Any

from ggmdesk.prepare.settings import Joining, without_groups
from ggmdesk.tables import Table

_UNCOMPARED: dict[str, Any] = {"differences": None, "compare": ()}


def without_annotations() -> dict[str, Any]:
    """The changes that take away every use of a sample annotation."""
    return {"adjust": (), "adjust_as": {}, "subject": None} | without_groups() | _UNCOMPARED


def invalidated_by(changed: set[str], table: Table | None, genes_in: str | None) -> dict[str, Any]:
    """The settings that name things which a change does away with, set back to their defaults."""
    reset: dict[str, Any] = {}
    is_flipped = "genes_in" in changed and not (table and genes_in == table.genes_in)
    if is_flipped or "sheet" in changed:
        reset |= dict(Joining()) | {
            "genes": (),
            "gene_set": None,
            "genes_file": None,
            "neighbors_of": None,
            "exclude": (),
        }
    if "sheet" in changed:
        reset |= {"roles": {}, "genes_in": None, "header_line": None, "measure": None}
    if reset or changed & {"roles", "measure", "header_line", "separator"}:
        reset["leave_out"] = ()
    if reset or changed & {"annotation", "annotation_sheet"}:
        reset["label_by"] = None
    if "leave_out" in reset or changed & {"samples", "samples_sheet"}:
        reset |= {"samples_key": None} | without_annotations()
    if "group" in changed:
        reset |= without_groups() | _UNCOMPARED
    if changed & {"rename_groups", "keep_groups"}:
        reset |= _UNCOMPARED
    return reset
