"""Version 1, which ggmdesk 0.1.0 wrote, as a document of version 2.

Its `project.json` lists ``objects``, each with its kind under ``is``, that refer to earlier ones by ``{"ref": index}``;
``parts`` points into them. Arrays lie in `numbers.bin`. The names below are those of that release's classes.
"""

import json
import re
import zipfile
from typing import Any

import numpy as np

Plain = dict[str, Any]

_OF_THE_VIEW = (
    "fdr", "supported_only", "min_strength", "handles", "reference", "gene_sets", "layout", "colour_by", "size_by",
)  # fmt: skip
_METHODS = {
    "Bayesian": "bayes", "Glasso": "glasso", "CLIME": "clime", "StepGraph": "stepgraph",
    "Neighbourhood": "neighborhood", "Tests": "tests", "Forest": "forest",
}  # fmt: skip
_REMEDIES = {
    "most_variable": {"label": "Choose genes", "changes": {}, "asks_for": ["top", "genes"]},
    "probe_ids": {"label": "Add a gene annotation", "changes": {}, "asks_for": ["annotation"]},
    "unlogged": {"label": "Transform them", "changes": {"transform": "auto"}, "asks_for": []},
}
_OPTIONS = re.compile(r" \(--[^)]*\)|, or with --top or --genes")  # its messages named the command line's


def read(archive: zipfile.ZipFile) -> Plain:
    """The document of version 2 that holds the same."""
    content, objects = json.loads(archive.read("project.json")), list[Any]()
    numbers = np.frombuffer(archive.read("numbers.bin"), np.uint8).copy()

    def resolved(value: Any) -> Any:
        if isinstance(value, dict):
            return objects[value["ref"]] if "ref" in value else float(value["float"])
        return [resolved(item) for item in value] if isinstance(value, list) else value

    for described in content["objects"]:
        kind = described.pop("is")
        is_settings = kind in ("Recipe", "Design", "Method")
        objects.append(
            described if is_settings else _built(kind, {k: resolved(v) for k, v in described.items()}, numbers)
        )
    converters = {"analysis": _analysis, "set_aside": _analysis, "study": _study, "enough": _study}
    document: Plain = dict.fromkeys(converters)
    for name, part in content["parts"].items():
        document[name] = converters[name]({k: resolved(v) for k, v in part.items()}) if name in converters else part
    return document


def _built(kind: str, parts: Plain, numbers: np.ndarray) -> Any:
    match kind:
        case "tuple" | "names":
            return parts["items"]
        case "dict":  # its keys can be objects, so it stays a list of pairs
            return list(zip(parts["keys"], parts["values"], strict=True))
        case "array":
            if np.dtype(parts["type"]).kind not in "biuf":
                raise ValueError("Arrays hold only numbers")
            return np.ndarray(parts["shape"], parts["type"], numbers, parts["start"], order=parts["order"])
    return parts | {"is": kind}


def _analysis(old: Plain) -> Plain:
    loaded, results, view = old["loaded"], old["results"], old["view"]
    read, joined, lists, focus = loaded["read"], loaded["table"], loaded["lists"], view["focus"]
    # Only the results' recipe had the handles.
    shown = results["recipe"] if results else old["recipe"]
    truth = (results or loaded)["knowledge"]["reference"] if old["recipe"]["simulation"] else None
    return {
        "recipe": _recipe(old["recipe"]),
        "inputs": _inputs(old["recipe"], loaded),
        "table": read and _table(read, truth),
        "added_annotations": read and joined and _added(read, joined),
        "results": results and _results(results, loaded),
        "view": {
            "settings": {name: shown[name] for name in _OF_THE_VIEW},
            "positions": results["positions"] if results else np.empty((0, 2)),
            "arranged_by_hand": bool(results and results["is_arranged_by_hand"]),
            "reference_pairs": lists["reference"] and list(zip(*lists["reference"]["cells"], strict=True)),
            "gene_sets": lists["gene_sets"] and dict(lists["gene_sets"]),
            "active": view["active"] and _key(view["active"]),
            "selected_genes": focus["genes"],
            "neighbourhood_only": focus["neighbourhood_only"],
            "against_truth": focus["against_truth"],
            "zoom": view["zoom"],
            "enlarged": view["is_enlarged"],
        },
    }


def _recipe(old: Plain) -> Plain:
    # A plain list of genes was named after its file, which is all that is known of that input.
    is_file = re.search(r"\.(txt|csv|tsv|gz)$", old["gene_set"] or "", re.I)
    computed = {name: value for name, value in old.items() if name not in _OF_THE_VIEW}
    return computed | {"genes_file": old["gene_set"] if is_file else None}


def _inputs(recipe: Plain, loaded: Plain) -> Plain:
    digest = loaded.get("digest", "")  # the earliest files lack it
    sheets = dict(loaded["attached_sheets"]) | {"file": loaded["sheets"]}
    return {
        field: {"sha256": digest if field == "file" else "", "sheets": sheets.get(field, [])}
        for field in ("file", "samples", "annotation")
        if recipe[field]
    }


def _key(old: Plain) -> tuple[str, str]:
    return old["method"], old["group"]


def _columns(frame: Plain) -> list[Plain]:
    return [
        {"name": name, "values": [text if isinstance(text, str) else "" for text in cells]}
        for name, cells in zip(frame["columns"], frame["cells"], strict=True)
    ]


def _values(frame: Plain) -> Plain:
    return {"samples": frame["index"], "genes": frame["columns"], "values": frame["cells"]}


def _table(old: Plain, truth: Plain | None) -> Plain:
    return _values(old["values"]) | {
        "sample_annotations": _columns(old["samples"]),
        "gene_annotations": _columns(old["genes"]),
        "genes_in": old["genes_in"],
        "sheet": old["sheet"],
        "genes_as_written": old["written_genes"] or None,
        "are_proteins": old["are_proteins"],
        "n_withheld": 0,
        "notices": _notices(old["notices"]),
        "preview": old["preview"] and _preview(old["preview"]),
        "true_network": truth and _networks([truth]),
    }


def _preview(old: Plain) -> Plain:
    texts = [(row, column, text) for column, rows in old["cells"]["written"] for row, text in rows]
    return {"headings": old["headings"], "roles": old["roles"], "numbers": old["cells"]["numbers"], "texts": texts}


def _added(read: Plain, joined: Plain) -> Plain:
    def in_front(side: str) -> list[Plain]:
        return _columns(joined[side])[: len(joined[side]["columns"]) - len(read[side]["columns"])]

    return {
        "sample_annotations": in_front("samples"),
        "gene_annotations": in_front("genes"),
        "notices": _notices(joined["notices"][len(read["notices"]) :]),
    }


def _prepared(old: Plain) -> Plain:
    overview, row_of = old["overview"], {name: row for row, name in enumerate(old["values"]["index"])}
    return _values(old["values"]) | {
        "gene_annotations": _columns(old["gene_annotations"]),
        "transform": old["transform"],
        "steps": [{"kind": None, "learnt": {}, "actions": list(map(_action, old["steps"]))}],
        "notices": _notices(old["notices"]),
        "overview": {name: overview[name] for name in ("components", "explained", "missing")}
        | {"quantiles": overview["spread"]},
        "datasets": [
            {
                name: dataset[name]
                for name in ("name", "values", "n_adjusted", "covariates", "sample_groups", "subjects")
            }
            | {"rows": np.array([row_of[name] for name in dataset["samples"]]), "centred": dataset["is_centred"]}
            for _, dataset in old["datasets"]
        ],
    }


def _results(old: Plain, loaded: Plain) -> Plain:
    stability = {_key(key): found for key, found in old["stability"]}
    return {
        "recipe": _recipe(old["recipe"]),
        "inputs": _inputs(old["recipe"], loaded),
        "versions": dict(old["versions"]),
        "prepared": _prepared(old["data"]),
        "tests": [_tests(group, tests) for group, tests in old["tests"]],
        # A consensus is now made from the other networks whenever it is shown.
        "fits": [
            _fit(_key(key), fit, stability.get(_key(key))) for key, fit in old["fits"] if key["method"] != "consensus"
        ],
        "differences": old["differences"] and _differences(old["differences"]),
        "failures": _failures(old),
    }


def _failures(results: Plain) -> list[Plain]:
    found = [
        ("fit", key["method"], [key["group"]], why) for key, why in results["failures"] if key["method"] != "consensus"
    ]
    for what, why in results["other_failures"]:
        if network := re.fullmatch("Stability of (.*?) · (.*)", what, re.S):
            found.append(("resample", _METHODS[network[1]], [network[2]], why))
        else:
            found.append(("compare", "", [], why))
    return [
        {"task": task, "method": method, "groups": groups, "reason": _notices([{"kind": "failed", "message": why}])[0]}
        for task, method, groups, why in found
    ]


def _fit(key: tuple[str, str], old: Plain, stability: Plain | None) -> Plain:
    choice, findings = old["choice"], old["choice"]["findings"]
    kind = findings["is"] if isinstance(findings, dict) else None
    return {
        "method": key[0],
        "group": key[1],
        "path": _networks(old["path"]),
        "chosen": choice["chosen"],
        "chosen_by": choice["chosen_by"],
        "criterion": choice["criterion"]
        and {name: choice["criterion"][name] for name in ("label", "values", "errors")},
        # Cross-validation kept a row of losses for each fold of each shuffle.
        "n_shuffles": len(findings) // old["method"]["folds"] if isinstance(findings, np.ndarray) else 0,
        "learnt_settings": {"smoothing": findings["smoothing"]} if kind == "Tree" else {},
        "notices": _notices(choice["notices"]),
        "posterior": _posterior(findings) if kind == "Posterior" else None,
        "stability": stability
        and {"frequencies": np.concatenate(stability["frequencies"]), "notices": _notices(stability["notices"])},
    }


def _networks(path: list[Plain]) -> Plain:
    def each(name: str) -> list[Any]:
        return [network["estimate"][name] for network in path]

    def end_to_end(name: str) -> np.ndarray | None:
        return None if each(name)[0] is None else np.concatenate(each(name))

    return {
        "n_varying": path[0]["n_varying"],
        "penalties": np.array([network["penalty"] for network in path], float),
        "n_edges": np.array(list(map(len, each("ends")))),
        "converged": np.array(each("converged")),
        "indefinite": np.array(each("log_determinant")) == -np.inf,
        "violations": np.array(each("violation"), float),
        "diagonals": np.array(each("diagonal")),
        "edges": end_to_end("ends"),
        "precision": end_to_end("values"),
        "correlation": np.concatenate([network["correlations"] for network in path]),
        "partial_correlation": end_to_end("partial_correlations"),
        "mutual_information": end_to_end("mutual_information"),
    }


def _gene_order(pair_values: Plain) -> np.ndarray:
    """It gave each gene's position in the triangle, or −1."""
    positions = pair_values["places"]
    return np.argsort(positions, kind="stable")[np.count_nonzero(positions < 0) :]


def _tested(old: Plain) -> Plain:
    return {"gene_order": _gene_order(old["p_values"])} | {
        name: old[name]["values"] for name in ("p_values", "q_values")
    }


def _tests(group: str, old: Plain) -> Plain:
    return _tested(old) | {
        "group": group,
        "partial_correlation": old["partial_correlations"] and old["partial_correlations"]["values"],
        "degrees_of_freedom": old["degrees_of_freedom"],
    }


def _posterior(old: Plain) -> Plain:
    return {
        "gene_order": _gene_order(old["probabilities"]),
        "probabilities": old["probabilities"]["values"],
        "means": old["strengths"]["values"],
        "deviations": old["deviations"]["values"],
        "n_sweeps": old["n_sweeps"],
        "disagreement": old["disagreement"],
    }


def _differences(old: Plain) -> Plain:
    return _tested(old) | {
        "groups": old["groups"],
        "n_permutations": old["n_permutations"],
        "paired": old["is_paired"],
        "p_value": old["p_value"],
        "edges": old["ends"],
        "partial_correlation": old["strengths"],
        "notices": _notices(old["notices"]),
    }


def _study(old: Plain) -> Plain:
    return {
        "design": old["design"],
        "results": old["results"] and _study_results(old["results"]),
        "threshold": old["threshold"],
    }


def _study_results(old: Plain) -> Plain:
    def each(name: str) -> list[Any]:
        return [trial[name] if name in trial else outcome[name] for trial, outcome in old["outcomes"]]

    return {
        "design": old["design"],
        "methods": each("method"),
        "families": each("family"),
        "parameters": np.array(each("parameter"), float),
        "sample_sizes": np.array(each("n"), int),
        "replicates": np.array(each("replicate"), int),
        "counts": np.array([each(name) for name in ("tp", "fp", "fn", "tn")], int).T,
        "penalties": np.array(each("penalty"), float),
        "converged": np.array(each("converged"), bool),
        "notices": _notices(old["notices"]),
    }


def _notices(old: list[Plain]) -> list[Plain]:
    return [
        {
            "kind": notice["kind"],
            "message": _OPTIONS.sub("", notice["message"]),
            "names": [],
            "remedy": _REMEDIES.get(notice["kind"]),
            # Those were the notices that its methods paragraph told of.
            "action": _action(notice["message"]) if notice["message"].startswith("Left out") else None,
        }
        for notice in old
    ]


def _action(sentence: str) -> Plain:
    clause = sentence[:1].lower() + sentence[1:].removesuffix(".")
    if cut_short := re.fullmatch(r"(.*?): (.*) and ([\d,]+) more", clause, re.S):
        return {"clause": cut_short[1], "names": [cut_short[2]], "n_more": int(cut_short[3].replace(",", ""))}
    return {"clause": clause, "names": [], "n_more": 0}
