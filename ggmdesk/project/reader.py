"""The plain data of the schema as a project. Parts that do not fit together raise an error."""

from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from ggmdesk.analysis import Analysis, NetworkKey, Outputs, Recipe, View
from ggmdesk.analysis.inputs import InputFile, JoinedTable, SourceTable
from ggmdesk.analysis.paths import located
from ggmdesk.analysis.plan import COMPARE, JOIN, PREPARE, READ, VALIDATE, TaskName
from ggmdesk.analysis.references import ReferenceData
from ggmdesk.analysis.view import Arrangement, ViewSettings
from ggmdesk.analysis.viewport import Focus, Viewport
from ggmdesk.estimators.fitting import Fit
from ggmdesk.estimators.method import Criterion, Method, TuningResult
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.estimators.posterior import Posterior
from ggmdesk.estimators.registry import METHODS
from ggmdesk.estimators.standardised import Deferred, Refit
from ggmdesk.evidence.differences import Differences
from ggmdesk.evidence.rewiring import Rewiring
from ggmdesk.evidence.stability import Stability
from ggmdesk.evidence.validation import Cohort, Validation
from ggmdesk.network import Network
from ggmdesk.network.estimate import Estimate
from ggmdesk.network.pairs import PairValues
from ggmdesk.prepare import POOLED, Dataset, Prepared
from ggmdesk.prepare.dataset import MAX_MATRIX_GENES, MIN_SAMPLES, KnownPairs
from ggmdesk.prepare.joining import Annotations
from ggmdesk.prepare.overview import SHARES, Overview
from ggmdesk.prepare.pipeline import StepRecord
from ggmdesk.prepare.settings import BEFORE_CORRECTIONS
from ggmdesk.prepare.steps import STEPS
from ggmdesk.problems import Action, Notice, Remedy
from ggmdesk.project import schema
from ggmdesk.project.project import Project, StudyState
from ggmdesk.settings import Settings
from ggmdesk.simulation.design import Design, Trial
from ggmdesk.simulation.outcomes import Outcome, StudyResults
from ggmdesk.simulation.sampling import Simulation
from ggmdesk.tables import Table
from ggmdesk.tables.table import Preview, sparse_frame


class UnknownMethod(Exception):
    """The project was fitted with a method that this ggmdesk does not have."""


class ProjectReader:
    """Reads the documents of a file in ``folder``. ``unknown`` gathers the settings and steps that it passes over."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.unknown = folder, list[str]()

    def project(self, document: schema.Document) -> Project:
        """The whole project."""
        analysis, set_aside = (part and self._analysis(part) for part in (document["analysis"], document["set_aside"]))
        study, enough = (part and self._study(part) for part in (document["study"], document["enough"]))
        return Project(analysis or None, set_aside or None, study or None, enough or None)

    def _settings[AnySettings: Settings](self, kind: type[AnySettings], stored: schema.Settings) -> AnySettings:
        self.unknown += [f"the setting {name}" for name in stored if name not in kind.model_fields]
        known = {name: value for name, value in stored.items() if name in kind.model_fields}
        if kind is Recipe:
            known = BEFORE_CORRECTIONS | known
        if kind is METHODS["bayes"]:
            known.setdefault("joint", False)
            known.setdefault("sampler", "exact")
        if known.get("simulation"):
            known["simulation"] = self._settings(Simulation, known["simulation"])
        if "methods" in known:
            if lacking := [method["name"] for method in known["methods"] if method["name"] not in METHODS]:
                raise UnknownMethod(lacking[0])
            known["methods"] = [self._settings(METHODS[method["name"]], method) for method in known["methods"]]
        return kind(**known).with_paths(partial(located, folder=self._folder))

    def _analysis(self, stored: schema.Analysis) -> Analysis:
        done = _inputs(stored["inputs"])
        if stored["table"]:
            done[READ] = source = _table(stored["table"])
            if stored["added_annotations"]:
                done[JOIN] = _joined(source.table, stored["added_annotations"])
        loaded, fitted = Outputs(self._settings(Recipe, stored["recipe"]), done), None
        if stored["results"]:
            # The table is stored once, and belongs to the results as far as they were read in the same way.
            fitted = self._outputs(stored["results"]).reusing(loaded)
            loaded = loaded.reusing(fitted.only_loaded())
        analysis = Analysis(loaded, fitted, self._view(stored["view"]), _viewport(stored["view"]))
        if (results := analysis.results) and results.fits:
            _require(results.positions.shape == (len(results.data.genes), 2), "positions")
            _require(all(gene < len(results.data.genes) for gene in analysis.viewport.focus.genes), "selected genes")
            results.summary()
        return analysis

    def _view(self, stored: schema.View) -> View:
        pairs = stored["reference_pairs"]
        return View(
            **dict(self._settings(ViewSettings, {"holds_by": "q_value"} | stored["settings"])),
            arrangement=Arrangement(stored["positions"], stored["arranged_by_hand"]),
            references=ReferenceData(None if pairs is None else pd.DataFrame(pairs, dtype="str"), stored["gene_sets"]),
        )

    def _outputs(self, stored: schema.Results) -> Outputs:
        recipe, data = self._settings(Recipe, stored["recipe"]), self._prepared(stored["prepared"])
        done = _inputs(stored["inputs"]) | {PREPARE: data}
        done |= {TaskName("test", groups=(tests["group"],)): _tests(tests, data) for tests in stored["tests"]}
        if stored["differences"]:
            done[COMPARE] = _differences(stored["differences"], data)
        if validation := stored.get("validation"):
            done[VALIDATE] = _validation(validation, data)
        plan, fits = Outputs(recipe, done).plan, {(fit["method"], fit["group"]): fit for fit in stored["fits"]}
        _require(PREPARE in plan.tasks, "inputs")
        for name in plan.tasks:
            if name.kind == "fit" and all((name.subject, group) in fits for group in name.groups):
                method = recipe.method(name.subject)
                done[name] = {group: _fit(fits[name.subject, group], method, data) for group in name.groups}
            elif name.kind == "resample" and (fit := fits.get((name.subject, name.groups[0]))) and fit["stability"]:
                frequencies = _by_step(fit["stability"]["frequencies"], fit["path"])
                done[name] = Stability(tuple(frequencies), _notices(fit["stability"]["notices"]))
        failed = {
            TaskName(failure["task"], failure["method"], tuple(failure["groups"])): _notices([failure["reason"]])[0]
            for failure in stored["failures"]
        }
        return Outputs(recipe, done, failed, stored["versions"])

    def _prepared(self, stored: schema.Prepared) -> Prepared:
        values, overview = _values(stored), stored["overview"]
        datasets = {dataset["name"]: _dataset(dataset, values) for dataset in stored["datasets"]}
        shapes = overview["components"].shape, overview["quantiles"].shape, overview["missing"].shape
        _require(shapes == ((len(values), 2), (len(SHARES), len(values)), (len(values),)), "overview")
        _require(POOLED in datasets, "datasets")
        return Prepared(
            datasets,
            _notices(stored["notices"]),
            tuple(map(self._step, stored["steps"])),
            values,
            _annotations(stored["gene_annotations"], values.columns),
            stored["transform"],
            Overview(
                values.index, overview["components"], overview["explained"], overview["quantiles"], overview["missing"]
            ),
            stored.get("variables", "gene"),
        )

    def _step(self, stored: schema.Step) -> StepRecord:
        actions, learnt = tuple(map(_action, stored["actions"])), stored["learnt"]
        step_type: Any = next((step_type for step_type in STEPS if step_type.kind == stored["kind"]), None)
        names = {field.metadata["stored_as"]: field.name for field in fields(step_type)} if step_type else None
        if names is None or names.keys() != learnt.keys():
            if stored["kind"]:
                self.unknown.append(f"the preparation step {stored['kind']}")
            return StepRecord(None, actions)
        values = {names[name]: tuple(value) if isinstance(value, list) else value for name, value in learnt.items()}
        return StepRecord(step_type(**values), actions)

    def _study(self, stored: schema.Study) -> StudyState:
        design = self._settings(Design, stored["design"]) if stored["design"] else None
        return StudyState(
            design, self._study_results(stored["results"]) if stored["results"] else None, stored["threshold"]
        )

    def _study_results(self, stored: schema.StudyResults) -> StudyResults:
        design = self._settings(Design, stored["design"])
        numbers = (stored["parameters"].tolist(), stored["sample_sizes"].tolist(), stored["replicates"].tolist())
        trials = [Trial(*row) for row in zip(stored["methods"], stored["families"], *numbers, strict=True)]
        found = zip(
            *stored["counts"].T.tolist(), stored["penalties"].tolist(), stored["converged"].tolist(), strict=True
        )
        _require(set(stored["methods"]) <= METHODS.keys(), "methods")
        outcomes = dict(zip(trials, (Outcome(*row) for row in found), strict=True))
        return StudyResults(design, outcomes, _notices(stored["notices"]))


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"The project's {what} do not fit the rest of it")


def _inputs(stored: dict[str, schema.InputFile]) -> dict[TaskName, Any]:
    return {TaskName("open", field): InputFile(file["sha256"], tuple(file["sheets"])) for field, file in stored.items()}


def _viewport(stored: schema.View) -> Viewport:
    focus = Focus(tuple(stored["selected_genes"]), stored["neighbourhood_only"], stored["against_truth"])
    return Viewport(
        NetworkKey(*stored["active"]) if stored["active"] else None, focus, stored["zoom"], stored["enlarged"]
    )


# Tables


def _values(stored: schema.Table | schema.Prepared, matrix: csc_array | None = None) -> pd.DataFrame:
    samples, genes = pd.Index(stored["samples"], dtype="str"), pd.Index(stored["genes"], dtype="str")
    _require(samples.is_unique and genes.is_unique, "names")
    if matrix is not None:
        return sparse_frame(matrix, samples, genes)
    _require(stored["values"] is not None, "values")
    return pd.DataFrame(stored["values"], samples, genes, copy=False)


def _sparse(stored: schema.Table) -> csc_array | None:
    if not (parts := stored.get("sparse_values")):
        return None
    matrix = csc_array((parts["data"], parts["rows"], parts["starts"]), (len(stored["samples"]), len(stored["genes"])))
    matrix.check_format()
    return matrix


def _annotations(columns: list[schema.Column], index: pd.Index) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(column["values"] for column in columns)), index, dtype="str")
    return frame.set_axis(pd.Index([column["name"] for column in columns], dtype="str"), axis=1)


def _table(stored: schema.Table) -> SourceTable:
    matrix, preview = _sparse(stored), stored["preview"]
    values = _values(stored, matrix)
    table = Table(
        values,
        _annotations(stored["sample_annotations"], values.index),
        _annotations(stored["gene_annotations"], values.columns),
        stored["genes_in"],
        _notices(stored["notices"]),
        tuple(stored["genes_as_written"] or stored["genes"]),
        stored["are_proteins"],
        _preview(preview) if preview else None,
        stored["sheet"],
        stored["n_withheld"],
        _notices(stored.get("decisions", ())),
        stored.get("holds"),
        matrix,
    )
    truth = stored["true_network"]
    return SourceTable(table, _networks(truth, tuple(stored["genes"]))[0] if truth else None)


def _preview(stored: schema.Preview) -> Preview:
    _require(len(stored["headings"]) == len(stored["roles"]) == stored["numbers"].shape[1], "headings")
    texts = {(row, column): text for row, column, text in stored["texts"] if column < len(stored["roles"])}
    return Preview(stored["headings"], stored["roles"], stored["numbers"], texts)


def _joined(table: Table, stored: schema.AddedAnnotations) -> JoinedTable:
    added = Annotations(
        _annotations(stored["sample_annotations"], table.values.index),
        _annotations(stored["gene_annotations"], table.values.columns),
        _notices(stored["notices"]),
        _notices(stored.get("decisions", ())),
    )
    return JoinedTable(added.added_to(table), added)


def _dataset(stored: schema.Dataset, prepared: pd.DataFrame) -> Dataset:
    rows, covariates = stored["rows"], stored["covariates"]
    values = prepared.to_numpy()[rows] if stored["values"] is None else stored["values"]
    _require(values.shape == (len(rows), prepared.shape[1]), "datasets")
    _require({len(stored["sample_groups"]), len(stored["subjects"])} <= {0, len(rows)}, "groups")
    _require(covariates is None or len(covariates) == len(rows), "covariates")
    pairs, scores, known = stored.get("known_pairs"), stored.get("known_scores"), None
    if pairs is not None and scores is not None:
        _require(len(pairs) == len(scores) and (scores > 0).all(), "known pairs")
        known = KnownPairs(_gene_numbers(pairs, prepared.shape[1]), scores)
    dataset = Dataset(
        values,
        tuple(prepared.columns.tolist()),
        tuple(prepared.index[rows].tolist()),
        stored["name"],
        stored["n_adjusted"],
        tuple(stored["sample_groups"]),
        stored["centred"],
        tuple(stored["subjects"]),
        covariates,
        stored.get("n_redundant", 0),
        stored.get("sets"),
        known,
    )
    _require(dataset.sets is None or len(dataset.sets) == len(rows), "sets")
    dataset.check()
    _require(dataset.n_effective >= MIN_SAMPLES, "samples")
    return dataset


# Networks and evidence


def _gene_numbers(numbers: np.ndarray, n_genes: int) -> np.ndarray:
    """Kernels trust gene numbers, so a file that was edited must not get past with wrong ones."""
    _require(((numbers >= 0) & (numbers < n_genes)).all() and numbers.shape[1:] in ((), (2,)), "gene numbers")
    return numbers.astype(np.int32, order="C")


def _by_step(on_edges: np.ndarray, path: schema.Networks) -> list[np.ndarray]:
    _require(len(on_edges) == path["n_edges"].sum() and (path["n_edges"] >= 0).all(), "edges")
    return np.split(on_edges, path["n_edges"].cumsum()[:-1])


def _networks(stored: schema.Networks, genes: tuple[str, ...]) -> list[Network]:
    def by_step(on_edges: np.ndarray | None) -> list[Any]:
        return [None] * len(stored["n_edges"]) if on_edges is None else _by_step(on_edges, stored)

    _require(stored["diagonals"].shape == (len(stored["penalties"]), len(genes)), "diagonals")
    edges, precision = by_step(_gene_numbers(stored["edges"], len(genes))), by_step(stored["precision"])
    partial_correlations, information = by_step(stored["partial_correlation"]), by_step(stored["mutual_information"])
    networks = []
    for step, (penalty, correlations) in enumerate(
        zip(stored["penalties"], by_step(stored["correlation"]), strict=True)
    ):
        estimate = Estimate(
            edges[step],
            precision[step],
            stored["diagonals"][step],
            log_determinant=-np.inf if stored["indefinite"][step] else np.nan,
            violation=float(stored["violations"][step]),
            converged=bool(stored["converged"][step]),
            partial_correlations=partial_correlations[step],
            mutual_information=information[step],
        )
        networks.append(Network(genes, stored["n_varying"], float(penalty), estimate, correlations))
    return networks


def _fit(stored: schema.Fit, method: Method, data: Prepared) -> Fit:
    path, curve = _networks(stored["path"], data.genes), stored["criterion"]
    if method.refits:
        standardised = Deferred(data.datasets[stored["group"]], method.input_kind)
        path = [replace(network, refit=Refit(standardised, network.edge_index)) for network in path]
    _require(stored["chosen"] < len(path) and (curve is None or len(curve["values"]) <= len(path)), "steps")
    tuning = TuningResult(
        stored["path"]["penalties"].tolist(),
        stored["chosen"],
        stored["chosen_by"],
        len(path),
        Criterion(curve["label"], curve["values"], curve["errors"]) if curve else None,
        _notices(stored["notices"]),
        learnt_settings=stored["learnt_settings"],
        n_shuffles=stored["n_shuffles"],
        posterior=_posterior(stored["posterior"], data) if stored["posterior"] else None,
    )
    return Fit(method, tuple(path), tuning)


def _pair_values(
    values: np.ndarray, gene_order: np.ndarray, data: Prepared, absent: float = np.nan, listed: np.ndarray | None = None
) -> PairValues:
    p, columns = len(gene_order), np.full(len(data.genes), -1)
    columns[_gene_numbers(gene_order, len(data.genes))] = np.arange(p)
    n_in_all = p * (p - 1) // 2
    _require(len(values) == (n_in_all if listed is None else len(listed)), "pairs")
    _require(listed is None or (np.diff(listed, prepend=-1, append=n_in_all) > 0).all(), "pairs")
    return PairValues(values, columns, absent, listed)


def _tests(stored: schema.Tests, data: Prepared) -> PairTests:
    pairs, exact = partial(_pair_values, gene_order=stored["gene_order"], data=data), stored["partial_correlation"]
    if len(stored["gene_order"]) > MAX_MATRIX_GENES:
        return PairTests.not_made(len(data.genes))
    _require(exact is None or stored["degrees_of_freedom"] > 1, "degrees of freedom")
    return PairTests(
        pairs(stored["p_values"], absent=1),
        pairs(stored["q_values"], absent=1),
        None if exact is None else pairs(exact),
        stored["degrees_of_freedom"],
    )


def _posterior(stored: schema.Posterior, data: Prepared) -> Posterior:
    pairs = partial(_pair_values, gene_order=stored["gene_order"], data=data, listed=stored.get("listed"))
    summaries = pairs(stored["probabilities"], absent=0), pairs(stored["means"]), pairs(stored["deviations"])
    degrees, strengths, gene_draws = stored.get("degree_draws"), stored.get("strength_draws"), None
    if degrees is not None and strengths is not None:
        _require(len(degrees) and degrees.shape[1] == len(data.genes), "draws")
        gene_draws = np.stack([degrees, strengths], axis=1)
    offsets, differing = (
        None if values is None else pairs(values, absent=0)
        for values in (stored.get("prior_offsets"), stored.get("differing"))
    )
    posterior = Posterior(*summaries, stored["n_sweeps"], stored["disagreement"], gene_draws)
    return replace(
        posterior, trust=stored.get("trust"), prior_offsets=offsets, shared=stored.get("shared"), differing=differing
    )


def _validation(stored: schema.Validation, data: Prepared) -> Validation:
    cohorts = {}
    for each in stored["cohorts"]:
        _require(each["correlation"].shape == (len(each["genes"]),) * 2 and each["group"] in data.datasets, "cohorts")
        genes = _gene_numbers(each["genes"], len(data.genes))
        cohorts[each["group"]] = Cohort(genes, each["correlation"], each["n_effective"])
    return Validation(stored["source"], stored["n_samples"], cohorts, _notices(stored["notices"]))


def _differences(stored: schema.Differences, data: Prepared) -> Differences:
    pairs, strengths = partial(_pair_values, gene_order=stored["gene_order"], data=data), stored["partial_correlation"]
    _require(strengths.shape == (len(stored["edges"]), len(stored["groups"])), "differences")
    scores = stored.get("gene_scores")
    _require(scores is None or (len(scores) > 1 and scores.shape[1] == len(data.genes)), "scores")
    return Differences(
        data.genes,
        tuple(stored["groups"]),
        stored["n_permutations"],
        stored["paired"],
        stored["p_value"],
        pairs(stored["p_values"]),
        pairs(stored["q_values"]),
        _gene_numbers(stored["edges"], len(data.genes)),
        strengths,
        _notices(stored["notices"]),
        None if scores is None else Rewiring(scores),
    )


# Notices


def _notices(stored: Iterable[schema.Notice]) -> tuple[Notice, ...]:
    return tuple(
        Notice(
            notice["kind"],
            notice["message"],
            tuple(notice["names"]),
            Remedy(remedy["label"], remedy["changes"], tuple(remedy["asks_for"]))
            if (remedy := notice["remedy"])
            else None,
            _action(notice["action"]) if notice["action"] else None,
        )
        for notice in stored
    )


def _action(stored: schema.Action) -> Action:
    return Action(stored["clause"], tuple(stored["names"]), stored["n_more"])
