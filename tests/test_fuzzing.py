"""Readers on mangled files. Set GGMDESK_LONG=1 for minutes of it."""

import gzip
import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress

import pytest

from ggmdesk import Refusal, open_project, read_table
from ggmdesk.export.methods_text import methods_text
from tests.data import FIXTURES, SHARED, VERSION_1, correlated, frame
from tests.tables.test_folders import COUNTS, FILES
from tests.tables.test_producers import as_text
from tests.tables.writers import WRITERS

IS_LONG = bool(os.environ.get("GGMDESK_LONG"))
PIECES = [
    b"",
    b"\n",
    b"\r",
    b",",
    b"\t",
    b";",
    b'"',
    b"\0",
    b"\xff\xfe",
    b"#1.3",
    b"!",
    b"NA",
    b"1e999",
    b"-",
    b"9" * 30,
]
VALUES = [None, -1, 0, 10**12, 0.5, "", "x", [], {}, True]


def mangled(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        at = rng.randrange(min(len(content), rng.choice([100, 1000, 10**9])) + 1)
        source, length = rng.randrange(len(content) + 1), rng.choice([0, 1, 1, 8, 200, 10**6])
        content[at : at + length] = rng.choice([rng.choice(PIECES), rng.randbytes(1), content[source : source + 50]])
    return bytes(content)


def with_one_member_changed(content, change, rng):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        chosen = rng.choice(
            rng.choice([old.namelist(), [name for name in old.namelist() if re.search("json|sheet|mtx|S1", name)]])
        )
        for name in old.namelist():
            new.writestr(name, change(old.read(name), rng) if name == chosen else old.read(name))
    return out.getvalue()


def with_one_value_changed(content, rng):
    try:
        whole = node = json.loads(content)
    except ValueError:
        return mangled(content, rng)
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key]) or rng.random() < 0.1:
            node[key] = rng.choice(VALUES)
            return json.dumps(whole).encode()
        node = node[key]


def tables():
    table, workbook = frame(correlated(12, 9).round(2)).assign(kind=list("ab") * 6), io.BytesIO()
    table.to_excel(workbook)
    found = {
        "t.csv": table.to_csv().encode(),
        "t.txt": table.T.to_csv(sep=";").encode("utf-16"),
        "t.xlsx": workbook.getvalue(),
    }
    found["t.parquet"] = table.to_parquet()
    for producer, (writer, _) in WRITERS.items():
        found[f"{producer}.txt"] = as_text(writer(table.drop(columns="kind"), table.kind.tolist())).encode()
    with zipfile.ZipFile(samples := io.BytesIO(), "w") as archive:
        for pattern, sample in zip(sorted([*FILES] * 2), COUNTS.index, strict=False):
            archive.writestr(pattern.format(sample), FILES[pattern](COUNTS.loc[sample]))
    found["samples.zip"] = samples.getvalue()
    for path in sorted(SHARED.glob("data/*/*")):
        content = path.read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        is_binary = path.suffix.lower() in (".xlsx", ".rdata", ".rds", ".h5", ".h5ad", ".zip")
        if not is_binary or len(content) < 300_000:
            found[path.name.removesuffix(".gz")] = (
                content if is_binary else b"".join(content.splitlines(True)[:90])[:60_000]
            )
    return list(found.items())


def test_a_mangled_table_is_read_or_refused(tmp_path):
    originals, n_read, n_tries = tables(), 0, 40_000 if IS_LONG else 200
    for seed in range(n_tries):
        name, content = (rng := random.Random(seed)).choice(originals if seed % 2 else originals[:3])
        is_inner = name.endswith(("xlsx", "zip")) and rng.random() < 0.8
        (tmp_path / name).write_bytes(
            with_one_member_changed(content, mangled, rng) if is_inner else mangled(content, rng)
        )
        with suppress(Refusal):
            table = read_table(tmp_path / name)
            assert table.values.shape == (len(table.samples), len(table.genes))
            assert table.values.columns.is_unique
            n_read += 1
    assert 0.1 * n_tries < n_read < n_tries


@pytest.mark.parametrize("change", [mangled, with_one_value_changed])
@pytest.mark.parametrize("path", [VERSION_1, FIXTURES / "version_2/counts_then_edited.ggm"], ids=["1", "2"])
def test_a_mangled_project_is_refused_or_can_be_used(tmp_path, change, path):
    n_refused = 0
    for seed in range(2000 if IS_LONG else 15):
        (tmp_path / "p.ggm").write_bytes(with_one_member_changed(path.read_bytes(), change, random.Random(seed)))
        try:
            project = open_project(tmp_path / "p.ggm")
            assert len(project.results.summary())
            assert len(project.results.edges())
            assert methods_text(project.results)
        except Refusal:
            n_refused += 1
    assert n_refused


def test_letters_that_look_like_a_byte_order_mark_are_letters(tmp_path):
    table = frame(correlated(12, 4)).rename(columns={"g1": "gÿþ"})
    (tmp_path / "t.csv").write_bytes(table.to_csv().encode("cp1252"))
    assert read_table(tmp_path / "t.csv").values.columns[1] == "gÿþ"
