"""The recipe as users write it, in Python or as `recipe.json`."""

import json
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import model_validator

from ggmdesk.analysis import recipe as computed
from ggmdesk.analysis.paths import as_shared, located
from ggmdesk.analysis.view import View, ViewSettings
from ggmdesk.prepare.settings import BEFORE_CORRECTIONS
from ggmdesk.problems import Refusal

_ALWAYS_WRITTEN = {"samples_sheet", "annotation_sheet", "zero_is_missing", "max_missing", "neighbors_of"}


class Recipe(ViewSettings, computed.Recipe):
    """What to read, how to prepare it, which methods to fit, and how to show the networks.

    Parameters
    ----------
    file : path
        The expression table, or a folder or archive with a file for each sample.
    simulation : Simulation
        Simulated samples to use instead of a file. The results are then scored against their true network.
    pasted : str
        The text of a table, to use instead of a file.
    genes_in, sheet, decimal, roles, separator, header_line, measure
        As for `read_table`.
    samples, annotation : path, optional
        A sample sheet or CLS file, and a table about the genes.
    samples_sheet, annotation_sheet : str, optional
        Their sheets. Without a file of their own, they are sheets of ``file``.
    samples_key : str, optional
        The sample sheet's column of names. By default the one that matches most samples.
    derive : dict
        New sample annotations from parts of names, such as ``{"patient": "Individual:1..-2", "tissue": "-1"}``.
    edits : dict
        For any sample annotation, old or new, the text to give some samples: ``{"group": {"S07": "control"}}``.
    label_by : str, optional
        The gene annotation to take names from. With an annotation table it is by default the symbols; "" keeps the ids.
    current_symbols : bool
        Whether human and mouse ids and old symbols become current symbols, unless ``label_by`` is given.
    variables : {"gene", "protein", "metabolite", "probe", "feature"}, optional
        What sentences call the variables. By default their names, their annotations and the file's name decide.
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
        The genes to use, by name, symbol or id. ``gene_set`` is what to call that list, and ``genes_file`` where it
        came from, so that no export replaces that file. A ``gene_set`` alone is the name or id of a Gene Ontology set.
    exclude : sequence of str
        Genes, or Gene Ontology sets, not to use.
    neighbors_of : str, optional
        Use this gene and those around it, ``top`` in all (by default 30).
    around_by : {"links", "correlation"}
        Whether those are the nearest in a network of every gene, or the most correlated, which flatters their edges.
    top : int, optional
        Use this many of the most variable genes; 0 for all. By default 100 if there are over 1,000.
    top_by : {"variability", "difference"}
        Whether those are the most variable genes, or the ones whose levels differ most clearly between the groups.
    adjust : sequence of str
        Sample annotations to regress out, such as the batch.
    adjust_as : dict
        For any of those that hold numbers, whether they are a "trend" or "labels". By default the values decide.
    structure : {"auto", "none"}
        Whether the samples are checked and corrected: for controls, failures, replicates, batches and hidden factors.
    uncorrected : sequence of str
        Corrections to leave out, such as "replicates", or "factors:2" for the second hidden factor.
    subject : str, optional
        The sample annotation that says which samples are one individual's. ``paired_by`` implies it.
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
        By default the Bayesian method and, with at most 5,000 genes, Glasso, CLIME and StepGraph.
    seed : int
        Seed of the folds, chains, subsamples and permutations.
    subsamples : int
        If not 0, each edge's ``stability`` is the share of this many half-samples in which it is found again.
    resampled : sequence of (method, group)
        The only networks to do that for. By default all.
    differences : bool, optional
        Whether to test if the groups' networks differ. By default they are, with at most 300 genes.
    compare : sequence of str
        The groups to test. By default all.
    paired_by : str, optional
        The sample annotation that names each sample's subject, if each subject is in every group.
    permutations : int, optional
        By default 999, or 199 with over 150 genes.
    prior : path, optional
        Known pairs, with or without scores, that the fits may lean on.
    validate : path, optional
        A second cohort, in which the edges and modules are looked for again.
    hold_out : float
        Or the share of the samples to set aside for that, such as 0.33.
    fdr : float
        The false discovery rate at which an edge, or a difference, is said to hold.
    holds_by : {"probability", "q_value"}
        What that verdict goes by. Without the Bayesian method there are no probabilities, and it goes by the q-values.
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
    figure : dict
        The composed figure: its ``panels``, which genes it names, and so on. The manual lists its settings.
    stored_in : path, optional
        A project with a copy of the inputs, to use if their files are not found. A results folder's recipe has it.
    """

    stored_in: Path | None = None
    validate: Path | None = None

    @model_validator(mode="after")
    def _has_one_truth(self) -> Self:
        if self.simulation and self.reference:
            raise Refusal("Simulated samples are scored against their own true network. Leave out the reference.")
        return self

    def split(self) -> tuple[computed.Recipe, View]:
        """What is computed, and how it is shown. Inside ggmdesk the two are kept apart."""
        return self.part(computed.Recipe), self.part(View)

    def to_json(self, shared_in: Path | None = None) -> str:
        """The text of a `recipe.json`. One that is ``shared_in`` a folder names no folder outside that."""
        name_path = Path.resolve if shared_in is None else partial(as_shared, folder=shared_in)
        text = json.dumps(self.as_plain(name_path), indent=2, ensure_ascii=False)
        return text.encode(errors="backslashreplace").decode() + "\n"  # a file's name need not be valid Unicode

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a recipe saved as JSON. Its files are looked for from its own folder, and then beside it."""
        recipe, folder = (
            cls.from_file(Path(path), "the recipe.json from an exported folder"),
            Path(path).absolute().parent,
        )
        # A recipe that ggmdesk wrote has every setting of its day, and replays as it was fitted.
        if recipe.model_fields_set >= _ALWAYS_WRITTEN and "structure" not in recipe.model_fields_set:
            alone = [
                method.but(joint=False, sampler="exact") if method.name == "bayes" else method
                for method in recipe.methods
            ]
            recipe = recipe.but(**BEFORE_CORRECTIONS, methods=alone, holds_by="q_value")
        found = recipe.with_paths(partial(located, folder=folder))
        return found.but(stored_in=recipe.stored_in and folder / recipe.stored_in)
