"""A tree under construction, and how its rows travel from a node to its branches."""

from typing import Any, NamedTuple

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS, majority
from mlplug_trees.cells import Cells, value_at

# A node's children are adjacent; a leaf has none. A nominal test has the threshold NaN.
_LASTING = [
    ("threshold", "f8"),
    ("weight", "f8"),
    ("feature", "i4"),
    ("first_child", "i4"),
    ("n_children", "i4"),
]
FINISHED_NODE = np.dtype(_LASTING, align=True)
NODE = np.dtype(
    [
        *_LASTING,
        ("start", "i8"),  # Its rows are members[start:stop].
        ("stop", "i8"),
        ("error", "f8"),  # Of the whole subtree: observed when collapsing, estimated when pruning.
        ("has_missing", "?"),  # Some of its rows lack the value that it tests.
    ],
    align=True,
)
# A row at a node: its number in the sample, its row in the table, and its weight there.
MEMBER = np.dtype([("id", "u4"), ("row", "u4"), ("weight", "f8")], align=True)


class Draft(NamedTuple):
    """The arrays have room to spare: `n_nodes` and `n_members` say how much is in use."""

    nodes: np.ndarray
    class_weights: np.ndarray
    members: np.ndarray
    n_nodes: int
    n_members: int


class Router(NamedTuple):
    """What `distribute` reads, and its working space. It leaves its result in `bounds`."""

    cells: Cells
    has_missing: bool
    bounds: np.ndarray
    shares: np.ndarray
    branches: np.ndarray


@kernel
def new_router(cells: Cells, has_missing: bool, most_branches: int, n_rows: int) -> Router:
    bounds, branches = np.empty(most_branches + 2, np.int64), np.empty(n_rows, np.uint32)
    return Router(cells, has_missing, bounds, np.empty(most_branches + 1), branches)


@kernel
def enlarged(array: np.ndarray, used: int, needed: int) -> np.ndarray:
    larger = np.empty((2 * needed,) + array.shape[1:], array.dtype)  # noqa: RUF005
    old, new = array.reshape(-1), larger.reshape(-1)
    for place in range(used * (array.size // len(array))):
        new[place] = old[place]
    return larger


@inner_kernel
def branch_of(threshold: float, value: float) -> int:
    return int(value) if np.isnan(threshold) else int(value > threshold)


@inner_kernel
def room_to_distribute(router: Router, test: Any, n_rows: int) -> int:
    return n_rows * (test.n_children if router.has_missing else 1)


@inner_kernel
def distribute(
    router: Router, test: Any, members: np.ndarray, start: int, stop: int, top: int
) -> int:
    """Send members[start:stop] down a test. Branch b gets members[bounds[b]:bounds[b + 1]].

    The rows are rearranged where they stand, unless some lack the value. Those enter every branch
    with a share of their weight, so the branches are stored from `top` on. Returns the new top.
    """
    rows, bounds, shares = members[start:stop], router.bounds, router.shares
    branches, missing = router.branches, test.n_children
    ends = bounds[1:]
    for branch in range(missing + 1):
        ends[branch] = 0
    for i in range(len(rows)):
        value = value_at(router.cells, rows[i].row, test.feature)
        branches[i] = missing if np.isnan(value) else branch_of(test.threshold, value)
        ends[branches[i]] += 1
    n_missing = ends[missing]
    if n_missing:
        _find_shares(rows, branches, shares[: missing + 1])

    place = bounds[0] = top
    for branch in range(missing):
        size = ends[branch] + (n_missing if n_missing and shares[branch] > EPS else 0)
        ends[branch] = place
        place += size
    for i in range(len(rows)):
        if branches[i] != missing:
            members[np.uint64(ends[branches[i]])] = rows[i]
            ends[branches[i]] += 1
            continue
        for branch in range(missing):
            if shares[branch] > EPS:
                members[ends[branch]] = rows[i]
                members[ends[branch]].weight *= shares[branch]
                ends[branch] += 1
    if n_missing:
        return place

    copy_members(members[top:place], rows)
    for branch in range(missing + 1):
        bounds[branch] += start - top
    return top


@inner_kernel
def _find_shares(rows: np.ndarray, branches: np.ndarray, shares: np.ndarray) -> None:
    """Each branch's share of the known weight. The last place collects the missing weight."""
    n_branches, known = len(shares) - 1, 0.0
    for branch in range(len(shares)):
        shares[branch] = 0.0
    for i in range(len(rows)):
        shares[branches[i]] += rows[i].weight
    for branch in range(n_branches):
        known += shares[branch]
    for branch in range(n_branches):
        shares[branch] = 1 / n_branches if known < EPS else shares[branch] / known


@inner_kernel
def copy_members(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inner_kernel
def tally(rows: np.ndarray, classes: np.ndarray, class_weights: np.ndarray) -> float:
    """Fill in the class weights of some rows, and return their sum."""
    for label in range(len(class_weights)):
        class_weights[label] = 0.0
    for i in range(len(rows)):
        class_weights[classes[rows[i].id]] += rows[i].weight
    total = 0.0
    for weight in class_weights:
        total += weight
    return total


@inner_kernel
def error_of(weight: float, class_weights: np.ndarray) -> float:
    return weight - class_weights[majority(class_weights)]
