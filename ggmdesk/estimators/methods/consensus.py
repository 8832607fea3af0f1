"""The edges that several methods agree on."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ggmdesk.estimators.ensemble import Ensemble
from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.method import TuningResult
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.network import pair_edge_index
from ggmdesk.problems import Refusal


class ConsensusMethod(Ensemble):
    """A vote among the other methods. The penalty is the number of them that must find an edge."""

    label = "Consensus"
    full_name = "a consensus of all these methods, with their median strengths"
    penalty_name = "least number of agreeing methods"
    summary = "The edges that most of the other ticked methods find, with their median strength."
    penalty_label = "Methods agreeing"
    tunes = False
    is_log_scaled = False

    name: Literal["consensus"] = "consensus"
    least: int | None = Field(
        None, ge=1, title="Found by", description="How many methods must find an edge. Automatic: more than half."
    )

    def check_members(self, n_members: int) -> None:
        super().check_members(n_members)
        if (self.least or 0) > n_members:
            raise Refusal(f"The consensus asks for {self.least} methods to agree, but has {n_members}. Ask for fewer.")

    def combine(self, networks: Sequence[Network]) -> Fit:
        """A path from the edges that all the networks have to those that any has."""
        self.check_members(len(networks))
        pairs = np.concatenate([network.pairs for network in networks])
        strengths = [network.strengths if network.is_signed else np.nan * network.strengths for network in networks]
        columns = {"strength": np.concatenate(strengths), "plain": np.concatenate([n.correlations for n in networks])}
        by_pair = pd.DataFrame(columns).groupby(pairs)
        medians, votes = by_pair.median(), by_pair.size().to_numpy()
        genes, plain = networks[0].genes, medians.plain.to_numpy()
        edge_index = pair_edge_index(medians.index.to_numpy(), len(genes)).astype(np.int32)
        # Only the forest has no strengths, and in a forest an edge's plain correlation is the nearest thing.
        estimate = Estimate.of_strengths(edge_index, medians.strength.fillna(medians.plain).to_numpy(), len(genes))
        levels = list(map(float, range(len(networks), 0, -1)))
        path = [
            Network(genes, networks[0].n_varying, level, estimate.subset(votes >= level), plain[votes >= level])
            for level in levels
        ]
        chosen = levels.index(self.least or len(networks) // 2 + 1)
        return Fit(self, tuple(path), TuningResult(levels, chosen, "agreement", len(levels)))
