"""Small jobs for every method and kernel. As a program, it pickles their results into the file that it is given."""

import pickle
import sys
from pathlib import Path

import numpy as np

from ggmdesk.estimators.fitting import fit_network
from ggmdesk.estimators.registry import METHODS
from ggmdesk.estimators.solvers import glasso
from ggmdesk.gui.widgets.plots.raster import Strokes, stroked
from ggmdesk.jobs import CancelToken, Pool
from ggmdesk.network.forces import by_forces
from ggmdesk.network.structure import betweenness
from ggmdesk.prepare import Dataset
from ggmdesk.tables import Reading, Source, open_source


def dense(estimate):
    matrix = np.zeros((len(estimate.diagonal),) * 2)
    matrix[*np.sort(estimate.edge_index).T] = estimate.values
    return matrix


def small_fits():
    rng, cancel = np.random.default_rng(0), CancelToken()
    dataset, found = Dataset.of(rng.normal(size=(80, 3)).cumsum(axis=1)), {}
    with Pool(1) as pool:
        for name in sorted(METHODS.keys() - {"consensus"}):  # that only counts the others' edges
            # Cross-validation would take ten seconds in plain Python.
            method = METHODS[name](**({"penalty": 0.1} if "penalty" in METHODS[name].model_fields else {}))
            found[name] = dense(fit_network(method, dataset, 0, pool.job_group()).estimate)
    # So dense that genes are solved in blocks, and so many that a row has no padding to read into.
    correlation = np.corrcoef((rng.normal(size=(200, 48)) + rng.normal(size=(200, 1))).T)
    found["block lasso"] = dense(list(glasso.solve_path(correlation, [0.3], cancel))[-1])
    text = 'gene,a,b,c\n"x",1e300,-2.5e-3,4\ny,12345678901234567890,+7,0.1\n'
    found["reading"] = np.array(open_source(Source.of_text("", text), cancel).read(Reading(genes_in="rows")).values)
    found["betweenness"] = betweenness(4, np.array([[0, 1], [1, 2], [1, 3]]), cancel)
    found["layout"] = by_forces(2, np.array([[0, 1]]), np.ones(1), cancel)
    image = stroked([Strokes(rng.uniform(-5, 25, (6, 2, 2)), "teal", 2.5, 0.7, 4, 2)], 20, 20)
    found["drawing"] = np.frombuffer(image.constBits(), np.uint8).copy()
    return found


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(small_fits()))
