"""Loading a results folder's recipe, which can fall back on the project beside it."""

from dataclasses import replace
from pathlib import Path

from ggmdesk.analysis import Analysis, Outputs, View, load
from ggmdesk.analysis.inputs import Reader
from ggmdesk.analysis.plan import PREPARE, TABLE_FILES, TaskName
from ggmdesk.analysis.references import ReferenceData
from ggmdesk.analysis.user_recipe import Recipe
from ggmdesk.jobs import CancelToken
from ggmdesk.problems import Notice, listed
from ggmdesk.project.files import open_project

_OTHER_INPUT = "other_input"


def load_recipe(user_recipe: Recipe) -> tuple[Analysis, list[Path]]:
    """The recipe with its data prepared, and the files that those came from.

    That is its own files or, for any that is not found, the stored copy.
    """
    (recipe, view), project = user_recipe.split(), user_recipe.stored_in
    inputs = [*recipe.paths.values(), *view.paths.values()]
    stored = open_project(project).own if project and project.is_file() else None
    if project is None or stored is None:
        return Analysis(load(recipe), view=view), inputs
    named = {name: recipe.paths[name] for name in TABLE_FILES if name in recipe.paths}
    found = {name: path for name, path in named.items() if path.exists()}
    lost = [path.name for name, path in named.items() if name not in found]
    if recipe.pasted == "":
        lost.append("the pasted text")
    start, sentences = Outputs(recipe), []
    if lost:
        reader = Reader(CancelToken())
        opened = {TaskName("open", name): reader.inspect(path) for name, path in found.items()}
        start = Outputs(recipe, opened).reusing(stored.loaded)
        inputs.append(project)
        sentences.append(
            f"The copy in {project.name} stands in for {listed(lost)}, which could not be found. To read a file "
            "afresh, put it beside the recipe."
        )
    loaded = load(start)
    if changed := [path.name for name, path in found.items() if _has_changed(loaded, stored.loaded, name)]:
        sentences.append(f"{listed(changed)} has changed since {project.name} was made, so the results may differ.")
    return Analysis(_with_notice(loaded, " ".join(sentences)), view=_with_lost_lists(view, stored.view)), inputs


def _has_changed(now: Outputs, before: Outputs, field: str) -> bool:
    old, new = before.input_file(field), now.input_file(field)
    return bool(old and new and old.sha256 not in ("", new.sha256))


def _with_notice(loaded: Outputs, text: str) -> Outputs:
    assert loaded.data is not None
    notices = [notice for notice in loaded.data.notices if notice.kind != _OTHER_INPUT]
    if text:
        notices.append(Notice(_OTHER_INPUT, text))
    return loaded.with_output(PREPARE, replace(loaded.data, notices=tuple(notices)))


def _with_lost_lists(view: View, stored: View) -> View:
    def is_lost(path: Path | None, stored_path: Path | None) -> bool:
        return path is not None and path == stored_path and not path.is_file()

    pairs = stored.references.pairs if is_lost(view.reference, stored.reference) else None
    gene_sets = stored.references.gene_sets if is_lost(view.gene_sets, stored.gene_sets) else None
    return view.but(references=ReferenceData(pairs, gene_sets))
