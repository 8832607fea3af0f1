"""What a network says about each of its genes."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ggmdesk.analysis.view import View
from ggmdesk.estimators.standardised import StandardisedData
from ggmdesk.jobs import CancelToken
from ggmdesk.network import Network
from ggmdesk.network.structure import betweenness
from ggmdesk.prepare import Dataset, Prepared
from ggmdesk.problems import Refusal, listed
from ggmdesk.stats.ranks import CorrelationKind

MEASURES = ("degree", "strength", "betweenness", "variance_explained", "module")
LEVEL = "level_difference"
_measured: WeakKeyDictionary[Network, pd.DataFrame] = WeakKeyDictionary()


def is_measured(network: Network) -> bool:
    """Whether `measures` has this network's table ready."""
    return network in _measured


def measures(network: Network, dataset: Dataset, kind: CorrelationKind, cancel: CancelToken) -> pd.DataFrame:
    """A row for each gene. It is remembered for as long as the network is."""
    if network not in _measured:
        columns = (
            network.degrees,
            network.total_strengths,
            betweenness(len(network.genes), network.edge_index, cancel),
            _variance_explained(
                network, StandardisedData.of(dataset, "pearson" if kind == "pearson" else "normal-scores", cancel)
            ),
            pd.arrays.IntegerArray(network.modules, network.modules == 0),
        )
        _measured[network] = pd.DataFrame(
            dict(zip(MEASURES, columns, strict=True)), pd.Index(network.genes, name="gene")
        )
    return _measured[network]


def annotation_columns(data: Prepared) -> pd.DataFrame:
    """The genes' annotations, as numbers where they all are, and under names that no export has a use for.

    With groups, each gene's difference in level is one more.
    """
    taken, columns = (
        {*MEASURES, LEVEL, "id", "label", "name", "gene", "method", "group", "viz", "pid", "start", "end"},
        {},
    )
    for name, texts in data.gene_annotations.items():
        texts = texts.mask(texts == "")
        numbers = pd.to_numeric(texts, errors="coerce")
        is_measure = np.isfinite(numbers[texts.notna() & (texts != "NA")]).all() and numbers.notna().any()
        is_measure &= "id" not in name.casefold().replace("_", " ").split() and "entrez" not in name.casefold()
        columns[f"{name} (annotation)" if name.casefold() in taken else name] = numbers if is_measure else texts
    for name in ("description", "chromosome") if data.identified else ():
        if data.identified and name not in map(str.casefold, columns):
            columns[name] = data.identified.genes[name].replace("", None).set_axis(data.gene_annotations.index)
    if len(data.groups) > 1:
        columns[LEVEL] = data.levels_between(data.groups)[LEVEL]
    return pd.DataFrame(columns, data.gene_annotations.index)


def check_gene_columns(view: View, data: Prepared) -> None:
    """Refuse a view that colours or sizes genes by a column that these data lack."""
    for field, offered in _unknown_columns(view, data).items():
        raise Refusal(
            f"{field}: the genes have no such column as ‘{getattr(view, field)}’. Choose from {listed(offered, 20)}."
        )


def without_unknown_columns(view: View, data: Prepared) -> View:
    """The view without any colouring or sizing by a column that these data lack."""
    return view.but(**dict.fromkeys(_unknown_columns(view, data)))


def _unknown_columns(view: View, data: Prepared) -> dict[str, list[str]]:
    offers = {
        field: offer(data)
        for field, offer in (("colour_by", colour_columns), ("size_by", size_columns))
        if getattr(view, field) is not None
    }
    return {field: offered for field, offered in offers.items() if getattr(view, field) not in offered}


def colour_columns(data: Prepared) -> list[str]:
    """The columns that genes can be coloured by."""
    return [*MEASURES, *annotation_columns(data)]


def size_columns(data: Prepared) -> list[str]:
    """The columns that genes can be sized by."""
    return [*MEASURES[:-1], *annotation_columns(data).select_dtypes("number")]


def _variance_explained(network: Network, data: StandardisedData) -> np.ndarray:
    """Adjusted R² of each gene on its neighbours. It is undefined where they leave no degrees of freedom."""
    columns, explained = data.column_of_each_gene(), np.full(len(network.genes), np.nan)
    genes, neighbours = columns[np.concatenate([network.edge_index, network.edge_index[:, ::-1]])].T
    starts = np.bincount(genes, minlength=data.n_genes).cumsum()[:-1]
    n = data.n_effective
    for gene, near in enumerate(np.split(neighbours[np.argsort(genes)], starts)):
        if len(near) < n - 1:
            # The ridge is only there for neighbours that duplicate each other.
            S = data.correlations_at(*np.ix_(*[np.append(gene, near)] * 2))
            fitted = S[0, 1:] @ np.linalg.solve(S[1:, 1:] + 1e-10 * np.eye(len(near)), S[0, 1:])
            explained[data.columns[gene]] = 1 - (1 - fitted) * (n - 1) / (n - 1 - len(near))
    return explained.clip(0, 1)
