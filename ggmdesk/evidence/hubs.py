"""How sure each gene's place in the network is, from the Bayesian method's draws."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from ggmdesk.estimators.posterior import Posterior
from ggmdesk.stats.ranks import ranks_of

N_TOP = 10
_LEAST_HUB, _TIMES_USUAL = 3, 1.5
_N_DRAWS, _LEAST_PROBABILITY = 100, 0.02
_known = WeakKeyDictionary[Posterior, pd.DataFrame]()


def centralities_of(posterior: Posterior) -> pd.DataFrame:
    """Its `centralities`, which are worked out once."""
    if posterior not in _known:
        assert posterior.gene_draws is not None
        _known[posterior] = centralities(posterior.gene_draws)
    return _known[posterior]


def centralities(gene_draws: np.ndarray) -> pd.DataFrame:
    """From (n_draws, 2, n_genes) degrees and strengths, each gene's expected values with 90% intervals.

    A gene's rank goes by degree, and then by strength. It stands out if even the low end of its degree is well above
    the usual one.
    """
    degrees, strengths = gene_draws.astype(float).transpose(1, 0, 2)
    ranks = ranks_of(-(degrees + strengths / (1 + strengths.max())).T, "max").T
    columns: dict[str, np.ndarray] = {}
    for name, draws in (("degree", degrees), ("strength", strengths), ("rank", ranks)):
        columns[f"expected_{name}"] = draws.mean(axis=0)
        for end, share, method in (("low", 0.05, "lower"), ("high", 0.95, "higher")):
            bound = np.quantile(draws, share, axis=0, method=method)  # type: ignore[call-overload]
            columns[f"{name}_{end}"] = bound if name == "strength" else bound.astype(int)
    columns["top_ten"] = (ranks <= N_TOP).mean(axis=0)
    columns["is_hub"] = columns["degree_low"] >= max(_LEAST_HUB, _TIMES_USUAL * degrees.mean())
    return pd.DataFrame(columns)


def module_certainties(posterior: Posterior, modules: np.ndarray) -> np.ndarray:
    """The share of plausible networks in which a gene's edges lead mostly to its own module. NaN if it has none."""
    likely = np.flatnonzero(posterior.probabilities.values > _LEAST_PROBABILITY)
    edge_index = posterior.probabilities.genes_of(likely)
    chances, weights = posterior.probabilities.values[likely], np.abs(posterior.strengths.values[likely])
    rng, n_times = np.random.default_rng(0), np.zeros(len(modules))
    for _ in range(_N_DRAWS):
        is_drawn = rng.random(len(likely)) < chances
        own, other = np.concatenate([edge_index[is_drawn], edge_index[is_drawn, ::-1]]).T
        pulls = np.tile(weights[is_drawn], 2) * (modules[other] > 0)
        totals = sparse.csr_array((pulls, (own, modules[other])), (len(modules), modules.max() + 1))
        to_own = totals[np.arange(len(modules)), modules]
        n_times += (to_own > 0) & (to_own >= totals.max(axis=1).toarray().ravel())
    return np.where(modules > 0, n_times / _N_DRAWS, np.nan)
