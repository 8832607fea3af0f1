"""Version 2 of the project format, as plain data. `docs/project-format.md` says what each key means.

These keys are the format. Nothing else in ggmdesk is, apart from the documented names of settings.
"""

from functools import cache
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
from pydantic import ConfigDict, Field, PlainValidator, TypeAdapter, ValidationError, with_config

VERSION = 2


def _array_of(kinds: str, n_dimensions: int) -> PlainValidator:
    def check(array: Any) -> np.ndarray:
        if not (isinstance(array, np.ndarray) and array.dtype.kind in kinds and array.ndim == n_dimensions):
            raise ValueError(f"an array of {n_dimensions} dimensions is expected")
        return array

    return PlainValidator(check)


Floats = Annotated[np.ndarray, _array_of("f", 1)]
FloatMatrix = Annotated[np.ndarray, _array_of("f", 2)]
Integers = Annotated[np.ndarray, _array_of("iu", 1)]
IntegerMatrix = Annotated[np.ndarray, _array_of("iu", 2)]
Flags = Annotated[np.ndarray, _array_of("b", 1)]
Count = Annotated[int, Field(ge=0, lt=2**40)]
Settings = dict[str, Any]  # under the names that the manual gives them


class Action(TypedDict):
    clause: str
    names: list[str]
    n_more: Count


class Remedy(TypedDict):
    label: str
    changes: Settings
    asks_for: list[str]


class Notice(TypedDict):
    kind: str
    message: str
    names: list[str]
    remedy: Remedy | None
    action: Action | None


class Column(TypedDict):
    name: str
    values: list[str]


class InputFile(TypedDict):
    sha256: str
    sheets: list[str]


class Preview(TypedDict):
    headings: list[str]
    roles: list[Literal["names", "values", "annotation", "ignored", "samples"]]
    numbers: FloatMatrix
    texts: list[tuple[Count, Count, str]]


class Networks(TypedDict):
    n_varying: Annotated[int, Field(ge=2)]
    penalties: Floats
    n_edges: Integers
    converged: Flags
    indefinite: Flags
    violations: Floats
    diagonals: FloatMatrix
    edges: IntegerMatrix
    precision: Floats
    correlation: Floats
    partial_correlation: Floats | None
    mutual_information: Floats | None


class SparseValues(TypedDict):
    data: Annotated[np.ndarray, _array_of("iuf", 1)]
    rows: Integers
    starts: Integers


class Table(TypedDict):
    samples: list[str]
    genes: list[str]
    values: FloatMatrix | None
    sparse_values: NotRequired[SparseValues | None]
    sample_annotations: list[Column]
    gene_annotations: list[Column]
    genes_in: Literal["rows", "columns"]
    sheet: str
    genes_as_written: list[str] | None
    are_proteins: bool
    n_withheld: Count
    notices: list[Notice]
    preview: Preview | None
    true_network: Networks | None
    decisions: NotRequired[list[Notice]]
    holds: NotRequired[Literal["counts", "intensities", "logs"] | None]


class AddedAnnotations(TypedDict):
    sample_annotations: list[Column]
    gene_annotations: list[Column]
    notices: list[Notice]
    decisions: NotRequired[list[Notice]]


class Step(TypedDict):
    kind: str | None
    learnt: dict[str, Any]
    actions: list[Action]


class Overview(TypedDict):
    components: FloatMatrix
    explained: Floats
    quantiles: FloatMatrix
    missing: Floats


class Dataset(TypedDict):
    name: str
    rows: Integers
    values: FloatMatrix | None
    n_adjusted: Count
    n_redundant: NotRequired[Count]
    sets: NotRequired[Integers | None]
    known_pairs: NotRequired[IntegerMatrix | None]
    known_scores: NotRequired[Floats | None]
    covariates: FloatMatrix | None
    sample_groups: list[str]
    centred: bool
    subjects: list[str]


class Prepared(TypedDict):
    samples: list[str]
    genes: list[str]
    values: FloatMatrix
    gene_annotations: list[Column]
    transform: Literal["none", "log", "log-cpm", "normal-scores"]
    steps: list[Step]
    notices: list[Notice]
    overview: Overview
    datasets: list[Dataset]
    variables: NotRequired[Literal["gene", "protein", "metabolite", "probe", "feature"]]


class Tests(TypedDict):
    group: str
    gene_order: Integers
    p_values: Floats
    q_values: Floats
    partial_correlation: Floats | None
    degrees_of_freedom: int


class Posterior(TypedDict):
    gene_order: Integers
    probabilities: Floats
    means: Floats
    deviations: Floats
    n_sweeps: Count
    disagreement: float
    listed: NotRequired[Integers | None]
    degree_draws: NotRequired[FloatMatrix | None]
    strength_draws: NotRequired[FloatMatrix | None]
    trust: NotRequired[float | None]
    prior_offsets: NotRequired[Floats | None]
    shared: NotRequired[float | None]
    differing: NotRequired[Floats | None]


class Criterion(TypedDict):
    label: str
    values: Floats
    errors: Floats | None


class Stability(TypedDict):
    frequencies: Floats
    notices: list[Notice]


class Fit(TypedDict):
    method: str
    group: str
    path: Networks
    chosen: Count
    chosen_by: str
    criterion: Criterion | None
    n_shuffles: Count
    learnt_settings: dict[str, float]
    notices: list[Notice]
    posterior: Posterior | None
    stability: Stability | None


class Differences(TypedDict):
    groups: list[str]
    n_permutations: Count
    paired: bool
    p_value: float
    gene_order: Integers
    p_values: Floats
    q_values: Floats
    edges: IntegerMatrix
    partial_correlation: FloatMatrix
    notices: list[Notice]
    gene_scores: NotRequired[FloatMatrix | None]


class Cohort(TypedDict):
    group: str
    genes: Integers
    correlation: FloatMatrix
    n_effective: Annotated[int, Field(ge=4)]


class Validation(TypedDict):
    source: str
    n_samples: Count
    cohorts: list[Cohort]
    notices: list[Notice]


class Failure(TypedDict):
    task: Literal["test", "fit", "compare", "resample", "validate"]
    method: str
    groups: list[str]
    reason: Notice


class Results(TypedDict):
    recipe: Settings
    inputs: dict[str, InputFile]
    versions: Annotated[dict[str, str], Field(min_length=1)]
    prepared: Prepared
    tests: list[Tests]
    fits: list[Fit]
    differences: Differences | None
    failures: list[Failure]
    validation: NotRequired[Validation | None]


class View(TypedDict):
    settings: Settings
    positions: FloatMatrix
    arranged_by_hand: bool
    reference_pairs: list[tuple[str, str]] | None
    gene_sets: dict[str, list[str]] | None
    active: tuple[str, str] | None
    selected_genes: list[Count]
    neighbourhood_only: bool
    against_truth: bool
    zoom: tuple[tuple[float, float], tuple[float, float]] | None
    enlarged: bool


class Analysis(TypedDict):
    recipe: Settings
    inputs: dict[str, InputFile]
    table: Table | None
    added_annotations: AddedAnnotations | None
    results: Results | None
    view: View


class StudyResults(TypedDict):
    design: Settings
    methods: list[str]
    families: list[str]
    parameters: Floats
    sample_sizes: Integers
    replicates: Integers
    counts: IntegerMatrix
    penalties: Floats
    converged: Flags
    notices: list[Notice]


class Study(TypedDict):
    design: Settings | None
    results: StudyResults | None
    threshold: float


@with_config(ConfigDict(extra="forbid"))
class Document(TypedDict):
    analysis: Analysis | None
    set_aside: Analysis | None
    study: Study | None
    enough: Study | None


@cache
def _validator() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def validated(document: Any) -> tuple[Document, list[str]]:
    """The document, checked against the schema and without any keys that are not in it; and where those were."""
    try:
        return _validator().validate_python(document), []
    except ValidationError as error:
        unknown = [problem["loc"] for problem in error.errors() if problem["type"] == "extra_forbidden"]
    for *parents, key in unknown:
        holder = document
        for parent in parents:
            holder = holder[parent]
        del holder[key]
    names = (".".join(key for key in location if isinstance(key, str)) for location in unknown)
    return _validator().validate_python(document), list(dict.fromkeys(names))
