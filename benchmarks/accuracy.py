"""How many edges are right, and whether probabilities, q-values and intervals mean what they say.

Name the parts to run (grid, others, noise, real), or none for all. The seeds were not used to design the prior.
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import ggmdesk
from benchmarks import plain_prior
from benchmarks.common import in_parallel, print_frame, print_table, shared
from ggmdesk.network.network import jaccard
from ggmdesk.network.pairs import upper_triangle
from ggmdesk.simulation.scores import Counts, scores

FIRST_SEED = 9000
SPARSE_GRID = ("NN:2", "NN:5", "NN:7", "NN:10", "BG:50", "BG:25", "BG:20", "BG:10", "RN:0.01", "RN:0.05", "RN:0.1")
SIZES = (30, 50, 100, 200, 500)
CLASSIC = ("Glasso", "CLIME", "StepGraph")
OTHER_METHODS: dict[str, Callable] = {
    "Glasso": partial(ggmdesk.Glasso, shuffles=1),
    "CLIME": partial(ggmdesk.Clime, shuffles=1),
    "StepGraph": partial(ggmdesk.StepGraph, shuffles=1),
    "Neighbourhood lasso": partial(ggmdesk.NeighborhoodLasso, shuffles=1),
    "Forest": ggmdesk.Forest,
    "Glasso, one standard error": partial(ggmdesk.Glasso, tuning="1se", shuffles=1),
    "Glasso, EBIC": partial(ggmdesk.Glasso, tuning="ebic"),
    "Glasso, StARS": partial(ggmdesk.Glasso, tuning="stars"),
}
OTHER_GRAPHS = {
    "Hubs": (("hub:5", "hub:20"), 100, "standard"),
    "Band": (("band:1", "band:3"), 100, "standard"),
    "Scale-free": (("scale-free:1", "scale-free:2"), 100, "standard"),
    "Varied strengths": (("NN:5", "RN:0.03", "BG:20", "hub:10", "scale-free:1"), 100, "varied"),
    "p = 30": (("NN:3", "BG:6", "RN:0.1", "hub:3", "band:2"), 30, "standard"),
    "p = 300": (("NN:5", "BG:75", "RN:0.01"), 300, "standard"),
}


def judged(found: np.ndarray, true: np.ndarray) -> dict[str, float]:
    counts = Counts(*(int(both.sum()) for both in (found & true, found & ~true, ~found & true, ~found & ~true)))
    return {name: values[0] for name, values in scores([counts]).items() if name in ("mcc", "false_share")}


def grid_trial(model: str, n: int, seed: int) -> tuple[list[dict], pd.DataFrame, dict]:
    simulation = ggmdesk.Simulation(model=model, n=n, seed=seed)
    values, strengths = simulation.values(), upper_triangle(simulation.truth().network.partial_correlation)
    true, bayes, tests = (
        strengths != 0,
        ggmdesk.SpikeSlab(n_jobs=1).fit(values),
        ggmdesk.EdgeTests(n_jobs=1).fit(values),
    )
    fitted = {
        "Bayesian": bayes,
        "Tests": tests,
        **{name: make(n_jobs=1).fit(values) for name, make in OTHER_METHODS.items()},
    }
    found = {name: upper_triangle(estimator.adjacency_) for name, estimator in fitted.items()}
    found["Plain prior"] = plain_prior.probabilities(values, seed) > 0.5
    coverage: dict = {"n": n, "Not converged": not bayes.network_.converged}
    for name, estimator in (("Exact", tests), ("Bayesian", bayes)):
        if estimator.ci_low_ is not None and estimator.ci_high_ is not None:
            covers = (upper_triangle(estimator.ci_low_) <= strengths) & (
                strengths <= upper_triangle(estimator.ci_high_)
            )
            for which, pairs in (("all pairs", true | ~true), ("true edges", true), ("its edges", found["Bayesian"])):
                coverage[f"{name}, {which}"] = covers[pairs].mean() if pairs.any() else np.nan
    coverage.pop("Exact, its edges", None)
    probabilities = pd.DataFrame({"family": model[:2], "probability": upper_triangle(bayes.probability_), "true": true})
    return (
        [{"method": name, "model": model, "n": n, **judged(e, true)} for name, e in found.items()],
        probabilities,
        coverage,
    )


def grid() -> None:
    trials = product(SPARSE_GRID, SIZES, range(FIRST_SEED, FIRST_SEED + 5))
    rows, probabilities, coverage = zip(*in_parallel(grid_trial, trials), strict=True)
    table = pd.DataFrame([row for trial_rows in rows for row in trial_rows])
    cells = table.pivot_table("mcc", ["model", "n"], "method")
    means = table.groupby("method")[["mcc", "false_share"]].mean()
    means.loc["Best classic method in each cell"] = cells[list(CLASSIC)].max(axis=1).mean(), np.nan
    print_frame(means.sort_values("mcc", ascending=False), 3)
    print_frame(table[table.method.isin(["Bayesian", "Tests"])].pivot_table(["mcc", "false_share"], "n", "method"), 2)
    pairs = pd.concat(probabilities)
    deciles = pairs.groupby(["family", np.minimum(pairs.probability * 10, 9).astype(int)])
    print_frame((deciles.true.mean() - deciles.probability.mean()).unstack(), 2)
    print_frame(pd.DataFrame(coverage).groupby("n").mean(), 3)


def other_trial(name: str, model: str, n: int, seed: int) -> list[dict]:
    _, p, strengths = OTHER_GRAPHS[name]
    simulation = ggmdesk.Simulation(model=model, p=p, n=n, strengths=strengths, seed=seed)
    values, true = simulation.values(), upper_triangle(simulation.truth().network.adjacency)
    learnt = upper_triangle(ggmdesk.SpikeSlab(n_jobs=1).fit(values).adjacency_)
    found = {"Learnt": learnt, "Plain": plain_prior.probabilities(values, seed) > 0.5}
    return [{"Graphs": name, "prior": prior, **judged(edges, true)} for prior, edges in found.items()]


def others() -> None:
    trials = [
        (name, model, n, FIRST_SEED + replicate)
        for name, (models, p, _) in OTHER_GRAPHS.items()
        for model, n, replicate in product(models, (30, 100, 300), range({30: 10, 100: 4, 300: 1}[p]))
    ]
    table = pd.DataFrame([row for rows in in_parallel(other_trial, trials) for row in rows])
    print_frame(table.pivot_table(["mcc", "false_share"], "Graphs", "prior", sort=False), 3)


def noise_trial(p: int, n: int, seed: int, with_bayes: bool) -> dict:
    values = np.random.default_rng([seed, p, n]).normal(size=(n, p))
    n_edges = ggmdesk.SpikeSlab(n_jobs=1).fit(values).network_.n_edges if with_bayes else np.nan
    any_passes = ggmdesk.EdgeTests(n_jobs=1).fit(values).network_.n_edges > 0
    return {"p": p, "n": n, "Bayesian edges": n_edges, "Runs in which a test passes": any_passes}


def noise() -> None:
    trials = [(p, n, FIRST_SEED + k, k < 30) for p, n, k in product((20, 50, 200), (30, 100, 500), range(300))]
    print_frame(pd.DataFrame(in_parallel(noise_trial, trials)).groupby(["p", "n"]).mean(), 2)


def real() -> None:
    rows = []
    for number in (1, 2):
        stem = f"data/benchmarks/dream4_size100_multifactorial_{number}"
        values, gold = pd.read_csv(shared(f"{stem}.tsv"), sep="\t"), pd.read_csv(shared(f"{stem}_gold.csv"))
        joined = np.zeros((100, 100), bool)
        joined[*(values.columns.get_indexer(gold.iloc[:, side]) for side in (0, 1))] = True
        precision = partial(average_precision_score, upper_triangle(joined | joined.T))
        seeds = range(FIRST_SEED, FIRST_SEED + 5)
        learnt = [precision(upper_triangle(ggmdesk.SpikeSlab(random_state=s).fit(values).probability_)) for s in seeds]
        plain = [precision(plain_prior.probabilities(values.to_numpy(), seed)) for seed in seeds]
        rows.append(
            (
                number,
                *(
                    f"{np.mean(precisions):.3f} ({min(precisions):.3f}–{max(precisions):.3f})"
                    for precisions in (learnt, plain)
                ),
            )
        )
    print_table(["DREAM4 network", "Learnt prior", "Plain prior"], rows)
    series = pd.read_csv(shared("data/files/GSE14520-GPL571_series_matrix.txt.gz"), sep="\t", comment="!", index_col=0)
    values = series.loc[series.var(axis=1).nlargest(100).index].T
    networks = [ggmdesk.SpikeSlab(random_state=FIRST_SEED + k).fit(values).network_ for k in range(10)]
    agreement = [jaccard(first, second) for k, first in enumerate(networks) for second in networks[:k]]
    print(f"GSE14520, Jaccard between seeds: mean {np.mean(agreement):.3f}, least {min(agreement):.3f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (grid, others, noise, real)}
    for name in sys.argv[1:] or parts:
        parts[name]()
