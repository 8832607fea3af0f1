"""Formats that hold one table: delimited text and Parquet. And GEO's family files, with one for each platform."""

import io
import re
from dataclasses import replace
from functools import cached_property, partial

import pandas as pd

from ggmdesk.problems import Refusal
from ggmdesk.tables.container import Container
from ggmdesk.tables.per_sample import table_of_files
from ggmdesk.tables.sections import geo_field
from ggmdesk.tables.source import check_cells
from ggmdesk.tables.table import Reading, Table
from ggmdesk.tables.texts import annotations_of_text, as_text, table_of_frame, table_of_text


class OneTable(Container):
    """A file with no parts to choose from."""

    def names(self) -> list[str]:
        return []

    def weight(self, name: str) -> float:
        return 0

    def find(self, wanted: str | None) -> str:
        if wanted is not None:
            raise Refusal(f"{self.source.name} holds one table, and has no sheets. Leave out the sheet.")
        return ""


class Text(OneTable):
    """Delimited text."""

    def table(self, name: str, reading: Reading) -> Table:
        return table_of_text(self.source.name, self.source.text(self.cancel), reading, self.cancel)

    def annotations(self, name: str) -> pd.DataFrame:
        return annotations_of_text(self.source.name, self.source.text(self.cancel), self.cancel)


class Parquet(OneTable):
    """A Parquet file, whose columns are taken as those of a text would be."""

    way_out = "Write it again."

    def _frame(self) -> pd.DataFrame:
        from pyarrow import parquet

        with self.unless_damaged("Parquet"):
            file = parquet.ParquetFile(io.BytesIO(self.source.content(self.cancel)))
            check_cells(self.source.name, file.metadata.num_rows, file.metadata.num_columns)
            frame = file.read().to_pandas()
            if isinstance(frame.index, pd.RangeIndex):
                return frame
            names = frame.index.to_frame(index=False).set_axis([name or "" for name in frame.index.names], axis=1)
            return pd.concat([as_text(names), frame.reset_index(drop=True)], axis=1)

    def table(self, name: str, reading: Reading) -> Table:
        return table_of_frame(self.source.name, self._frame(), reading)

    def annotations(self, name: str) -> pd.DataFrame:
        return as_text(self._frame()).rename(columns=str)


class SoftFamily(Container):
    """A GEO series in SOFT, with a table for each sample and one for each platform."""

    part = "platform"

    @cached_property
    def _records(self) -> dict[str, str]:
        parts = re.split(r"(?m)^\^(?:PLATFORM|SAMPLE) = (\w+).*\n", self.source.text(self.cancel))
        return dict(zip(parts[1::2], parts[2::2], strict=True))

    def _samples(self, platform: str) -> dict[str, str]:
        line = f"!Sample_platform_id = {platform}\n"
        return {name: text for name, text in self._records.items() if line in text and "_table_begin" in text}

    def names(self) -> list[str]:
        if not (platforms := [name for name in self._records if name.startswith("GPL") and self._samples(name)]):
            raise Refusal(
                f"{self.source.name} describes its samples but holds no values. They are in the supplementary files on "
                "its GEO page. Open those."
            )
        return platforms

    def weight(self, name: str) -> float:
        return sum(map(len, self._samples(name).values()))

    def corner(self, name: str) -> list[list[str]]:
        return [["Sample", "Title"], *self._descriptions(name).iloc[:, :1].reset_index().to_numpy().tolist()]

    def _descriptions(self, platform: str) -> pd.DataFrame:
        found = {}
        for sample, text in self._samples(platform).items():
            fields = re.findall(r"(?m)^(!Sample_\w+) = (.*)", text.partition("!sample_table_begin")[0])
            found[sample] = {key: value.strip() for key, value in (geo_field(*field) for field in fields[::-1]) if key}
        return pd.DataFrame.from_dict(found, "index").reindex(list(found)).iloc[:, ::-1].fillna("").astype("str")

    def table(self, name: str, reading: Reading) -> Table:
        texts = {sample: partial(_own_table, text) for sample, text in self._samples(name).items()}
        table = table_of_files(self.source.name, texts, reading, self.cancel)
        samples = self._descriptions(name).loc[table.values.index]
        if "_table_begin" not in self._records[name]:
            return replace(table, samples=samples)
        genes = self.annotations(name)
        genes = genes.drop_duplicates(genes.columns[0]).set_index(genes.columns[0])
        genes = genes.reindex(list(table.written_genes), fill_value="").set_axis(table.values.columns)
        return replace(table, samples=samples, genes=genes)

    def annotations(self, name: str) -> pd.DataFrame:
        """The platform's table."""
        return annotations_of_text(self.source.name, _own_table(self._records[name]), self.cancel)


def _own_table(record: str) -> str:
    return re.split(r"!\w+_table_(?:begin|end).*\n?", f"{record}!no_table_begin", maxsplit=2)[1]
