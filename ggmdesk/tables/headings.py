"""What names and headings usually mean."""

import re
from functools import partial

_pattern = partial(re.compile, flags=re.I)

# Headings over numbers that are names or positions.
NUMBER_AS_NAME = _pattern(
    r"entrez.*|ncbi.*|(.*[ _.]|gene|sample|probe(set)?|patient|subject)ids?|id|idx|index|no\.|#|"
    r"(.*[ _.]|effective|gene)?(length|len)|(gene[ _.]?)?(start|end|stop)([ _.]?(pos\w*|\(bp\)))?|"
    r"chr(om(osome)?)?|strand"
)
ROW_NAME = _pattern(r"|id_ref|name|sample|patient|subject|gene|probe([ _.]?set)?|(sample|gene|probe)[ _.]?name")

ABOUT_GENES = _pattern(
    r"gene|probe|symbol|ensembl|entrez|transcript|protein|feature|metabolite|compound|lipid|mirna|id_ref|assay"
)
ABOUT_SAMPLES = _pattern(r"sample|patient|subject|donor|individual|mouse|animal|barcode|cell|array")
GENE_NAME = _pattern(
    r"ENS[A-Z]*[GTP]\d+|FBgn\d+|WBGene\d+|ILMN_\d+|N[MR]_\d+|AT\dG\d+|cg\d{8}|.*_at$|(gene|probe)\W?_?\d+|"
    r"[kdpcofgs]__\w|(z?otu|asv)\W?_?\d+|HMDB\d+|[0-9a-f]{32}$|(sp|tr)\|\w+\||hsa-(miR|let)"
)
SAMPLE_NAME = _pattern(
    r"GSM\d+|[SED]RR\d+|TCGA-|GTEX-|.*\.(bam|cel|raw|rcc|mzx?ml)\b|S_?\d+$|sample|patient|subject|donor|control|ctrl|"
    r"treated|.*(?<![a-z])rep(licate)?\W?_?\d"
)
SYMBOL = _pattern(
    r"(gene|hgnc|hugo|mgi|pr_gene)?[ _.]?symbols?|(external[ _.])?gene[ _.]?(short_)?(names?|assignment)|genes|"
    r"label|identifier"
)

# Rows or columns that sum up the others, and the reads that HTSeq and STAR could not assign.
SUMMARY = _pattern(
    r"(grand )?totals?|sum|mean|average|median|st\.?d? ?dev|sem|variance|[LU]?LO[DQ]|missing data freq\.?|__\w+|"
    r"no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|N_(unmapped|multimapping|noFeature|ambiguous)"
)
# Numbers that describe a sample, though they stand among the genes, and the reverse.
SAMPLE_PROPERTY = _pattern(
    r"(age|sex|gender|weight|height|bmi|batch|plate|lane|time(point)?|day|week|dose|rin|stage|grade|status|group|class|"
    r"label|replicate|(batch|plate|sample|patient|subject)[ _.]?id|survival|purity|response|outcome|"
    r"condition|treatment|(run|injection)?[ _.]?order)([ _.(].*)?|"
    r".*[ _.](survival|months|days|years|size|index|score|stage|grade|status)([ _.].*)?"
)
GENE_PROPERTY = _pattern(
    r".*(?<![a-z])p\W?_?val(ue)?s?|p\W?adj|q\W?_?val(ue)?|fdr|log2?\W?_?f(old)?\W?c(hange)?|fold\W?_?change|lfcse|"
    r"stat|basemean|aveexpr|logcpm|gc([ _.]?content)?|npeaks|mass|sd|"
    r"(row )?(m/?z|rt|retention.time)(med|min|max| ?[\[(].*)?|"
    r".*fragments?\b.*|%.*|(.*[ _.])?(cv|rsd)( ?\(?%\)?)?|(avg|min|max|mean|average|median)[ _.][a-z].*"
)
TEST_STATISTIC = _pattern(r"[tbfz]|lr|score")  # only beside other statistics, since a sample may be called B
ONE_SAMPLE = _pattern(r"est_counts|NumReads|expected_count|unstranded")
# Rows under the names of genes, as others under the names of samples give their groups.
ABOUT_COLUMNS_OF_GENES = _pattern(
    r"units?|(super|sub)?[ _.]?pathway|(lipid|compound|metabolite|chemical|sub)[ _.]?class|[lu]?lo[dq]\b.*|hmdb.*|"
    r"kegg.*|pubchem.*|cas|uniprot.*|formula|m/?z|rt|retention time|mass|(gene[ _.]?)?symbol|entrez.*|chr(omosome)?"
)
UNIT = _pattern(r"[\[(]?([mµμunpf]?(M|mol|g|U|IU)(/\w+)?|%|a\.?u\.?|ppm|counts|cps|NPX|RFU|Ct|years?|kg|cm)[\])]?")
OF_A_PEAK = _pattern(r"(row |average )?m/?z(med)?")
OF_PEAKS = _pattern(r"metabolite|compound|lipid|\bm/?z\b|mzmed|retention|peak|hmdb|adduct")

# Several measures of each sample stand side by side, as in "LFQ intensity A" and "A_TPM". The best comes first.
PROTEIN_MEASURES = (
    "(max)?lfq intensity",
    "reporter intensity corrected",
    "abundances? normali[sz]ed|normali[sz]ed (abundance|intensity|area)",
    "(pg )?quantity",
    "abundances?",
    "intensity",
    "ibaq",
    "(peak )?area",
    "(peak )?height",
)
GENE_MEASURES = ("(read |raw |expected |est )?counts?|numreads|reads", "tpm", "[fr]pkm", "cpm", "(avg )?signal")
_MEASURE_WORDS = (
    r"intensit(y|ies)|abundances?|(ms\d|log2)?quantity|ibaq|area|height|counts?|(num)?reads|[tc]pm|[fr]pkm|signal|"
    r"peptides|psms|pval(ue)?|conc(entration)?"
)
MEASURE_WORD = _pattern(rf"(?<![a-z])({_MEASURE_WORDS})(?![a-z])")
MEASURE_QUALIFIER = _pattern(
    rf"{_MEASURE_WORDS}|(max)?lfq|reporter|corrected|normali[sz]ed|norm|raw|scaled|grouped|ratio|cv|total|unique|razor|"
    r"spectral|ms|peak|log2|avg|read|expected|est|pg|detection"
)
DECOY = _pattern(r"reverse|(potential[ ._])?contaminant|only[ ._]identified[ ._]by[ ._]site|(is[ ._])?decoy")
CONTROL_PROBE = _pattern(r"AFFX|ERCC[-_.]\d{5}|\([-+]\)|DarkCorner|GE_BrightCorner|NegativeControl|(NEG|POS)_[A-H]\b")

_MONTH = r"(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]?"
DATE = _pattern(
    rf"\d\d?[-./ ] ?{_MONTH}\.?([-./ ]\d{{2,4}})?|{_MONTH}[-./ ]\d\d|\d{{1,4}}([-./])\d\d?[-./]\d{{1,4}}( [\d:]+)?"
)
