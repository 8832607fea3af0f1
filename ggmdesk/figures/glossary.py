"""Each statistic in plain words, for tooltips, the workbook and the report."""

from ggmdesk.settings import Option

TERMS = {
    "Weight": Option(
        "Weight", "The size of the partial correlation, without its sign; for a forest, the mutual information."
    ),
    "partial_correlation": Option(
        "Partial correlation", "How two genes move together once the rest are accounted for, from −1 to 1."
    ),
    "correlation": Option("Correlation", "Plain correlation, which also counts what passes through other genes."),
    "ci_low": Option(
        "Interval from",
        "The lower end of the 95% interval for the pair's partial correlation given all other genes. It is the same "
        "for every method, so a method's own estimate can lie outside it.",
    ),
    "ci_high": Option("Interval to", "The upper end of that interval."),
    "q_value": Option(
        "q", "The q-value: among all that look at least this convincing, the share expected to be false."
    ),
    "p_value": Option("p", "The chance of a result at least this striking if there were nothing to find."),
    "probability": Option("Probability", "The Bayesian probability that two genes depend on each other directly."),
    "holds": Option(
        "Holds",
        "The verdict on a pair, the same for every method. Among all that hold, at most the false discovery rate is "
        "expected to be false. It goes by the Bayesian probabilities if that method has run, and otherwise by q.",
    ),
    "probability_differs": Option("Differs", "The Bayesian probability that only some of the groups have this edge."),
    "stability_beyond_chance": Option(
        "Beyond chance", "Stability from 0, for a random network with as many edges, up to 1 for an edge always found."
    ),
    "in_prior": Option("In prior", "Whether the list of known pairs has this one."),
    "needs_prior": Option("Needs prior", "Whether it is drawn, or holds, only because the list of known pairs has it."),
    "level_difference": Option(
        "Level difference",
        "The second group's mean less the first's, or the range of several. For logs, the log fold change.",
    ),
    "level_p_value": Option("p of level", "From an F test of the groups' means. It says nothing about edges."),
    "level_q_value": Option("q of level", "The q-value of that test, among the analysed genes."),
    "expected_degree": Option("Neighbours", "The mean number over all the networks that the samples allow."),
    "degree_low": Option("From", "The lower end of the 90% interval for the number of neighbours."),
    "degree_high": Option("To", "The upper end of that interval."),
    "rank_low": Option("Rank from", "The best end of the 90% interval for the gene's rank by its neighbours."),
    "rank_high": Option("Rank to", "The worst end of that interval."),
    "top_ten": Option("Top ten", "The probability that the gene is among the ten with the most neighbours."),
    "is_hub": Option("Stands out", "Whether it surely has at least three neighbours, and half as many again as usual."),
    "module_certainty": Option("Certainty", "The probability that a gene's edges lead mostly to its own module."),
    "replicates": Option(
        "Replicates", "Whether the other samples show the edge with the same sign, as 5% of false edges would."
    ),
    "validation_strength": Option(
        "There", "The partial correlation in the other samples, given the pair's neighbours."
    ),
    "validation_p_value": Option("p there", "From a one-sided test of that partial correlation."),
    "coherence": Option(
        "Coherence", "The mean correlation of a module's genes in the other samples, in the same direction."
    ),
    "by_chance": Option("By chance", "The same for random sets of as many genes."),
    "ci_kind": Option("Interval", "Whether the interval is exact or Bayesian."),
    "hub": Option("Around", "The module's most strongly joined member."),
    "go_id": Option("GO id", "The set's id in the Gene Ontology."),
    "similar_sets": Option(
        "Similar", "The further sets that have much the same genes of this module, and are not listed."
    ),
    "stability": Option("Stability", "The share of half-samples in which the method finds the edge again."),
    "mutual_information": Option(
        "Mutual information", "How much one gene tells about the other, in nats. It has no sign."
    ),
    "density": Option("Density", "The share of gene pairs that are joined."),
    "penalty": Option("Penalty", "The penalty, threshold or cut-off at which the network was taken."),
    "edges_supported": Option("Edges that hold", "The edges that hold at the false discovery rate."),
    "expected_false": Option("Expected false", "How many of the edges the Bayesian method expects to be false."),
    "degree": Option("Degree", "The number of genes that a gene is joined to. Those with the most are hubs."),
    "strength": Option("Strength", "The sum of a gene's partial correlations, without their signs."),
    "betweenness": Option(
        "Betweenness", "The share of shortest paths between other genes that pass through a gene. Bridges score high."
    ),
    "variance_explained": Option(
        "Explained",
        "The share of a gene's variance that its neighbours explain (adjusted R²). It is optimistic, since the same "
        "samples chose the neighbours.",
    ),
    "module": Option(
        "Module",
        "A set of genes more joined to each other than to the rest. Module 1 is the largest. Each network numbers its "
        "own, and the findings and the figure use those of all the samples.",
    ),
    "overlap": Option("Shared", "The genes that are in both the module and the set."),
    "module_size": Option(
        "Module size", "The module's genes that could be in a set. Unannotated ones are not counted."
    ),
    "set_size": Option("Set size", "The set's genes that are among those analysed."),
    "fold_enrichment": Option("Fold", "The shared genes, as a multiple of the number expected by chance."),
    "tp": Option("Found", "Edges that the truth or reference has too."),
    "fp": Option("Extra", "Edges that the truth or reference does not have."),
    "fn": Option("Missed", "Edges of the truth or reference that were not drawn."),
    "sensitivity": Option("Sensitivity", "The share of the truth's or reference's edges that are found."),
    "specificity": Option("Specificity", "The share of its unjoined pairs that are left unjoined."),
    "false_share": Option("Share extra", "The share of drawn edges that the truth or reference does not have."),
    "mcc": Option("MCC", "Matthews' correlation with the truth or reference: 1 for a perfect match, 0 for a guess."),
}
_HEADINGS = {
    "Source": "Gene",
    "Target": "Gene",
    "n_samples": "Samples",
    "n_genes": "Size",
    "gene_set": "Gene set",
}


def title_of(column: str) -> str:
    """Return a statistic's short label, or the column's name if the glossary lacks it."""
    return TERMS[column].label if column in TERMS else column


def about(column: str) -> str:
    """Return a statistic's explanation, or an empty string if the glossary lacks it."""
    return TERMS[column].explanation if column in TERMS else ""


def heading(column: str) -> str:
    """Return a readable heading for any column of a results table, also one that is no statistic."""
    if (group := column.removeprefix("partial_correlation_")) != column:
        return f"In {group}"
    return title_of(column) if column in TERMS else _HEADINGS.get(column, column[:1].upper() + column[1:])


def cell_text(value: object) -> str:
    """Format a value for reading: floats are rounded, tiny positive ones are “<0.001”, and None is empty."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and 0 < value < 0.001:
        return "<0.001"
    if isinstance(value, float):
        return (
            f"{value:.{3 if abs(value) <= 1 else 1}f}" if abs(value) >= 0.001 or not value else f"{value:.1e}"
        ).replace("-", "−")
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
