"""A study: models × sample sizes × methods × replicates."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ggmdesk import defaults
from ggmdesk.estimators.ensemble import Ensemble, check_ensembles
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.penalised import PenalisedMethod
from ggmdesk.estimators.registry import Methods, affordable, default_methods
from ggmdesk.jobs import free_bytes, n_workers
from ggmdesk.problems import Refusal, shortage
from ggmdesk.simulation.models import GraphModel, Models
from ggmdesk.simulation.sampling import Simulation, SimulationSettings

MAX_FITS = 1_000_000

PRESETS: dict[str, dict[str, Any]] = {
    "quick": {
        "p": 50,
        "models": ["NN:2,5,10,20", "BG:25,10,5,2", "RN:0.02,0.05,0.1,0.3"],
        "n": [50, 100, 200],
        "replicates": 4,
    },
    "paper": {
        "p": 100,
        "models": [
            "NN:2,5,7,10,20,30,40,50,60,80",
            "BG:100,50,25,20,10,5,4,2,1",
            "RN:0.01,0.05,0.1,0.2,0.3,0.4,0.5,0.6,0.7",
        ],
        "n": [30, 50, 100, 200, 500],
        "replicates": 50,
        "methods": [{"name": "glasso", "n_penalties": 10}, "clime", "stepgraph"],
    },
}


class Trial(NamedTuple):
    """One method on one draw of samples."""

    method: str
    family: str
    parameter: float
    n: int
    replicate: int


class Design(SimulationSettings):
    """What a study runs. `ggmdesk.Study` describes each field."""

    label: ClassVar[str] = "The study"

    models: Models
    n: tuple[int, ...] = (50, 100, 200)
    methods: Methods = Field(default_factory=default_methods)
    replicates: int = Field(10, ge=1)
    supported_only: bool = False
    structure: Literal["auto", "none"] = defaults.STRUCTURE

    @field_validator("methods")
    @classmethod
    def _settle_defaults(cls, methods: tuple[Method, ...], known: ValidationInfo) -> tuple[Method, ...]:
        kept = affordable(methods, known.data.get("p", 0))
        return tuple(method.but(only_if_quick=False) for method in kept)

    @field_validator("n", mode="before")
    @classmethod
    def _split(cls, given: Any) -> Any:
        return (
            given.replace(",", " ").split() if isinstance(given, str) else [given] if isinstance(given, int) else given
        )

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for field, names in (("model", [str(model) for model in self.models]), ("n", list(map(str, self.n)))):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise Refusal(f"{field}: {repeated[0]} is listed twice. List each once.")
        for field, values in (("model", self.models), ("n", self.n), ("method", self.methods)):
            if not values:
                raise Refusal(f"{field}: a study needs at least one.")
        for model in self.models:
            model.check(self.p)
        check_ensembles(self.methods)
        for method in self.methods:
            method.check_genes(self.p)
            method.check_size(min(self.n), self.p)
        for n in self.n:
            self.check_sample_size(n)
        if self.n_fits > MAX_FITS:
            raise Refusal(f"replicates: this makes {self.n_fits:,} fits, and the limit is {MAX_FITS:,}. Use fewer.")
        return self

    def affordable_workers(self, n_jobs: int | None = None) -> int:
        """Each worker holds a true network and a fit of its own."""
        each, free = 2 * max(method.working_bytes for method in self.methods) * self.p**2, free_bytes()
        if each > free:
            raise Refusal(f"{shortage(self.p, each, free)} Simulate fewer genes.")
        return min(n_workers(n_jobs), free // each)

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Self:
        """``"quick"``, or ``"paper"`` for the study of Maldonado and Ruiz (2022)."""
        if name not in PRESETS:
            raise Refusal(f"There is no preset called ‘{name}’. Choose from {', '.join(PRESETS)}.")
        return cls(**PRESETS[name] | changes)

    @property
    def n_fits(self) -> int:
        """How many networks the whole study fits."""
        return len(self.models) * len(self.n) * len(self.methods) * self.replicates

    def trials(self) -> Iterator[Trial]:
        """Replicate by replicate, so that every cell fills in early."""
        for replicate in range(1, self.replicates + 1):
            for model in self.models:
                for n in self.n:
                    for method in self.methods:
                        yield Trial(method.name, model.family, model.parameter, n, replicate)

    def simulation(self, model: GraphModel, n: int, replicate: int = 1) -> Simulation:
        """One of the study's data sets."""
        shared = {field: getattr(self, field) for field in SimulationSettings.model_fields}
        return Simulation(model=model, n=n, replicate=replicate, **shared)

    def model_of(self, family: str, parameter: float) -> GraphModel:
        """The model that a trial names."""
        return next(model for model in self.models if (model.family, model.parameter) == (family, parameter))

    @property
    def structure_as_run(self) -> Literal["auto", "none"]:
        """Only flawed samples are corrected. Others go to the methods as they were drawn."""
        return self.structure if self.flaw else "none"

    def methods_as_run(self) -> dict[str, Method]:
        """Replicates average out the split into folds, so one shuffle is enough unless more are asked for."""
        return {m.name: m.but(shuffles=m.shuffles or 1) if isinstance(m, PenalisedMethod) else m for m in self.methods}

    def differences_from(self, other: Design) -> list[str]:
        """What keeps the two from sharing results. Other replicates and further methods do not."""
        fields = [field for field in SimulationSettings.model_fields if getattr(self, field) != getattr(other, field)]
        fields += [field for field in ("models", "n") if set(getattr(self, field)) != set(getattr(other, field))]
        if self.supported_only != other.supported_only:
            fields.append("supported_only")
        if self.structure_as_run != other.structure_as_run:
            fields.append("structure")
        theirs = other.methods_as_run()
        # An ensemble changes with the methods that it is made from.
        joined = self.methods_as_run() | theirs
        for methods in (self.methods_as_run(), theirs):
            if methods.keys() != joined.keys():
                fields += [f"methods in the {name}" for name, method in methods.items() if isinstance(method, Ensemble)]
        return fields + [
            f"settings of {name}"
            for name, method in self.methods_as_run().items()
            if theirs.get(name, method) != method
        ]

    def joined_with(self, other: Design) -> Self:
        """With the other's further methods and replicates."""
        names = {method.name for method in self.methods}
        methods = [*self.methods, *(method for method in other.methods if method.name not in names)]
        return self.but(methods=methods, replicates=max(self.replicates, other.replicates))
