"""A table as each producer would lay it out. A writer takes samples × genes and each sample's group, and gives rows."""


def matrix(values, corner=("gene",), before=lambda gene: [gene], heading="{}"):
    """Genes in rows."""
    return [[*corner, *map(heading.format, values.index)], *([*before(gene), *values[gene]] for gene in values)]


def long(values, header, cells):
    return [header, *(cells(sample, gene, values.loc[sample, gene]) for gene in values for sample in values.index)]


def with_measures(values, corner, before, wanted, others):
    header = [*corner, *(form.format(sample) for sample in values.index for form in (*others, wanted))]
    return [
        header,
        *([*before(gene), *(x for value in values[gene] for x in (*[3] * len(others), value))] for gene in values),
    ]


def perseus(values, groups):
    types = ["#!{Type}E", *"E" * (len(values) - 1), "N", "T"]
    grouping = ["#!{C:group}" + groups[0], *groups[1:], "", ""]
    return [[*values.index, "Peptides", "Gene names"], types, grouping, *([*values[gene], 4, gene] for gene in values)]


def adat(values, groups):
    headings = ["PlateId", "SampleId", "SampleType", "group", "NormScale_20"]
    blank = [""] * len(headings)
    return [
        *(["^HEADER"], ["!Version", "1.2"], ["^ROW_DATA"], ["!Name", *headings], ["^TABLE_BEGIN"]),
        [*blank, "SeqId", *values],
        [*blank, "Dilution", *[20] * values.shape[1]],
        [*headings, *[""] * (values.shape[1] + 1)],
        *(
            ["Set1", name, "Sample", group, 1.01, "", *values.loc[name]]
            for name, group in zip(values.index, groups, strict=True)
        ),
    ]


def olink_wide(values, groups):
    p = values.shape[1]
    return [
        *(["Project", "NPX Signature"], ["NPX data"], ["Panel", *["Inflammation"] * (p + 2)]),
        ["Assay", *values, "Plate ID", "QC Deviation from median"],
        ["OlinkID", *(f"OID{k:05}" for k in range(p)), "", ""],
        [],
        *([name, *values.loc[name], "plate 1", 0.02] for name in values.index),
        ["LOD", *[0.5] * p, "", ""],
    ]


def biocrates(values, groups):
    p = values.shape[1]
    return [
        ["Plate Bar Code", "Sample Bar Code", "group", "Sample Volume", "Measurement Time", *values],
        ["", "", "", "", "Class", *["Acylcarnitines"] * p],
        ["", "", "", "", "LOD (calc.) 1", *[0.5] * p],
        *(
            ["1030", name, group, 10, "2020.10.05 17:52", *values.loc[name]]
            for name, group in zip(values.index, groups, strict=True)
        ),
    ]


def ms_dial(values, groups):
    n = len(values)
    return [
        ["", "", "", "group", *groups, "NA", "NA"],
        ["", "", "", "Injection order", *range(1, n + 1), "NA", "NA"],
        ["", "", "", "Batch ID", *[1] * n, "Average", "Stdev"],
        ["Alignment ID", "Average Rt(min)", "S/N average", "MS/MS spectrum", *values.index, "A", "A"],
        *([gene, 5.9, 86.5, "104.5:6", *values[gene], 1.5, 2.5] for gene in values),
    ]


def mwtab(values, groups):
    return [
        ["#METABOLOMICS WORKBENCH STUDY_ID:ST1"],
        *(
            ["SUBJECT_SAMPLE_FACTORS", "-", name, f"group:{group} | dose:1", ""]
            for name, group in zip(values.index, groups, strict=True)
        ),
        ["MS_METABOLITE_DATA_START"],
        *matrix(values, ["Samples"]),
        *(
            ["MS_METABOLITE_DATA_END"],
            ["METABOLITES_START"],
            ["metabolite_name", "ri"],
            ["x", "y"],
            ["METABOLITES_END"],
        ),
    ]


def geo_series(values, groups):
    return [
        ["!Series_title", "A study"],
        ["!Sample_characteristics_ch1", *(f"group: {group}" for group in groups)],
        ["!series_matrix_table_begin"],
        *matrix(values, ["ID_REF"]),
        ["!series_matrix_table_end"],
    ]


def with_units(values, groups):
    rows = ([name, group, *values.loc[name]] for name, group in zip(values.index, groups, strict=True))
    return [["Sample", "group", *values], ["Units", "", *["µM"] * values.shape[1]], *rows]


def merged_headings(values, groups):
    n = len(values)
    return [
        ["", "", "Normalized abundance", *[""] * (n - 1), "Raw abundance", *[""] * (n - 1)],
        ["Accession", "Description", *values.index, *values.index],
        *([gene, "a protein", *values[gene], *[2.5] * n] for gene in values),
    ]


def tidy(values, groups):
    group_of = dict(zip(values.index, groups, strict=True))
    return long(values, ["sample", "group", "gene", "value"], lambda s, g, x: [s, group_of[s], g, x])


def qpcr(values, groups):
    rows = long(values, ["Well", "Sample Name", "Target Name", "CT", "Ct Mean"], lambda s, g, x: ["A1", s, g, x, 1.5])
    return [["* Block Type = 96-Well"], [], ["[Results]"], *rows, *rows[1:]]


# By producer: the writer, and the heading that each sample gets.
WRITERS = {
    "Perseus": (perseus, "{}"),
    "FragPipe, old": (
        lambda values, _: with_measures(
            values,
            ["Protein Group", "Protein", "Protein Probability"],
            lambda gene: [1, gene, 0.99],
            "{} Razor Intensity",
            ["{} Total Spectral Count", "{} Total Intensity", "{} Unique Intensity"],
        ),
        "{} Razor Intensity",
    ),
    "FragPipe": (
        lambda values, _: with_measures(
            values,
            ["Protein", "Protein Probability"],
            lambda gene: [gene, 0.99],
            "{} MaxLFQ Intensity",
            ["{} Spectral Count", "{} Intensity"],
        ),
        "{} MaxLFQ Intensity",
    ),
    "FragPipe, TMT": (
        lambda values, _: matrix(values, ["Index", "NumberPSM", "ReferenceIntensity"], lambda gene: [gene, 3, 20.5]),
        "{}",
    ),
    "Proteome Discoverer": (
        lambda values, _: with_measures(
            values,
            ["Unique Sequence ID", "Accession", "MW [kDa]"],
            lambda gene: [6611310638582806557, gene, 24.9],
            "Abundances (Normalized): F1: {}",
            ["Abundance: F1: {}", "Abundances Count: F1: {}", "Abundances (Scaled): F1: {}"],
        ),
        "Abundances (Normalized): F1: {}",
    ),
    "Spectronaut, pivot": (
        lambda values, _: with_measures(
            values, ["PG.ProteinGroups"], lambda gene: [gene], "{}.raw.PG.Quantity", ["{}.raw.PG.IBAQ"]
        ),
        "{}.raw.PG.Quantity",
    ),
    "Spectronaut, long": (
        lambda values, _: long(
            values, ["R.FileName", "PG.ProteinGroups", "FG.Quantity", "PG.Quantity"], lambda s, g, x: [s, g, 2.5, x]
        ),
        "{}",
    ),
    "DIA-NN, matrix": (
        lambda values, _: matrix(
            values, ["Protein.Group", "Protein.Names", "N.Sequences"], lambda gene: [gene, "x", 3]
        ),
        "{}",
    ),
    "DIA-NN, long": (
        lambda values, _: long(
            values, ["Run", "Protein.Group", "PG.Quantity", "PG.MaxLFQ"], lambda s, g, x: [s, g, 2.5, x]
        ),
        "{}",
    ),
    "SomaScan": (adat, "{}"),
    "Olink, wide": (olink_wide, "{}"),
    "Olink, long": (
        lambda values, _: long(values, ["SampleID", "OlinkID", "LOD", "NPX"], lambda s, g, x: [s, g, 2.5, x]),
        "{}",
    ),
    "Biocrates": (biocrates, "{}"),
    "MS-DIAL": (ms_dial, "{}"),
    "mwTab": (mwtab, "{}"),
    "MetaboLights": (
        lambda values, _: matrix(
            values,
            ["database_identifier", "metabolite_identification", "taxid", "smallmolecule_abundance_std_error_sub"],
            lambda gene: ["", gene, 9606, ""],
        ),
        "{}",
    ),
    "GEO": (geo_series, "{}"),
    "QIIME": (lambda values, _: [["# Constructed from biom file"], *matrix(values, ["#OTU ID"])], "{}"),
    "MetaPhlAn": (
        lambda values, _: [["#mpa_v30"], *matrix(values, ["clade_name", "NCBI_tax_id"], lambda gene: [gene, 2])],
        "{}",
    ),
    "units under the header": (with_units, "{}"),
    "merged headings": (merged_headings, "{}"),
    "tidy": (tidy, "{}"),
    "qPCR": (qpcr, "{}"),
}
WITH_GROUPS = {perseus, adat, biocrates, ms_dial, mwtab, geo_series, with_units, tidy}
