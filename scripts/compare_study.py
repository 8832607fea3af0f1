"""Set the published study's results beside ours: ``python -m scripts.compare_study FOLDER``.

FOLDER is that of ``ggmdesk study --preset paper``. This prints the manual's tables and draws its figures.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import print_table, shared
from ggmdesk.figures.figure import Figure, LegendEntry, Line
from ggmdesk.figures.printing import figure_bytes
from ggmdesk.figures.study_plots import score_figure
from ggmdesk.palette import LIGHT
from ggmdesk.simulation.journal import read_study
from ggmdesk.simulation.outcomes import CELL, StudyResults

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SCORES = ["sensitivity", "specificity", "mcc"]
# Glasso's d_min in Maldonado and Ruiz (2022) at n = 30, 50, 100 and 200. 0 stands for "never informative".
PUBLISHED = {"BG": (0.03, 0.03, 0.04, 0.09), "NN": (0.04, 0.04, 0.08, 0.25), "RN": (0, 0, 0.10, 0.31)}
REFERENCE_REPLICATES = 4


def d_min_tables(results: StudyResults) -> None:
    wide, d_min = results.d_min_by_n(), results.d_min().set_index(["method", "family", "n"]).d_min
    rows = []
    for family, published in PUBLISHED.items():
        densities = np.unique(results.summary.query("family == @family and density > 0").density)
        for n, theirs in zip((30, 50, 100, 200), published, strict=True):
            steps = [np.abs(densities - value).argmin() for value in (theirs, d_min["glasso", family, n])]
            ours = wide.loc[("glasso", family), n]
            rows.append((family, n, theirs or "never informative", ours, abs(steps[0] - steps[1])))
    print_table(["Family", "n", "Published", "ggmdesk", "Steps apart"], rows)
    print_table(["Method", "Family", *(f"n = {n}" for n in wide.columns)], wide.reset_index().to_numpy().tolist())


def agreement_table(results: StudyResults, reference: pd.DataFrame) -> None:
    rows = []
    for name, theirs in reference.groupby("method"):
        theirs = theirs.assign(method=name.split("_")[0])
        both = results.summary.merge(theirs, on=CELL, suffixes=("", "_theirs"))
        gaps = both[SCORES].to_numpy() - both[[f"{score}_theirs" for score in SCORES]].to_numpy()
        share = np.sqrt(1 / REFERENCE_REPLICATES + 1 / both[["replicates"]].to_numpy())
        # The reference is rounded to three decimals.
        allowed = 3 * both[[f"{score}_sd" for score in SCORES]].to_numpy() * share + 0.0005
        is_close, is_blocks = ~(np.abs(gaps) > allowed).any(axis=1), both.family == "BG"
        sparse = both[both.density_theirs.between(0.001, 0.11)]
        rows.append(
            (
                name,
                " / ".join(f"{gap:.3f}" for gap in np.nanmean(np.abs(gaps), axis=0)),
                f"{is_close[is_blocks].sum()} of {is_blocks.sum()}",
                f"{is_close[~is_blocks].sum()} of {(~is_blocks).sum()}",
                f"{sparse.mcc.mean():.3f} / {sparse.mcc_theirs.mean():.3f}",
                f"{sparse.false_share.mean():.2f} / {sparse.false_share_theirs.mean():.2f}",
            )
        )
    header = ["Reference", "Mean gap: sensitivity / specificity / MCC", "BG cells within 3 SE", "NN and RN cells"]
    print_table([*header, "Sparse MCC: ours / theirs", "Sparse false share"], rows)


def glasso_beside_r(results: StudyResults, reference: pd.DataFrame) -> Figure:
    figures = [score_figure(results, score, "n", 0.7) for score in SCORES]
    in_r = reference[reference.method == "glasso_R_CVglasso"].sort_values("density")
    families = dict.fromkeys(model.family for model in results.design.models)
    rows = []
    for score, figure in zip(SCORES, figures, strict=True):
        row = []
        for family, plot in zip(families, figure.rows[0], strict=True):
            curves = in_r[in_r.family == family].dropna(subset=score).groupby("n")
            theirs = [
                Line(np.column_stack([np.sqrt(cells.density), cells[score]]), entry.colour, 0.7, dashed=True)
                for (_, cells), entry in zip(curves, figure.legend, strict=False)
            ]
            row.append(replace(plot, marks=[*plot.marks, *theirs], x=figure.rows[-1][0].x))
        rows.append(row)
    return Figure(rows, (183, 150), [*figures[0].legend[:-1], LegendEntry("R CVglasso", LIGHT.ink, 0.7, dashed=True)])


def main() -> None:
    results, reference = read_study(Path(sys.argv[1])), pd.read_csv(shared("reference/study.csv"))
    d_min_tables(results)
    agreement_table(results, reference)
    (IMAGES / "study-glasso.png").write_bytes(figure_bytes(glasso_beside_r(results, reference), "png"))
    (IMAGES / "study-mcc.png").write_bytes(figure_bytes(score_figure(results, "mcc", "n", 0.7), "png"))


if __name__ == "__main__":
    main()
