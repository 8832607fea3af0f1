"""The edge table's columns of numbers: the evidence on each pair, and each method's strength."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ggmdesk.analysis import NetworkKey, Results
from ggmdesk.analysis.leaning import prior_columns
from ggmdesk.estimators.registry import METHODS
from ggmdesk.figures.glossary import about
from ggmdesk.gui.widgets.tables import interval_text, probability_text, strength_text
from ggmdesk.network.network import Network, pair_edge_index, pairs_in_any

N_NAME_COLUMNS = 2
_ABOUT_STRENGTH = f"{about('partial_correlation')} Blank where there is no edge. Sorts by size, whatever the sign."


class Column(NamedTuple):
    """Holds one column's values, (n_pairs,) or (n_pairs, 2) for an interval, with NaN for a blank cell."""

    header: str
    about: str
    values: np.ndarray  # a row for each pair
    text: Callable[..., str] = strength_text
    is_signed: bool = False
    lowest_first: bool = False
    widest: str = "+0.000"


class EdgeColumns(NamedTuple):
    """Holds the whole table before filtering. ``pairs`` are the (n_pairs,) `pair_numbers`, in rising order."""

    genes: tuple[str, ...] = ()
    name_ranks: np.ndarray = np.empty(0, int)
    pairs: np.ndarray = np.empty(0, int)
    edge_index: np.ndarray = np.empty((0, 2), int)  # in alphabetical order
    columns: Sequence[Column] = ()
    strengths: np.ndarray = np.empty((0, 0))  # pairs × methods, without the consensus

    def passing(self, query: str, min_methods: int) -> np.ndarray:
        """Return an (n_pairs,) mask of the pairs that enough methods join, and whose names hold every word."""
        is_kept = (np.abs(self.strengths) > 0).sum(axis=1) >= min(min_methods, self.strengths.shape[1])
        for word in query.casefold().split():
            is_kept &= np.logical_or(
                *np.array([word in gene.casefold() for gene in self.genes], bool)[self.edge_index.T]
            )
        return is_kept


class Arrangement(NamedTuple):
    """The table's filters and order."""

    query: str = ""
    min_methods: int = 0
    column: int = -1
    descending: bool = True

    def rows(self, content: EdgeColumns) -> np.ndarray:
        """Return the indices of the pairs that pass, in order. Without a sort column the strongest come first."""
        rows = np.flatnonzero(content.passing(self.query, self.min_methods))
        if not 0 <= self.column < N_NAME_COLUMNS + len(content.columns):
            return rows[np.argsort(-np.nansum(np.abs(content.strengths[rows]), axis=1))]
        if self.column < N_NAME_COLUMNS:
            key = content.name_ranks[content.edge_index[rows, self.column]]
        else:
            values = content.columns[self.column - N_NAME_COLUMNS].values[rows]
            key = np.abs(values if values.ndim == 1 else values[:, 0] + values[:, 1])
        # Blanks go last either way. NaN would too, but NumPy sorts far more slowly with it.
        return rows[np.argsort(np.nan_to_num(-key if self.descending else key, nan=np.inf))]


def _yes_text(flag: float) -> str:
    return "yes" if flag > 0 else ""


def _share_text(share: float) -> str:
    return "" if np.isnan(share) else f"{share:.2f}"


def edge_columns(results: Results, active: NetworkKey) -> EdgeColumns:
    """Build the table of every pair that is joined by some method in the active group, or in the truth."""
    networks = {key: results.shown(key) for key in results.networks if key.group == active.group}
    pairs, genes = pairs_in_any(filter(None, (*networks.values(), results.truth))), results.data.genes
    name_ranks = np.argsort(np.argsort([gene.casefold() for gene in genes], kind="stable"))
    edge_index = pair_edge_index(pairs, len(genes))
    edge_index = np.where(
        name_ranks[edge_index[:, :1]] < name_ranks[edge_index[:, 1:]], edge_index, edge_index[:, ::-1]
    )

    def on_all_pairs(network: Network, on_edges: np.ndarray) -> np.ndarray:
        values = np.full(len(pairs), np.nan)
        values[np.searchsorted(pairs, network.pairs)] = on_edges
        return values

    methods, plain = {}, np.full(len(pairs), np.nan)
    for key, network in networks.items():
        name, plain = METHODS[key.method].label, np.fmax(plain, on_all_pairs(network, network.correlations))
        if network.is_signed:
            methods[key] = Column(name, _ABOUT_STRENGTH, on_all_pairs(network, network.strengths), is_signed=True)
        else:
            methods[key] = Column(
                f"{name} MI", about("mutual_information"), on_all_pairs(network, network.weights), _share_text
            )
    first, last = [], []
    if results.truth and not results.recipe.simulation:
        is_known = on_all_pairs(results.truth, results.truth.strengths)
        first.append(Column("Known", "Whether the reference has this edge.", is_known, _yes_text, widest="yes"))
    elif results.truth:
        first.append(
            Column("Truth", _ABOUT_STRENGTH, on_all_pairs(results.truth, results.truth.strengths), is_signed=True)
        )
    if networks:
        evidence = results.evidence(active.group)
        known = evidence.on(edge_index)
        holds = np.where(evidence.holds(edge_index, results.view.fdr), 1, np.nan)
        first.append(Column("Holds", about("holds"), holds, _yes_text, widest="yes"))
        if active in networks and (marks := prior_columns(results, active)):
            needed = on_all_pairs(networks[active], marks["needs_prior"][results.is_shown(active)])
            last.append(Column("Needs prior", about("needs_prior"), needed, _yes_text, widest="yes"))
        if "probability_differs" in known:
            last.append(Column("Differs", about("probability_differs"), known["probability_differs"], _share_text))
        if "probability" in known:
            first.append(Column("Prob.", about("probability"), known["probability"], _share_text, widest="0.00"))
        # A q-value right beside a verdict that does not go by it would seem to contradict it.
        q_values = Column("q", about("q_value"), known["q_value"], probability_text, lowest_first=True, widest="<0.001")
        (last if evidence.is_bayesian else first).append(q_values)
        if (frequencies := results.frequencies(active)) is not None:
            meaning = f"The share of half-samples in which {METHODS[active.method].label} finds this edge again."
            on_shown = frequencies[results.is_shown(active)]
            first.append(Column("Stability", meaning, on_all_pairs(networks[active], on_shown), _share_text))
        if kind := evidence.interval_kind:
            meaning, bounds = (
                f"The {kind} 95% interval of the partial correlation.",
                (known["ci_low"], known["ci_high"]),
            )
            last.append(Column("Interval", meaning, np.column_stack(bounds), interval_text, widest="+0.00 to +0.00"))
    method_strengths = [methods[key].values for key in results.fitted_to_data if key in methods]
    columns = [*first, *methods.values(), *last, Column("Plain r", about("correlation"), plain)]
    return EdgeColumns(
        genes, name_ranks, pairs, edge_index, columns, np.column_stack([np.empty((len(pairs), 0)), *method_strengths])
    )
