"""A project as the plain data of the schema."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ggmdesk.analysis import Analysis, NetworkKey, Outputs
from ggmdesk.analysis.inputs import SourceTable
from ggmdesk.analysis.plan import TABLE_FILES
from ggmdesk.analysis.view import ViewSettings
from ggmdesk.estimators.pair_tests import PairTests
from ggmdesk.estimators.posterior import Posterior
from ggmdesk.evidence.differences import Differences
from ggmdesk.evidence.validation import Validation
from ggmdesk.network import Network
from ggmdesk.prepare import Dataset, Prepared
from ggmdesk.prepare.joining import Annotations
from ggmdesk.prepare.pipeline import StepRecord
from ggmdesk.problems import Action, Notice
from ggmdesk.project import schema
from ggmdesk.project.project import Project, StudyState
from ggmdesk.simulation.outcomes import StudyResults
from ggmdesk.tables.table import Preview

NamePath = Callable[[Path], Path]


def document_of(project: Project, name_path: NamePath) -> schema.Document:
    """``name_path`` says how each input file is to be named."""
    return {
        "analysis": _analysis(project.analysis, name_path) if project.analysis else None,
        "set_aside": _analysis(project.set_aside, name_path) if project.set_aside else None,
        "study": _study(project.study) if project.study else None,
        "enough": _study(project.enough) if project.enough else None,
    }


def _analysis(analysis: Analysis, name_path: NamePath) -> schema.Analysis:
    analysis = analysis.without_ignored()
    loaded, preview = analysis.loaded, analysis.loaded.table and analysis.loaded.table.preview
    has_ignored = "ignored" in (*loaded.recipe.roles.values(), *(preview.roles if preview else ()))

    def recipe(outputs: Outputs) -> schema.Settings:
        # Pasted text holds every column.
        withheld = {"pasted": ""} if has_ignored and outputs.recipe.pasted else {}
        return outputs.recipe.as_plain(name_path) | withheld

    return {
        "recipe": recipe(loaded),
        "inputs": _inputs(loaded),
        "table": _table(loaded.source) if loaded.source else None,
        "added_annotations": _added(loaded.joined.added) if loaded.joined else None,
        "results": _results(analysis.fitted, recipe(analysis.fitted)) if analysis.fitted else None,
        "view": _view(analysis, name_path),
    }


def _inputs(outputs: Outputs) -> dict[str, schema.InputFile]:
    files = {field: outputs.input_file(field) for field in TABLE_FILES}
    return {field: {"sha256": file.sha256, "sheets": list(file.sheets)} for field, file in files.items() if file}


def _view(analysis: Analysis, name_path: NamePath) -> schema.View:
    view, viewport, pairs = analysis.view, analysis.viewport, analysis.view.references.pairs
    return {
        "settings": view.part(ViewSettings).as_plain(name_path),
        "positions": view.arrangement.positions,
        "arranged_by_hand": view.arrangement.is_by_hand,
        "reference_pairs": None if pairs is None else pairs.to_numpy().tolist(),
        "gene_sets": view.references.gene_sets,
        "active": viewport.active,
        "selected_genes": list(viewport.focus.genes),
        "neighbourhood_only": viewport.focus.neighbourhood_only,
        "against_truth": viewport.focus.against_truth,
        "zoom": viewport.zoom,
        "enlarged": viewport.is_enlarged,
    }


# The table


def _table(source: SourceTable) -> schema.Table:
    table, genes, matrix = source.table, source.table.values.columns.tolist(), source.table.sparse
    return {
        "samples": table.values.index.tolist(),
        "genes": genes,
        "values": table.values.to_numpy() if matrix is None else None,
        "sparse_values": None
        if matrix is None
        else {"data": matrix.data, "rows": matrix.indices, "starts": matrix.indptr},
        "sample_annotations": _columns(table.samples),
        "gene_annotations": _columns(table.genes),
        "genes_in": table.genes_in,
        "sheet": table.sheet,
        "genes_as_written": None if list(table.written_genes) in ([], genes) else list(table.written_genes),
        "are_proteins": table.are_proteins,
        "n_withheld": table.n_withheld,
        "notices": _notices(table.notices),
        "preview": _preview(table.preview) if table.preview else None,
        "true_network": _networks([source.true_network]) if source.true_network else None,
        "decisions": _notices(table.decisions),
        "holds": table.holds,
    }


def _preview(preview: Preview) -> schema.Preview:
    is_ignored = np.array(preview.roles) == "ignored"
    return {
        "headings": preview.headings,
        "roles": preview.roles,
        "numbers": np.where(is_ignored, np.nan, preview.numbers),
        "texts": [(row, column, text) for (row, column), text in preview.texts.items() if not is_ignored[column]],
    }


def _added(added: Annotations) -> schema.AddedAnnotations:
    return {
        "sample_annotations": _columns(added.samples),
        "gene_annotations": _columns(added.genes),
        "notices": _notices(added.notices),
        "decisions": _notices(added.decisions),
    }


def _columns(annotations: pd.DataFrame) -> list[schema.Column]:
    return [{"name": name, "values": column.fillna("").tolist()} for name, column in annotations.items()]


# Prepared data


def _prepared(data: Prepared) -> schema.Prepared:
    overview = data.overview
    assert data.transform != "auto"
    return {
        "samples": data.values.index.tolist(),
        "genes": list(data.genes),
        "values": data.values.to_numpy(),
        "gene_annotations": _columns(data.gene_annotations),
        "transform": data.transform,
        "variables": data.noun,
        "steps": list(map(_step, data.records)),
        "notices": _notices(data.notices),
        "overview": {
            "components": overview.components,
            "explained": overview.explained,
            "quantiles": overview.spread,
            "missing": overview.missing,
        },
        "datasets": [_dataset(dataset, data.values) for dataset in data.datasets.values()],
    }


def _step(record: StepRecord) -> schema.Step:
    step: Any = record.step
    return {
        "kind": step.kind if step else None,
        "learnt": {field.metadata["stored_as"]: getattr(step, field.name) for field in fields(step)} if step else {},
        "actions": list(map(_action, record.actions)),
    }


def _dataset(dataset: Dataset, prepared: pd.DataFrame) -> schema.Dataset:
    rows = prepared.index.get_indexer(dataset.samples)
    return {
        "name": dataset.name,
        "rows": rows,
        "values": None if np.array_equal(dataset.values, prepared.to_numpy()[rows]) else dataset.values,
        "n_adjusted": dataset.n_adjusted,
        "n_redundant": dataset.n_redundant,
        "sets": dataset.sets,
        "known_pairs": dataset.known.edge_index if dataset.known else None,
        "known_scores": dataset.known.scores if dataset.known else None,
        "covariates": dataset.covariates,
        "sample_groups": list(dataset.sample_groups),
        "centred": dataset.is_centred,
        "subjects": list(dataset.subjects),
    }


# Networks and evidence


def _results(outputs: Outputs, recipe: schema.Settings) -> schema.Results:
    assert outputs.data is not None
    failures: list[Any] = [
        {"task": name.kind, "method": name.subject, "groups": list(name.groups), "reason": _notices([reason])[0]}
        for name, reason in outputs.failed.items()
    ]
    return {
        "recipe": recipe,
        "inputs": _inputs(outputs),
        "versions": outputs.versions,
        "prepared": _prepared(outputs.data),
        "tests": [_tests(group, tests) for group, tests in outputs.tests.items()],
        "fits": [_fit(outputs, key) for key in outputs.fits],
        "differences": _differences(outputs.differences) if outputs.differences else None,
        "failures": failures,
        "validation": _validation(outputs.validation) if outputs.validation else None,
    }


def _validation(validation: Validation) -> schema.Validation:
    return {
        "source": validation.source,
        "n_samples": validation.n_samples,
        "cohorts": [
            {"group": group, "genes": each.genes, "correlation": each.correlation, "n_effective": each.n_effective}
            for group, each in validation.cohorts.items()
        ],
        "notices": _notices(validation.notices),
    }


def _fit(outputs: Outputs, key: NetworkKey) -> schema.Fit:
    fit, stability = outputs.fits[key], outputs.stability.get(key)
    tuning, curve = fit.tuning, fit.tuning.criterion
    return {
        "method": key.method,
        "group": key.group,
        "path": _networks(fit.path),
        "chosen": tuning.chosen,
        "chosen_by": tuning.chosen_by,
        "criterion": {"label": curve.label, "values": curve.values, "errors": curve.errors} if curve else None,
        "n_shuffles": tuning.n_shuffles,
        "learnt_settings": dict(tuning.learnt_settings),
        "notices": _notices(tuning.notices),
        "posterior": _posterior(tuning.posterior) if tuning.posterior else None,
        "stability": (
            {"frequencies": np.concatenate(stability.frequencies), "notices": _notices(stability.notices)}
            if stability
            else None
        ),
    }


def _networks(path: Sequence[Network]) -> schema.Networks:
    def end_to_end(arrays: list[Any]) -> np.ndarray | None:
        return None if arrays[0] is None else np.concatenate(arrays)

    estimates, gene_number = [network.estimate for network in path], np.min_scalar_type(len(path[0].genes))
    return {
        "n_varying": path[0].n_varying,
        "penalties": np.array([network.penalty for network in path], float),
        "n_edges": np.array([network.n_edges for network in path]),
        "converged": np.array([network.converged for network in path]),
        "indefinite": np.array([estimate.log_determinant == -np.inf for estimate in estimates]),
        "violations": np.array([network.violation for network in path], float),
        "diagonals": np.array([estimate.diagonal for estimate in estimates]),
        "edges": np.concatenate([network.edge_index.astype(gene_number) for network in path]),
        "precision": np.concatenate([estimate.values for estimate in estimates]),
        "correlation": np.concatenate([network.correlations for network in path]),
        "partial_correlation": end_to_end([estimate.partial_correlations for estimate in estimates]),
        "mutual_information": end_to_end([estimate.mutual_information for estimate in estimates]),
    }


def _tests(group: str, tests: PairTests) -> schema.Tests:
    return {
        "group": group,
        "gene_order": tests.p_values.gene_order,
        "p_values": tests.p_values.values,
        "q_values": tests.q_values.values,
        "partial_correlation": tests.partial_correlations.values if tests.partial_correlations else None,
        "degrees_of_freedom": tests.degrees_of_freedom,
    }


def _posterior(posterior: Posterior) -> schema.Posterior:
    return {
        "gene_order": posterior.probabilities.gene_order,
        "probabilities": posterior.probabilities.values,
        "means": posterior.strengths.values,
        "deviations": posterior.deviations.values,
        "n_sweeps": posterior.n_sweeps,
        "disagreement": posterior.disagreement,
        "listed": posterior.probabilities.listed,
        "degree_draws": None if posterior.gene_draws is None else posterior.gene_draws[:, 0],
        "strength_draws": None if posterior.gene_draws is None else posterior.gene_draws[:, 1],
        "trust": posterior.trust,
        "prior_offsets": posterior.prior_offsets.values if posterior.prior_offsets else None,
        "shared": posterior.shared,
        "differing": posterior.differing.values if posterior.differing else None,
    }


def _differences(found: Differences) -> schema.Differences:
    return {
        "groups": list(found.groups),
        "n_permutations": found.n_permutations,
        "paired": found.is_paired,
        "p_value": found.p_value,
        "gene_order": found.p_values.gene_order,
        "p_values": found.p_values.values,
        "q_values": found.q_values.values,
        "edges": found.edge_index,
        "partial_correlation": found.strengths,
        "notices": _notices(found.notices),
        "gene_scores": found.rewiring.scores if found.rewiring else None,
    }


# Studies and notices


def _study(study: StudyState) -> schema.Study:
    return {
        "design": study.design.model_dump(mode="json") if study.design else None,
        "results": _study_results(study.results) if study.results else None,
        "threshold": study.threshold,
    }


def _study_results(results: StudyResults) -> schema.StudyResults:
    trials, outcomes = list(results.outcomes), list(results.outcomes.values())
    return {
        "design": results.design.model_dump(mode="json"),
        "methods": [trial.method for trial in trials],
        "families": [trial.family for trial in trials],
        "parameters": np.array([trial.parameter for trial in trials], float),
        "sample_sizes": np.array([trial.n for trial in trials], int),
        "replicates": np.array([trial.replicate for trial in trials], int),
        "counts": np.array([(found.tp, found.fp, found.fn, found.tn) for found in outcomes], int).reshape(-1, 4),
        "penalties": np.array([outcome.penalty for outcome in outcomes], float),
        "converged": np.array([outcome.converged for outcome in outcomes], bool),
        "notices": _notices(results.notices),
    }


def _notices(notices: Iterable[Notice]) -> list[schema.Notice]:
    return [
        {
            "kind": notice.kind,
            "message": notice.message,
            "names": list(notice.names),
            "remedy": (
                {"label": remedy.label, "changes": dict(remedy.changes), "asks_for": list(remedy.asks_for)}
                if (remedy := notice.remedy)
                else None
            ),
            "action": _action(notice.action) if notice.action else None,
        }
        for notice in notices
    ]


def _action(action: Action) -> schema.Action:
    return {"clause": action.clause, "names": list(action.names), "n_more": action.n_more}
