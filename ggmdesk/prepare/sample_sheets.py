"""Matching the rows of a sample sheet to a table's samples."""

import re

import numpy as np
import pandas as pd

from ggmdesk.prepare.matching import find_name, match_samples
from ggmdesk.prepare.step import Log
from ggmdesk.problems import Notice, Refusal, counted, listed
from ggmdesk.tables.guesses import choice, decision
from ggmdesk.tables.headings import ABOUT_SAMPLES
from ggmdesk.tables.tidying import unique

MAX_ID_COLUMNS = 40
_ABOUT_A_RUN = re.compile(r"fastq|^lane$|^file", re.I)
_OVER_ROW_NUMBERS = re.compile(r"(?i)column 1|X|\.\.\.1|Unnamed: 0|index|row( ?(names?|number))?|no\.?|#")
_CLOSE = 0.9  # of the samples that the best column matches


def by_position(profiles: dict[str, list[str]], samples: pd.Index, name: str) -> pd.DataFrame:
    """The labels of a CLS file, which go by the samples' order."""
    for labels in profiles.values():
        if len(labels) != len(samples):
            raise Refusal(
                f"{name} has {counted(len(labels), 'label')} for {counted(len(samples), 'sample')}. They go by "
                "position, so choose the CLS file that belongs to this table."
            )
    return pd.DataFrame(profiles, samples, dtype="str")


def by_sample(
    sheet: pd.DataFrame, samples: pd.Index, name: str, key: str | None, log: Log
) -> tuple[pd.DataFrame, Notice]:
    """The sheet's other columns with a row for each sample, and a sentence on which column names them."""
    sheet = _upright(sheet, samples)
    columns = [find_name(sheet, key, "column of the sample sheet")] if key else sheet.columns[:MAX_ID_COLUMNS]
    matches = {column: match_samples(samples.tolist(), sheet[column].tolist()) for column in columns}
    column = _best_key(sheet, samples, matches, name)
    row_index = matches[column][0]
    if repeated := sheet[column][sheet[column].duplicated() & sheet[column].isin(samples)].unique().tolist():
        raise Refusal(f"{name} has several different rows for {listed(repeated)}. Keep one row for each sample.")
    if (row_index < 0).all():
        raise Refusal(
            f"No column of {name} names the table's samples ({listed(samples, 3)}). Its first has "
            f"{listed(sheet[columns[0]].tolist(), 3)}. Add a column with the samples' names."
        )
    if len(unmatched := samples[row_index < 0]):
        text = f"No row of {name} matches {counted(len(unmatched), 'sample')}: {listed(unmatched, 20)}."
        log.warn("unmatched_samples", text, unmatched)
    if unused := np.delete(sheet[column].to_numpy(), row_index[row_index >= 0]).tolist():
        log.warn("unused_rows", f"No sample matches {counted(len(unused), 'row')} of {name}: {listed(unused)}.", unused)
    why = decision("join", f"{name} is joined by its column {column}.")
    return rows_at(sheet.drop(columns=column), row_index, samples), why


def rows_at(sheet: pd.DataFrame, row_index: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """These rows of a sheet under these names, and an empty one for each −1."""
    return sheet.reset_index(drop=True).reindex(row_index, fill_value="").set_axis(names)


def _upright(sheet: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    """With a header, and one row for each sample."""
    names = samples.tolist()
    if (match_samples(names, sheet.columns[:1].tolist())[0] >= 0).any() and sheet.columns[0] != "column 1":
        first = [re.sub(r" \(\d+\)$", "", cell) for cell in sheet.columns]
        sheet = pd.DataFrame([first, *sheet.to_numpy()], dtype="str").rename(columns=lambda k: f"column {k + 1}")
    elif (match_samples(names, sheet.columns.tolist())[0] >= 0).sum() > max(2, sheet.shape[1] / 2):
        sheet = sheet.T.reset_index().set_axis(unique([sheet.columns[0], *sheet.iloc[:, 0]], "column"), axis=1)[1:]
    # A sample that was sequenced in several lanes has a row for each.
    about_sample = [column for column in sheet if not _ABOUT_A_RUN.search(column)]
    if about_sample and sheet[about_sample[0]].isin(samples).any():
        sheet = sheet.drop_duplicates(about_sample)
    return sheet.drop_duplicates()


def _best_key(sheet: pd.DataFrame, samples: pd.Index, matches: dict[str, tuple[np.ndarray, int]], name: str) -> str:
    """The column that matches most samples. If another does about as well and disagrees, the user is asked."""
    counts = {column: ((rows >= 0).sum(), n_exact) for column, (rows, n_exact) in matches.items()}
    ordered = sorted(counts, key=counts.__getitem__, reverse=True)
    fitting = [column for column in ordered if counts[column][0] >= max(1, _CLOSE * counts[ordered[0]][0])]
    is_id = {k: bool(ABOUT_SAMPLES.search(k) or re.search(r"(?i)(\b|_)id\b", k)) for k in ordered}
    # Row numbers match samples that are called 1, 2, 3, …, but only by accident.
    if ids := [column for column in ordered if is_id[column] and 2 * counts[column][0] > counts[ordered[0]][0]]:
        fitting = [column for column in fitting if not _OVER_ROW_NUMBERS.fullmatch(column)] or ids
    if not fitting:
        return ordered[0]
    best = matches[fitting[0]][0]
    rivals = [k for k in fitting if ((matches[k][0] != best) & (matches[k][0] >= 0) & (best >= 0)).any()]
    if not rivals:
        return fitting[0]
    choices = []
    for column in (fitting[0], *rivals[:3]):
        joined = rows_at(sheet.drop(columns=column), matches[column][0], samples)[:8]
        rows = [["Sample", *joined.columns], *([sample, *cells] for sample, *cells in joined.itertuples())]
        choices.append(choice(f"Join by {column}", {"samples_key": column}, rows))
    raise Refusal(
        f"Both {fitting[0]} and {rivals[0]} of {name} could name the samples, and they disagree. Say which does.",
        choices=choices,
    )
