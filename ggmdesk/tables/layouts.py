"""What each producer's files declare by their headings. These beat the general rules, which settle all the rest."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ggmdesk.tables.table import GenesIn, Holds

_ROWS_SEARCHED, _CELLS_SEARCHED = 80, 400


@dataclass(frozen=True)
class Layout:
    """Every text but the name is a regular expression for a whole heading, in any case. Tuples go best first."""

    name: str
    has: tuple[str, ...] = ()  # all of these stand in its header
    above_or_below: str = ""  # and this starts another row
    names: tuple[str, ...] = ()  # the column that names the rows
    genes_in: GenesIn = "rows"
    values_after: str = ""  # the last heading before the values
    values: str = ""  # or the headings of the values
    values_unheaded: bool = False  # or they come after all the headings, and are named in a row above
    annotations: str = ""  # or headings over numbers that are no values; in long form, those to keep
    measures: tuple[str, ...] = ()  # of several for each sample, or in long form the column of values
    samples: tuple[str, ...] = ()  # only in long form, the column of samples' names
    first_level_of: str = ""  # a column by which the same samples come again
    holds: Holds | None = None
    are_proteins: bool = False


_DIA_NN_COUNTS = r"N\.(All\.)?(Proteotypic\.)?Sequences|Proteotypic|Precursor\.Charge|.*Q\.Value"
_CT = r"C[tqpт]( value)?"

LAYOUTS: tuple[Layout, ...] = (
    # In long form
    Layout(
        "a Spectronaut report",
        has=(r"R\.(FileName|Label)", r"PG\.(ProteinGroups|ProteinAccessions|Genes)"),
        samples=(r"R\.FileName", r"R\.Label"),
        names=(r"PG\.ProteinGroups", r"PG\.ProteinAccessions", r"PG\.Genes"),
        measures=(r"PG\.Quantity", r"PG\.MS2Quantity", r"PG\.MS1Quantity"),
        annotations=r"R\..*|PG\.(Genes|Protein\w+|Organisms)",
        holds="intensities",
        are_proteins=True,
    ),
    Layout(
        "a DIA-NN report",
        has=(r"Run|File\.Name", r"Protein\.Group"),
        samples=("Run", r"File\.Name"),
        names=(r"Protein\.Group",),
        measures=(r"PG\.MaxLFQ", r"PG\.Normalised", r"PG\.Quantity"),
        annotations=r"Genes|Protein\.Names|First\.Protein\.Description",
        holds="intensities",
        are_proteins=True,
    ),
    Layout(
        "Olink's NPX values",
        has=("Sample ?ID", "Olink ?ID", "NPX"),
        samples=("Sample ?ID",),
        names=("Olink ?ID",),
        measures=("NPX",),
        holds="logs",
    ),
    Layout(
        "a qPCR export",
        has=("Sample( Name)?", "(Target|Detector|Gene|Assay)( Name)?", _CT),
        samples=("Sample Name", "Sample"),
        names=("(Target|Detector|Gene|Assay) Name", "Target|Detector|Gene|Assay", "Fluor|Reporter"),
        measures=(_CT,),
        annotations="Biological (Set|Group)( Name)?|Task|Content|Group|Condition|Treatment",
        holds="logs",
    ),
    # Proteins
    Layout(
        "FragPipe's TMT abundances",
        has=("Index", "ReferenceIntensity"),
        names=("Index",),
        values_after="ReferenceIntensity",
        holds="logs",
    ),
    Layout(
        "a FragPipe report",
        has=("Protein", "Protein Probability"),
        names=("Protein",),
        measures=("MaxLFQ Intensity", "MaxLFQ Razor Intensity", "Intensity", "Razor Intensity"),
        holds="intensities",
        are_proteins=True,
    ),
    Layout(
        "a Proteome Discoverer export",
        has=(r"Accession|Master Protein Accessions|Annotated Sequence", r"Abundances?\W.*F\d+.*"),
        names=("Accession", "Annotated Sequence", "Sequence"),
        measures=("Abundances Normalized", "Abundances?", "Abundances Scaled"),
        holds="intensities",
        are_proteins=True,
    ),
    Layout(
        "a Spectronaut pivot report",
        has=(r"PG\.(ProteinGroups|ProteinAccessions|Genes)", r".+\.PG\.\w*Quantity"),
        names=(r"PG\.ProteinGroups", r"PG\.ProteinAccessions", r"PG\.Genes"),
        measures=("PG Quantity", "PG MS2Quantity", "PG Log2Quantity"),
        holds="intensities",
        are_proteins=True,
    ),
    Layout(
        "a DIA-NN matrix",
        has=(r"Protein\.Group|Genes", r"First\.Protein\.Description|N\.Sequences|Protein\.Names"),
        names=(r"Precursor\.Id", r"Protein\.Group", "Genes"),
        annotations=_DIA_NN_COUNTS,
        holds="intensities",
        are_proteins=True,
    ),
    Layout(
        "a SomaScan ADAT file",
        has=("PlateId", "SampleId", "SampleType"),
        above_or_below="SeqId",
        names=("SampleId",),
        genes_in="columns",
        values_unheaded=True,
        holds="intensities",
    ),
    Layout(
        "Olink's NPX values",
        has=("Assay",),
        above_or_below="Olink ?ID",
        names=("Assay",),
        genes_in="columns",
        annotations="QC .*|Plate ?ID|.*(Inc|Det|Ext|Amp)\\w* Ctrl.*",
        holds="logs",
    ),
    # Metabolites
    Layout(
        "a Biocrates export",
        has=("Sample (Bar Code|Identification)", "Measurement Time"),
        names=("Sample Identification", "Sample Bar Code"),
        genes_in="columns",
        values_after="Measurement Time",
        holds="intensities",
    ),
    Layout(
        "an MS-DIAL alignment",
        has=("Alignment ID", r"Average Rt.*"),
        names=("Alignment ID",),
        values_after="MS/MS spectrum|EI spectrum",
        holds="intensities",
    ),
    Layout("an MZmine table", has=("row ID", "row m/z"), names=("row ID",), holds="intensities"),
    Layout(
        "a MetaboLights assignment file",
        has=("database_identifier", "metabolite_identification"),
        names=("metabolite_identification", "database_identifier", "mass_to_charge", "chemical_shift"),
        values_after="smallmolecule_abundance_std_error_sub",
        holds="intensities",
    ),
    # Genes and taxa
    Layout("a GEO DataSet", has=("ID_REF", "IDENTIFIER", r"GSM\d+"), names=("ID_REF",), values=r"GSM\d+"),
    Layout("a QIIME feature table", has=("#(OTU|Feature|ASV) ?ID",), names=("#.*",)),
    Layout(
        "a MetaPhlAn profile",
        has=("#?clade_name",),
        names=("#?clade_name",),
        annotations="(NCBI_|clade_)tax_?id",
        holds="intensities",
    ),
    Layout(
        "mothur's shared file",
        has=("label", "Group", "num(Otus|ASVs)"),
        names=("Group",),
        genes_in="columns",
        values_after="num(Otus|ASVs)",
        first_level_of="label",
        holds="counts",
    ),
)
# These are known by their sections or their first lines, and not by their headings.
GCT, GEO_SERIES = Layout("a GCT file"), Layout("a GEO series")
PERSEUS = Layout("a Perseus matrix", holds="intensities", are_proteins=True)
MWTAB = Layout("a Metabolomics Workbench file", names=(".*",), holds="intensities")


def find_layout(rows: Sequence[Sequence[str]]) -> tuple[Layout, int] | None:
    """The layout whose header is among the first rows of a file, and which row that is."""
    texts = ["\n".join(row[:_CELLS_SEARCHED]) for row in rows[:_ROWS_SEARCHED]]
    starts = "\n".join(next(filter(None, row), "") for row in rows[:_ROWS_SEARCHED])
    whole = "\n".join(texts)
    for layout in LAYOUTS:
        if _has(whole, layout.has) and (not layout.above_or_below or _has(starts, [layout.above_or_below])):
            # An ADAT file lists its headings once more, in a section above the table.
            found = [k for k, text in enumerate(texts) if _has(text, layout.has) and not text.startswith("!")]
            if found:
                return layout, found[0]
    return None


def _has(lines: str, patterns: Iterable[str]) -> bool:
    return all(re.search(f"^(?:{_loosely(pattern)})$", lines, re.I | re.M) for pattern in patterns)


def _loosely(pattern: str) -> str:
    """R and people turn blanks, points and underscores into each other."""
    return pattern if "[ " in pattern else re.sub(r"\\\.|[ _]", "[ ._]", pattern)


def matching(headings: Sequence[str], patterns: Iterable[str]) -> list[int]:
    """The indices of the headings that match, in the order of the patterns."""
    compiled = [re.compile(_loosely(pattern), re.I) for pattern in patterns if pattern]
    return [k for pattern in compiled for k, heading in enumerate(headings) if pattern.fullmatch(heading)]
