"""StepGraph's forward and backward search, from the correlation matrix alone.

Each gene owns a run of slots: the first stands for the gene, the others for its neighbours. A slot holds
a regression over those same genes, written as the weights of its residual: the first slot's uses all the
neighbours, and a neighbour's slot leaves that neighbour out.

A search at lower thresholds repeats the last one up to the first removal that it would not make, so each
search takes back the last one's steps from there and goes on.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggmdesk.estimators.solvers.batch import (
    BACKWARD_COEFFICIENT,
    CONVERGED,
    FORWARD_COEFFICIENT,
    LOG_DETERMINANT,
    N_EDGES,
    PARTIAL_CORRELATION,
    VALUE,
    VIOLATION,
    WORK,
    Batch,
)
from ggmdesk.jobs import CancelToken
from ggmdesk.kernels import as_index, inlined, kernel
from ggmdesk.kernels.rows import add_outer, argmax, combine_rows, padded, padded_copy
from ggmdesk.network.estimate import Estimate

_RIDGE = 1e-10  # keeps regressions on collinear genes finite
_EXPLAINED = 1e-7  # a gene with less residual variance than this takes no further edge
# With far more edges than the samples can support, the search may swap edges for ever without repeating itself.
# It is stopped after this many swaps in a row, plus one for each gene.
_SPARE_SWAPS = 50

# Arrays of these hold np.record, whose fields are attributes in plain Python as they are in a kernel.
_GENE = np.dtype(
    [
        ("n_slots", np.intp),  # in use: 1 + neighbours
        ("capacity", np.intp),
        ("first_slot", np.intp),
        ("first_weight", np.intp),
        ("refitted", np.intp),  # the clock when the gene's regression last changed
        ("scanned", np.intp),  # the clock when ``best`` was found
        ("partner", np.intp),
        ("weakest_slot", np.intp),
        ("pending", np.intp),
    ]
)
_STEP = np.dtype([("i", np.intp), ("j", np.intp), ("graph", np.uint64), ("removed_at", np.float64)])
_COUNTERS = np.dtype(
    [("clock", np.intp), ("slots", np.intp), ("weights", np.intp), ("steps", np.intp), ("work", np.intp)]
)
_ADDED = -1.0

# Rows of the per-gene vectors.
_VARIANCE, _SCALE, _BEST, _WEAKEST, _ROW, _PIVOT = range(6)


class _Search(NamedTuple):
    S: np.ndarray
    covariances: np.ndarray  # [m, i] is the covariance of gene m with gene i's residual
    block: np.ndarray
    vectors: np.ndarray
    genes: np.ndarray
    counters: np.ndarray
    members: np.ndarray  # by slot
    variances: np.ndarray  # by slot
    strengths: np.ndarray  # by slot: the backward step's signed correlation
    weights: np.ndarray
    steps: np.ndarray


def solve_path(
    correlation: np.ndarray, thresholds: Sequence[tuple[float, float]], cancel: CancelToken, max_neighbors: int
) -> Iterator[Estimate]:
    """Yield StepGraph's estimate (Zamar, Ruiz, Lafit and Nogales 2021) at each (forward, backward) pair of thresholds.

    ``correlation`` is (p, p). Neither threshold may rise from one pair to the next.
    """
    p = len(correlation)
    max_neighbors = min(max_neighbors, p - 1)
    search = _Search(
        padded_copy(correlation),
        padded_copy(correlation),
        padded(max_neighbors + 1, max_neighbors + 1),
        padded(_PIVOT + 1, p + 8),
        np.zeros(p, (np.record, _GENE)),
        np.zeros(1, (np.record, _COUNTERS)),
        np.empty(0, np.uint32),
        np.empty(0),
        np.empty(0),
        np.empty(0),
        np.empty(0, (np.record, _STEP)),
    )
    search = _enlarged(search, max_neighbors)
    batch = Batch.empty(len(thresholds), p, p * max_neighbors // 2, with_regressions=True)
    remaining = np.array(thresholds, float)
    while len(remaining):
        targets = remaining[: batch.size]
        done = _solve_batch(*search, targets, max_neighbors, *batch, cancel.flag)
        cancel.check()
        yield from batch.estimates(done)
        remaining = remaining[done:]
        if done < len(targets):
            search = _enlarged(search, max_neighbors)


def _enlarged(search: _Search, max_neighbors: int) -> _Search:
    """Grow every buffer to twice what it holds."""
    # On few genes, coming back for more would cost as much as the search.
    p, used = max(len(search.genes), 200), search.counters[0]
    slots = 2 * used["slots"] + 16 * p + 8 * (max_neighbors + 1)
    sizes = {
        "members": slots,
        "variances": slots,
        "strengths": slots,
        "weights": 2 * used["weights"] + 128 * p + 8 * (max_neighbors + 1) ** 2,
        "steps": 2 * used["steps"] + 8 * p,
    }
    larger = {}
    for name, size in sizes.items():
        old = getattr(search, name)
        larger[name] = np.empty(max(size, len(old)), old.dtype)
        larger[name][: len(old)] = old
    return search._replace(**larger)


@inlined
def _slot_of(members: np.ndarray, first_slot: int, gene: int) -> int:
    slot = first_slot + 1
    while members[slot] != gene:
        slot += 1
    return slot


@inlined
def _toggle(search: _Search, i: int, j: int, add: bool, max_neighbors: int) -> None:
    """Add j to gene i's neighbours or take it away."""
    gene, used, members = search.genes[i], search.counters[0], search.members
    gene.pending = 1
    if not add:
        gene.n_slots -= 1
        members[_slot_of(members, gene.first_slot, j)] = members[gene.first_slot + gene.n_slots]
        return
    if gene.n_slots == gene.capacity:
        gene.capacity = min(max(6, gene.capacity * 3 // 2), max_neighbors + 1)
        for x in range(gene.n_slots):
            members[used.slots + x] = members[gene.first_slot + x]
        gene.first_slot, gene.first_weight = used.slots, used.weights
        used.slots += gene.capacity
        used.weights += gene.capacity * gene.capacity
    members[gene.first_slot + gene.n_slots] = j
    gene.n_slots += 1


@inlined
def _regress(search: _Search, i: int, max_neighbors: int) -> None:
    """Refit gene i on its neighbours, and on all but one of them."""
    S, covariances, block, vectors, genes, counters, members, variances, _, weights, _ = search
    gene = genes[i]
    k = gene.n_slots
    own, own_weights = members[gene.first_slot :], weights[gene.first_weight :]
    row, pivot_row = vectors[_ROW], vectors[_PIVOT]
    for r in range(k):
        for c in range(k):
            block[r, c] = S[own[r], own[c]]
        block[r, r] += _RIDGE
    for x in range(8):
        pivot_row[k + x] = 0.0
    # Sweeping the neighbours leaves their inverse, the coefficients in column 0 and the variance at [0, 0].
    for c in range(1, k):
        scale = 1 / max(block[c, c], _RIDGE)
        for x in range(k):
            pivot_row[x] = block[c, x] * scale
        pivot_row[c] = scale
        for r in range(k):
            row[r], block[r, c] = block[r, c], 0.0
        add_outer(block, -1.0, row, k, pivot_row, k)
        for x in range(k):
            block[c, x] = pivot_row[x]
    variance = max(block[0, 0], _RIDGE)
    variances[gene.first_slot], own_weights[0] = variance, 1.0
    for c in range(1, k):
        own_weights[c] = -block[c, 0]
    for r in range(1, k):
        share = block[r, 0] / block[r, r]
        variances[gene.first_slot + r] = variance + share * block[r, 0]
        own_weights[r * k] = 1.0
        for c in range(1, k):
            own_weights[r * k + c] = own_weights[c] + share * block[r, c]
    combine_rows(row, own_weights, S, own, k, 0, len(genes))
    for m in range(len(genes)):
        covariances[m, i] = row[m]
    vectors[_VARIANCE, i] = variance
    is_open = k <= max_neighbors and variance > _EXPLAINED
    vectors[_SCALE, i] = 1 / np.sqrt(variance) if is_open else 0.0
    counters[0].clock += 1
    counters[0].work += 4 * k * (2 * k * k + len(genes))
    gene.refitted, gene.pending = counters[0].clock, 0
    vectors[_BEST, i] = np.inf


@inlined
def _find_weakest(search: _Search, i: int) -> None:
    gene, weakest = search.genes[i], np.inf
    for slot in range(gene.first_slot + 1, gene.first_slot + gene.n_slots):
        if abs(search.strengths[slot]) < weakest:
            weakest, gene.weakest_slot = abs(search.strengths[slot]), slot
    search.vectors[_WEAKEST, i] = -weakest


@inlined
def _score_edges(search: _Search, i: int) -> None:
    """Update the backward step's correlation on each edge of gene i."""
    S, _, _, vectors, genes, _, members, variances, strengths, weights, _ = search
    gene, row, p = genes[i], vectors[_ROW], len(genes)
    k, own = gene.n_slots, members[gene.first_slot :]
    for r in range(1, k):
        other = genes[own[r]]
        slot = _slot_of(members, other.first_slot, i)
        theirs = members[other.first_slot :]
        their_weights = weights[other.first_weight + (slot - other.first_slot) * other.n_slots :]
        own_weights = weights[gene.first_weight + r * k :]
        covariance = 0.0
        # Whole rows in vectors beat picking out single entries unless the genes are many.
        if p < 12 * other.n_slots:
            combine_rows(row, own_weights, S, own, k, 0, p)
            for c in range(other.n_slots):
                covariance += their_weights[c] * row[theirs[c]]
        else:
            for a in range(k):
                partial_sum = 0.0
                for c in range(other.n_slots):
                    partial_sum += their_weights[c] * S[own[a], theirs[c]]
                covariance += own_weights[a] * partial_sum
        strength = covariance / np.sqrt(variances[gene.first_slot + r] * variances[slot])
        strengths[gene.first_slot + r] = strengths[slot] = min(max(strength, -1.0), 1.0)
        if -abs(strengths[slot]) > vectors[_WEAKEST, own[r]] or slot == other.weakest_slot:
            _find_weakest(search, own[r])
    _find_weakest(search, i)


@inlined
def _best_candidate(search: _Search) -> int:
    """The gene whose ``partner`` makes the unjoined pair with the most correlated residuals.

    A pair's current value is covered by whichever of its genes was scanned later, so a gene is scanned
    again only when it comes out on top with a value that is out of date.
    """
    _, covariances, _, vectors, genes, counters, members, _, _, weights, _ = search
    row, scale, best, p = vectors[_ROW], vectors[_SCALE], vectors[_BEST], len(genes)
    while True:
        i = argmax(best, p)
        gene = genes[i]
        if gene.scanned >= max(gene.refitted, genes[gene.partner].refitted):
            return i
        own = members[gene.first_slot :]
        combine_rows(row, weights[gene.first_weight :], covariances, own, gene.n_slots, 0, p)
        for m in range(p):
            row[m] = abs(row[m]) * scale[m]
        for x in range(gene.n_slots):
            row[own[x]] = 0.0
        gene.partner, gene.scanned = argmax(row, p), counters[0].clock
        best[i] = row[gene.partner] * scale[i]


@inlined
def _edge_hash(i: int, j: int) -> np.uint64:
    """SplitMix64 of the pair. A graph's hash is the exclusive or of its edges'."""
    x = np.uint64(min(i, j) << 32 | max(i, j)) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@inlined
def _has_repeated(steps: np.ndarray, count: int) -> bool:
    """Whether the graph, at the end of a round, is one that an earlier round started from."""
    # A round that removes nothing grows the graph for good, so only the latest swaps can undo each other.
    for back in range(1, _swaps_in_a_row(steps, count) + 1):
        if steps[count - 1 - 2 * back].graph == steps[count - 1].graph:
            return True
    return False


@inlined
def _swaps_in_a_row(steps: np.ndarray, count: int) -> int:
    """How many of the latest rounds each added one edge and removed another."""
    swaps = 0
    while count - 2 * swaps > 2 and steps[count - 2 * swaps - 1].removed_at != _ADDED:
        swaps += 1
    return swaps


@inlined
def _search(
    search: _Search, forward: float, backward: float, max_neighbors: int, changed: np.ndarray, cancelled: np.ndarray
) -> bool:
    """Search on until no pair reaches ``forward``. False if it was stopped or a buffer is full."""
    _, _, _, vectors, genes, counters, members, _, _, weights, steps = search
    p, used = len(genes), counters[0]
    shared = 0
    while shared < used.steps and steps[shared].removed_at <= backward:
        shared += 1
    while used.steps > shared:
        used.steps -= 1
        step = steps[used.steps]
        _toggle(search, step.i, step.j, step.removed_at != _ADDED, max_neighbors)
        _toggle(search, step.j, step.i, step.removed_at != _ADDED, max_neighbors)
    n_changed = 0
    for i in range(p):
        if genes[i].pending:
            changed[n_changed] = i
            n_changed += 1

    widest = max_neighbors + 1
    while True:
        for x in range(n_changed):
            _regress(search, changed[x], max_neighbors)
        for x in range(n_changed):
            _score_edges(search, changed[x])
        full = (
            used.steps == len(steps)
            or used.slots + 2 * widest > len(members)
            or used.weights + 2 * widest * widest > len(weights)
        )
        if full or cancelled[0]:
            return False
        i = argmax(vectors[_WEAKEST], p)
        removed_at = -vectors[_WEAKEST, i]
        after_addition = used.steps > 0 and steps[used.steps - 1].removed_at == _ADDED
        if after_addition and removed_at <= backward:
            j = as_index(members[genes[i].weakest_slot])
        else:
            if _has_repeated(steps, used.steps) or _swaps_in_a_row(steps, used.steps) >= _SPARE_SWAPS + p:
                break
            i = _best_candidate(search)
            j, removed_at = genes[i].partner, _ADDED
            if not vectors[_BEST, i] >= forward:
                break
        _toggle(search, i, j, removed_at == _ADDED, max_neighbors)
        _toggle(search, j, i, removed_at == _ADDED, max_neighbors)
        changed[0], changed[1], n_changed = i, j, 2
        graph = steps[used.steps - 1].graph if used.steps else np.uint64(0)
        step = steps[used.steps]
        step.i, step.j, step.graph, step.removed_at = i, j, graph ^ _edge_hash(i, j), removed_at
        used.steps += 1
    return True


@inlined
def _record(search: _Search, edge_index: np.ndarray, edge_values: np.ndarray, diagonal: np.ndarray) -> int:
    """Write the present graph into one entry of the batch, and return its number of edges."""
    _, covariances, _, vectors, genes, _, members, _, strengths, weights, _ = search
    n_edges = 0
    for i in range(len(genes)):
        gene = genes[i]
        diagonal[i] = 1 / vectors[_VARIANCE, i]
        for slot in range(gene.first_slot + 1, gene.first_slot + gene.n_slots):
            j = members[slot]
            if j > i:
                covariance = 0.0
                for x in range(gene.n_slots):
                    covariance += weights[gene.first_weight + x] * covariances[members[gene.first_slot + x], j]
                other = genes[j]
                back = _slot_of(members, other.first_slot, i) - other.first_slot
                edge_index[n_edges, 0], edge_index[n_edges, 1] = i, j
                edge_values[VALUE, n_edges] = covariance * diagonal[i] / vectors[_VARIANCE, j]
                edge_values[PARTIAL_CORRELATION, n_edges] = strengths[slot]
                edge_values[FORWARD_COEFFICIENT, n_edges] = -weights[gene.first_weight + slot - gene.first_slot]
                edge_values[BACKWARD_COEFFICIENT, n_edges] = -weights[other.first_weight + back]
                n_edges += 1
    return n_edges


@kernel
def _solve_batch(
    S: np.ndarray, covariances: np.ndarray, block: np.ndarray, vectors: np.ndarray, genes: np.ndarray,
    counters: np.ndarray, members: np.ndarray, variances: np.ndarray, strengths: np.ndarray, weights: np.ndarray,
    steps: np.ndarray, thresholds: np.ndarray, max_neighbors: int, edge_index: np.ndarray, edge_values: np.ndarray,
    diagonals: np.ndarray, scalars: np.ndarray, cancelled: np.ndarray,
) -> int:  # fmt: skip
    """Search at each of the (k, 2) thresholds, and return how many were done before a cancel or a full buffer.

    The other arguments are the fields of `_Search` and `Batch`.
    """
    search = _Search(S, covariances, block, vectors, genes, counters, members, variances, strengths, weights, steps)
    p, used = len(genes), counters[0]
    if used.clock == 0:
        used.clock, used.slots, used.weights = 1, p, p
        for i in range(vectors.shape[1]):
            vectors[_WEAKEST, i] = -np.inf
        for i in range(p):
            gene = genes[i]
            gene.n_slots = gene.capacity = gene.refitted = 1
            gene.first_slot = gene.first_weight = members[i] = i
            weights[i] = vectors[_VARIANCE, i] = vectors[_SCALE, i] = 1.0
            vectors[_BEST, i] = np.inf
    for k in range(len(thresholds)):
        if not _search(search, thresholds[k, 0], thresholds[k, 1], max_neighbors, edge_index[k].reshape(-1), cancelled):
            return k
        scalars[k, N_EDGES] = _record(search, edge_index[k], edge_values[k], diagonals[k])
        scalars[k, LOG_DETERMINANT], scalars[k, VIOLATION] = np.nan, 0.0
        scalars[k, WORK], used.work = used.work, 0
        scalars[k, CONVERGED] = _swaps_in_a_row(steps, used.steps) < _SPARE_SWAPS + p
    return len(thresholds)
