"""Every choice that goes into an analysis."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ggmdesk.estimators import Methods, default_methods
from ggmdesk.estimators.method import Method
from ggmdesk.estimators.methods.consensus import ConsensusMethod
from ggmdesk.evidence.edges import DEFAULT_FDR
from ggmdesk.network.layout import Layout
from ggmdesk.prepare import Preparation
from ggmdesk.problems import Refusal
from ggmdesk.settings import Settings
from ggmdesk.simulation.sampling import Simulation
from ggmdesk.tables import Reading

_HOW_SHOWN = (
    "fdr",
    "supported_only",
    "min_strength",
    "handles",
    "reference",
    "gene_sets",
    "layout",
    "colour_by",
    "size_by",
)


class Handle(Settings):
    """A penalty picked by hand from one network's stored path."""

    method: str
    group: str
    penalty: float = Field(gt=0)


class Recipe(Reading, Preparation):
    """What to read, how to prepare it and which methods to fit.

    Parameters
    ----------
    file : path
        The expression table.
    simulation : Simulation
        Simulated samples to use instead of a file. The results are then scored against their true network.
    pasted : str
        The text of a table, to use instead of a file.
    genes_in, sheet, decimal, roles
        As for `read_table`.
    samples, annotation : path, optional
        A sample sheet or CLS file, and a table about the genes.
    samples_sheet, annotation_sheet : str, optional
        Their sheets. Without a file of their own, they are sheets of ``file``.
    label_by : str, optional
        The gene annotation to take names from. With an annotation table it is by default the symbols; "" keeps the ids.
    repeats : {"keep", "highest", "mean", "sum"}, optional
        What becomes of genes with one name. By default "highest" if they are relabelled, and otherwise "keep".
    leave_out : sequence of str
        Samples not to use.
    transform : {"auto", "none", "log", "log-cpm", "normal-scores"}
    normalise : bool, optional
        Whether to take out each sample's overall level after a log, or from logged values.
    min_count : float
        For log-CPM, the count that a gene must reach in half of the samples.
    zero_is_missing : bool, optional
        By default only in protein reports.
    missing : {"impute", "drop"}
        Whether gaps are filled in, in genes with at most ``max_missing`` of them, or their genes left out.
    genes : sequence of str
        The genes to use, by name, symbol or id. ``gene_set`` is what to call that list.
    neighbors_of : str, optional
        Use this gene and those most correlated with it, ``top`` in all (by default 30).
    top : int, optional
        Use this many of the most variable genes; 0 for all. By default 100 if there are over 1,000.
    adjust : sequence of str
        Sample annotations to regress out, such as the batch.
    group : str, optional
        The sample annotation to group by. Each group is fitted, and all samples as ``pooled``.
    rename_groups : dict
        New names for groups. Those given one name are merged.
    keep_groups : sequence of str
        The only groups to use, by their new names.
    centre_within_groups : bool
        Whether the pooled fit first takes out each group's mean.
    methods : sequence
        Names such as ``"glasso"``, or settings such as ``{"name": "glasso", "penalty": 0.1}``.
        By default Glasso, CLIME, StepGraph and, with at most 400 genes, the Bayesian method.
    seed : int
        Seed of the folds, chains, subsamples and permutations.
    subsamples : int
        If not 0, each edge's ``stability`` is the share of this many half-samples in which it is found again.
    differences : bool, optional
        Whether to test if the groups' networks differ. By default they are, with at most 300 genes.
    compare : sequence of str
        The groups to test. By default all.
    paired_by : str, optional
        The sample annotation that names each sample's subject, if each subject is in every group.
    permutations : int, optional
        By default 999, or 199 with over 150 genes.
    fdr : float
        The false discovery rate at which an edge, or a difference, is said to hold.
    supported_only : bool
        Whether figures and edge tables leave out the edges that do not hold.
    min_strength : float
        They also leave out edges that are weaker than this.
    handles : sequence of {"method", "group", "penalty"}
        Networks to take from the nearest step of their stored path instead of where tuning put them.
    reference : path, optional
        A list of known edges, to score every network against.
    gene_sets : path, optional
        A GMT file, whose sets are looked for in the modules.
    layout : {"force", "circle", "modules"}
        By module, it goes by the first method's pooled network.
    colour_by, size_by : str, optional
        A column of `Results.genes`, such as "module" or "degree".
    """

    file: Path | None = None
    simulation: Simulation | None = None
    pasted: str | None = None
    methods: Methods = Field(default_factory=default_methods)
    seed: int = Field(0, ge=0)
    subsamples: int = Field(0, ge=0, le=10_000)
    differences: bool | None = None
    compare: tuple[str, ...] = ()
    permutations: int | None = Field(None, ge=9, le=1_000_000)
    fdr: float = Field(DEFAULT_FDR, gt=0, lt=1)
    supported_only: bool = False
    min_strength: float = Field(0, ge=0, le=1)
    handles: tuple[Handle, ...] = ()
    reference: Path | None = None
    gene_sets: Path | None = None
    layout: Layout = "force"
    colour_by: str | None = None
    size_by: str | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.file, self.simulation, self.pasted].count(None) != 2:
            raise Refusal("A recipe needs one of a file, a simulation or a pasted table.")
        if self.simulation and self.reference:
            raise Refusal("Simulated samples are scored against their own true network. Leave out the reference.")
        if self.group is None and (self.differences or self.compare):
            raise Refusal("Only groups can be compared. Choose a column to group by (--group).")
        return self

    def needs_same_work_as(self, other: "Recipe") -> bool:
        """Whether the two differ only in how the results are shown."""
        return self.shown_as(other) == other

    def shown_as(self, other: "Recipe") -> Self:
        return self.but(**{name: getattr(other, name) for name in _HOW_SHOWN})

    def method(self, name: str) -> Method:
        return next(method for method in self.methods if method.name == name)

    @property
    def consensus(self) -> ConsensusMethod | None:
        return next((method for method in self.methods if isinstance(method, ConsensusMethod)), None)

    @property
    def source_name(self) -> str:
        return self.file.name if self.file else str(self.simulation or "Pasted table")

    @property
    def inputs(self) -> dict[str, Path]:
        """The files that it reads, by field."""
        return {name: path for name, path in self if isinstance(path, Path)}

    def resolved(self) -> Self:
        return self.but(**{name: path.resolve() for name, path in self.inputs.items()})

    def to_json(self) -> str:
        return self.resolved().model_dump_json(indent=2) + "\n"

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a recipe saved as JSON. A relative path in it starts from the recipe's own folder."""
        recipe = cls.from_file(Path(path), "the recipe.json from an exported folder")
        return recipe.but(**{name: Path(path).parent / own for name, own in recipe.inputs.items()})
