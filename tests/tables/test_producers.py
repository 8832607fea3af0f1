"""Whatever a table is written as, it comes back exactly, or the user is asked."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggmdesk import Refusal
from tests.data import seeds
from tests.tables.writers import WITH_GROUPS, WRITERS

LABELS = ["null", "None", "-", "Na", "[Ca2+]", "WT×KO", "37°C", "a, b", "5’UTR"]


def names(first, size):
    text = st.text("abNA 019.,;\"'-µ×°–", max_size=6)
    return st.lists(text.map(lambda name: f"{first}{name}z"), min_size=size, max_size=size + 4, unique_by=str.casefold)


def as_text(rows, separator="\t", line_end="\n", is_padded=False):
    width, text = max(map(len, rows)), io.StringIO()
    rows = [[*row, *[""] * (width - len(row))] for row in rows] if is_padded else rows
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("producer", WRITERS)
@settings(max_examples=12)
@given(
    seed=seeds,
    samples=names("q", 5),
    genes=names("x", 6),
    labels=st.lists(st.sampled_from(LABELS), min_size=2, max_size=2, unique=True),
    separator=st.sampled_from("\t,;"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    is_padded=st.booleans(),
)
def test_each_layout_gives_back_what_was_written(
    read, producer, seed, samples, genes, labels, separator, encoding, line_end, is_padded
):
    (writer, heading), rng = WRITERS[producer], np.random.default_rng(seed)
    samples = [f"{name}{k}" for k, name in enumerate(samples)]
    logs = rng.normal(size=(len(samples), len(genes))) + 3 * np.arange(len(genes))
    values, groups = pd.DataFrame(np.exp(logs / 2), samples, genes), [labels[k % 2] for k in range(len(samples))]
    table = read(as_text(writer(values, groups), separator, line_end, is_padded).encode(encoding))
    assert table.values.columns.tolist() == genes
    assert table.values.index.tolist() == list(map(heading.format, samples))
    np.testing.assert_array_equal(table.values, values)
    if writer in WITH_GROUPS:
        assert table.samples["group"].tolist() == groups


TIMES = "who,time,what,x\n" + "".join(
    f"p{k},{time},{gene},{k + len(time) + 10 * j}.5\n"
    for k in range(6)
    for time in ("pre", "after")
    for j, gene in enumerate("ABCD")
)


def test_a_long_table_can_be_pivoted_by_other_columns(read):
    table = read(TIMES, roles={"who": "samples", "what": "names"})
    assert table.values.shape == (12, 4)
    assert table.values.loc["p2 after", "B"] == 17.5
    assert table.samples.loc["p2 after"].to_dict() == {"who": "p2", "time": "after"}
    assert table.preview.roles == ["samples", "annotation", "names", "values"]


def test_wells_of_one_sample_and_gene_are_averaged_and_said_to_be(read):
    rows = [f"A{k},s{k % 3},g{k // 6},{20 + k}" for k in range(12)]
    table = read("\n".join(["Well,Sample,Target,Cq", *rows, "B1,s0,g0,Undetermined"]))
    assert table.values.loc["s0"].tolist() == [21.5, 27.5]
    assert [notice.kind for notice in table.notices] == ["repeated_values"]


def test_a_melted_matrix_without_telling_headings(read):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 6)) + 5 * np.arange(6)).add_prefix("P", axis=0)
    melted = values.set_axis(list("abcdef"), axis=1).T.stack().rename_axis(["Var1", "Var2"]).rename("Freq")
    np.testing.assert_array_equal(read(melted.to_csv()).values, values)


AREAS = "id," + ",".join(f"{s} {m} Area" for s in ("wt1", "wt2", "ko1") for m in ("Total", "Unique")) + "\n"
AREAS += "".join(f"ENSG0{k}," + ",".join(f"{k}.{j}" for j in range(1, 7)) + "\n" for k in range(1, 6))
QUESTIONS = {
    "measure": (AREAS, [(3, 5), (3, 5)]),
    "header_line": ("TP53,52,12,78\nMYC,5,61,7\nEGFR,900,800,720\nKRAS,3,2,6\nPTEN,40,45,41\n", [(3, 4), (3, 5)]),
    "separator": ("a;b;c,d,e\n" + "".join(f"{k};{k + 1};x,{k}.25,{k}\n" for k in range(9)), None),
    "genes_in": (",ab,cd,ef\ngh,0.1,0.2,0.4\nij,0.3,0.1,0.2\n", [(3, 2), (2, 3)]),
}


@pytest.mark.parametrize("setting", QUESTIONS)
def test_a_close_call_is_a_question_with_a_preview_of_each_answer(read, ggmdesk, tmp_path, setting):
    text, shapes = QUESTIONS[setting]
    with pytest.raises(Refusal) as asked:
        read(text)
    first, second = asked.value.choices
    assert list(first.remedy.changes) == [setting]
    assert first.preview != second.preview
    if shapes:
        answers = [{"genes_in": "rows"} | dict(choice.remedy.changes) for choice in (first, second)]
        assert [read(text, **answer).values.shape for answer in answers] == shapes
    status, _, err = ggmdesk("inspect", tmp_path / "table.csv")
    assert status == 2
    assert f"--{setting.replace('_', '-')}" in err


def test_each_decision_is_told_and_its_rival_can_be_had(read):
    text = AREAS.replace("Total Area", "Area").replace("Unique Area", "Height")
    decisions = {decision.kind: decision for decision in read(text).decisions}
    assert decisions.keys() == {"separator", "header", "measure", "names", "orientation"}
    assert read(text, **decisions["measure"].remedy.changes).values.index[0] == "wt1 Height"
