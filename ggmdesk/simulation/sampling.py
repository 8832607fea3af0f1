"""One simulated data set."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ggmdesk import defaults
from ggmdesk.jobs import single_threaded_blas
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, MIN_SAMPLES
from ggmdesk.problems import Refusal
from ggmdesk.settings import Settings
from ggmdesk.simulation.flaws import FLAWS, FlawName
from ggmdesk.simulation.models import OneModel, Strengths, Truth, generator, truth_of
from ggmdesk.tables import Table

Distribution = Literal["gaussian", "skewed", "heavy-tailed"]
MAX_CELLS = 100_000_000
_SKEW, _DEGREES_OF_FREEDOM = 0.75, 5


class SimulationSettings(Settings):
    """Holds the settings that a single simulation and a study have in common."""

    p: int = Field(defaults.N_GENES, ge=2, le=MAX_MATRIX_GENES)
    strengths: Strengths = "standard"
    distribution: Distribution = "gaussian"
    flaw: FlawName | None = None
    seed: int = Field(defaults.SEED, ge=0)

    def check_sample_size(self, n: int) -> None:
        """Refuse an ``n`` that is too small for a network, or too large to hold in memory with p genes."""
        if n < MIN_SAMPLES:
            raise Refusal(f"n: {n} samples are too few. A network needs at least {MIN_SAMPLES}.")
        if n * self.p > MAX_CELLS:
            raise Refusal(f"n: with {self.p} genes, at most {MAX_CELLS // self.p:,} samples can be simulated.")


class Simulation(SimulationSettings):
    """Samples from a known network.

    Parameters
    ----------
    model : str or GraphModel
        Such as ``"NN:5"``, ``"BG:10"``, ``"RN:0.05"``, ``"hub:5"``, ``"band:2"`` or ``"scale-free:1"``.
    p, n : int
        The numbers of genes and samples.
    strengths : {"standard", "equal", "varied"}
        Edge weights as the family defines them, all of one size, or spread over a factor of ten.
    distribution : {"gaussian", "skewed", "heavy-tailed"}
        Normal, log-normal, or multivariate t. All have the same true network.
    flaw : str, optional
        Something that goes wrong with real samples, such as "batches", "loading", "replicates" or "series".
    seed, replicate : int
        The seed fixes the network; each replicate is a fresh draw of samples from it.
    """

    model: OneModel
    n: int = defaults.N_SAMPLES
    replicate: int = Field(defaults.REPLICATE, ge=1)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        self.model.check(self.p)
        self.check_sample_size(self.n)
        return self

    def __str__(self) -> str:
        flaw = f", with {FLAWS[self.flaw].description}" if self.flaw else ""
        return f"Simulated: {self.model}{flaw}, draw {self.replicate}"

    def truth(self) -> Truth:
        """Return the true network, which does not depend on ``n``, ``replicate`` or ``distribution``."""
        with single_threaded_blas():
            return truth_of(self.model, self.p, self.strengths, self.seed)

    def values(self) -> np.ndarray:
        """Draw the (n, p) values. Replicates make 3n rows. The same settings always give the same ones."""
        rng = generator(self.seed, self.model, self.p, self.n, self.replicate)
        with single_threaded_blas():
            normal = rng.standard_normal((self.n, self.p)) @ self.truth().factor
        values = normal
        if self.distribution == "skewed":
            values = np.expm1(_SKEW * normal)
        if self.distribution == "heavy-tailed":
            values = normal / np.sqrt(rng.chisquare(_DEGREES_OF_FREEDOM, (self.n, 1)) / _DEGREES_OF_FREEDOM)
        return FLAWS[self.flaw].spoil(values / values.std(axis=0), rng) if self.flaw else values

    def table(self) -> Table:
        """Return the values as a table without annotations, whose samples are sample_1, sample_2 and so on."""
        matrix = self.values()
        samples = pd.Index([f"sample_{k + 1}" for k in range(len(matrix))], name="sample")
        values = pd.DataFrame(matrix, samples, list(self.truth().network.genes))
        return Table(values, pd.DataFrame(index=samples), pd.DataFrame(index=values.columns), "columns")
