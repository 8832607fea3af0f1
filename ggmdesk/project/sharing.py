"""Results as they are passed on: with only the samples and sample annotations that they were made from."""

from collections.abc import Iterable
from dataclasses import replace

from ggmdesk.analysis import Outputs, Results
from ggmdesk.analysis.inputs import JoinedTable, SourceTable
from ggmdesk.analysis.plan import JOIN, PREPARE, READ
from ggmdesk.prepare.annotations import annotation_name
from ggmdesk.prepare.checks import GOES_WITH
from ggmdesk.prepare.joining import Annotations
from ggmdesk.problems import Notice

_ABOUT_ABSENT_SAMPLES = ("empty_samples", "no_covariate", "ungrouped_samples", "unmatched_samples", "repeated_samples")
# These list other patients, sheets and columns.
_ABOUT_WHAT_IS_UNUSED = ("unused_rows", "sheet", "coded_annotations", "coded_names", GOES_WITH)


def for_sharing(results: Results) -> Results:
    """The same results. Their table has every gene, but nothing that the analysis did not use about any sample."""
    outputs, data, recipe = results.outputs, results.data, results.outputs.recipe
    done = {name: output for name, output in outputs.done.items() if name not in (READ, JOIN)}
    # A workbook's other sheets are no part of the analysis.
    done |= {name: file._replace(sheets=()) for name, file in done.items() if name.kind == "open"}
    done[PREPARE] = replace(data, notices=_shareable(data.notices))
    if outputs.source and outputs.joined:
        read, whole, added = outputs.source.table, outputs.joined.table, outputs.joined.added
        used = [annotation_name(whole.samples, name) for name in (*recipe.sample_annotations, *data.used_annotations)]
        rows, n_added = read.values.index[read.values.index.isin(data.used_samples)], added.samples.shape[1]
        from_sheet, own = (
            part.loc[rows, part.columns.isin(used)]
            for part in (whole.samples.iloc[:, :n_added], whole.samples.iloc[:, n_added:])
        )
        table = replace(
            read if len(rows) == len(read.values) else read.of_samples(rows),
            samples=own,
            notices=_shareable(read.notices),
            preview=None,
            decisions=(),
            n_withheld=read.n_withheld + len(read.values) - len(rows),
        )
        added = Annotations(from_sheet, added.genes, _shareable(added.notices))
        done |= {READ: SourceTable(table, outputs.source.true_network), JOIN: JoinedTable(added.added_to(table), added)}
        recipe = recipe.but(edits=_used_edits(recipe.edits, used, data.used_samples))
    recipe = recipe.but(pasted="") if recipe.pasted else recipe
    return Results(Outputs(recipe, done, outputs.failed, outputs.versions), results.view)


def _used_edits(edits: dict[str, dict[str, str]], columns: list[str], samples: set[str]) -> dict[str, dict[str, str]]:
    return {
        column: {sample: text for sample, text in cells.items() if sample in samples}
        for column, cells in edits.items()
        if column in columns
    }


def _shareable(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(
        replace(notice, names=()) if notice.kind in _ABOUT_ABSENT_SAMPLES else notice
        for notice in notices
        if notice.kind not in _ABOUT_WHAT_IS_UNUSED
    )
