"""From a recipe to its prepared data, in stages. A stage is redone only if its own choices have changed."""

import hashlib
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace

from ggmdesk.analysis.knowledge import Knowledge, Lists
from ggmdesk.analysis.recipe import Recipe
from ggmdesk.analysis.results import Results
from ggmdesk.jobs import CancelToken, single_threaded_blas
from ggmdesk.prepare import Preparation, Prepared, prepare
from ggmdesk.prepare.joining import annotate
from ggmdesk.problems import Refusal
from ggmdesk.tables import Reading, Source, Table, open_container, read_source
from ggmdesk.tables.container import Container

JOINING = {"samples", "samples_sheet", "annotation", "annotation_sheet"}


@dataclass(frozen=True, eq=False)
class Loaded:
    """As far as loading has got."""

    sheets: tuple[str, ...] = ()
    read: Table | None = None
    table: Table | None = None  # with the sample sheet and the gene annotation
    data: Prepared | None = None
    attached_sheets: dict[str, list[str]] = field(default_factory=dict)
    lists: Lists = field(default_factory=Lists)
    knowledge: Knowledge = field(default_factory=Knowledge)
    digest: str = ""  # of the file, when it was first read

    def planned(self, recipe: Recipe) -> Results:
        """Results without fits yet."""
        assert self.data is not None
        return Results(recipe, self.data, knowledge=self.knowledge)

    def after(self, changed: Set[str]) -> "Loaded":
        """What still holds once these fields of the recipe have changed."""
        lists = replace(self.lists, **dict.fromkeys(changed & vars(self.lists).keys()))
        if changed & Reading.model_fields.keys():
            return Loaded(self.sheets, lists=lists, digest=self.digest)
        if changed & JOINING:
            return Loaded(self.sheets, self.read, lists=lists, digest=self.digest)
        return replace(self, data=None if changed & Preparation.model_fields.keys() else self.data, lists=lists)


def load(
    recipe: Recipe, known: Loaded | None = None, on_stage: Callable[[Loaded], None] | None = None,
    cancel: CancelToken | None = None,
) -> Loaded:  # fmt: skip
    """``on_stage`` is given what there is so far, which is worth showing even if a later stage is refused."""
    known, cancel, report = known or Loaded(), cancel or CancelToken(), on_stage or (lambda _: None)
    if (read := known.read) is None:
        opened = _open_source(recipe, cancel)
        if known.digest and known.digest != _digest(recipe):
            raise Refusal(f"{recipe.source_name} has changed since it was read. To use it as it is now, open it anew.")
        report(known := replace(known, sheets=tuple(opened.names()) if isinstance(opened, Container) else ()))
        read = recipe.simulation.table() if recipe.simulation else read_source(opened, recipe, cancel)
        report(known := replace(known, read=read, digest=known.digest or _digest(recipe)))
    if (table := known.table) is None:
        attached = {name: path for name, path in recipe.inputs.items() if name in JOINING}
        containers = {name: open_container(Source.of_path(path), cancel) for name, path in attached.items()}
        report(known := replace(known, attached_sheets={name: own.names() for name, own in containers.items() if own}))
        table = annotate(read, recipe, recipe.file, cancel)
        report(known := replace(known, table=table))
    if (data := known.data) is None:
        # Simulated samples are scored against a truth on all their genes, as they were drawn.
        with single_threaded_blas():
            data = prepare(table, recipe.but(transform="none", top=0) if recipe.simulation else recipe, cancel)
    lists = known.lists.completed(recipe, data, cancel)
    return replace(known, data=data, lists=lists, knowledge=Knowledge.of(recipe, lists, data))


def _digest(recipe: Recipe) -> str:
    if recipe.file is None:
        return ""
    with recipe.file.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _open_source(recipe: Recipe, cancel: CancelToken) -> Source | Container:
    if recipe.file:
        return open_container(Source.of_path(recipe.file), cancel) or Source.of_path(recipe.file)
    return Source.of_text("The pasted table", recipe.pasted or "")
