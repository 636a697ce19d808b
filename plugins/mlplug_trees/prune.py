"""Collapsing, and error-based pruning with subtree raising."""

import math
from typing import Any

import numpy as np

from mlplug.jit import inner_kernel, kernel
from mlplug_trees.arithmetic import EPS
from mlplug_trees.nodes import (
    Draft,
    Router,
    copy_members,
    distribute,
    enlarged,
    error_of,
    room_to_distribute,
    tally,
)
from mlplug_trees.sample import Sample, Settings

_VISIT, _REFILL, _JUDGE = range(3)
_NO_ROOM, _MET_MISSING = -1.0, -2.0  # Why a trial has to start again.
_SLACK = 0.1 + EPS  # The simpler tree wins unless its error is this much higher.


@inner_kernel
def collapse(nodes: np.ndarray) -> None:
    """Cut off subtrees that make no fewer training errors than a leaf. Children follow parents."""
    for number in range(len(nodes) - 1, -1, -1):
        node = nodes[number]
        if node.n_children:
            own_error, node.error = node.error, _error_below(nodes, number)
            if node.error >= own_error - 1e-3:
                node.n_children = 0


@kernel
def prune(draft: Draft, sample: Sample, router: Router, settings: Settings) -> None:
    """Judge each node after its children: it stays, becomes a leaf, or gives way to a child."""
    nodes, class_weights, members, n_nodes, top = draft
    arriving, trail = np.empty(sample.n_classes), np.empty((n_nodes, 3), np.int64)
    agenda = [(0, _VISIT)]
    while agenda:
        number, action = agenda.pop()
        node = nodes[number]
        if node.n_children == 0:
            node.error = _estimate(node.weight, class_weights[number], settings)
            continue
        children = range(node.first_child, node.first_child + node.n_children)

        if action == _VISIT:
            agenda.append((number, _JUDGE))
            for child in children:
                agenda.append((child, _VISIT))
        elif action == _REFILL:
            needed = top + room_to_distribute(router, node, node.stop - node.start)
            if needed > len(members):
                members = enlarged(members, top, needed)
            old_top, top = top, distribute(router, node, members, node.start, node.stop, top)
            node.has_missing = top > old_top
            agenda.append((number, _JUDGE))
            for child in children:
                bounds = router.bounds[child - node.first_child :]
                if _refill(nodes, class_weights, child, members, bounds, sample, arriving):
                    agenda.append((child, _REFILL))
        else:
            heaviest = _heaviest_child(nodes, number)
            as_leaf = _estimate(node.weight, class_weights[number], settings)
            as_tree, as_branch = _error_below(nodes, number), np.inf
            only_newcomers = not node.has_missing
            while settings.raise_subtrees and nodes[heaviest].n_children:
                draft = Draft(nodes, class_weights, members, n_nodes, top)
                as_branch = _try_raising(
                    draft, node, heaviest, only_newcomers, sample, router, settings, arriving, trail
                )
                if as_branch == _NO_ROOM:
                    members = enlarged(members, top, len(members))
                elif as_branch == _MET_MISSING:
                    only_newcomers = False
                else:
                    break
            if as_leaf - min(as_tree, as_branch) < _SLACK:
                node.n_children, node.error = 0, as_leaf
            elif as_branch - as_tree < _SLACK:
                raised = nodes[heaviest]
                node.feature, node.threshold = raised.feature, raised.threshold
                node.first_child, node.n_children = raised.first_child, raised.n_children
                agenda.append((number, _REFILL))
            else:
                node.error = as_tree


@inner_kernel(forceinline=False)
def _try_raising(
    draft: Draft,
    parent: Any,
    heaviest: int,
    only_newcomers: bool,
    sample: Sample,
    router: Router,
    settings: Settings,
    arriving: np.ndarray,
    trail: np.ndarray,
) -> float:
    """The estimated error of a child's subtree if it got all the rows of its parent.

    It is enough to send down the rows of the other branches, unless a missing value is met, whose
    shares they would change. The trial uses the free part of `members`, and changes nothing else.
    """
    nodes, class_weights, members, _, top = draft
    child = nodes[heaviest]
    if top + parent.stop - parent.start > len(members):
        return _NO_ROOM
    gap_start, gap_stop = (
        (child.start, child.stop) if only_newcomers else (parent.stop, parent.stop)
    )
    start = top
    for part in (members[parent.start : gap_start], members[gap_stop : parent.stop]):
        copy_members(part, members[top:])
        top += len(part)

    error = child.error if only_newcomers else 0.0
    trail[0, 0], trail[0, 1], trail[0, 2] = heaviest, start, top
    depth = 1
    while depth:
        depth -= 1
        reached, start, stop = trail[depth, 0], trail[depth, 1], trail[depth, 2]
        node = nodes[reached]
        if node.n_children == 0:
            weight = tally(members[start:stop], sample.classes, arriving)
            if only_newcomers:
                for label in range(len(arriving)):
                    arriving[label] += class_weights[reached, label]
                weight += node.weight
                error -= node.error
            error += _estimate(weight, arriving, settings)
            continue
        if top + room_to_distribute(router, node, stop - start) > len(members):
            return _NO_ROOM
        old_top, top = top, distribute(router, node, members, start, stop, top)
        if only_newcomers and (node.has_missing or top > old_top):
            return _MET_MISSING
        for branch in range(node.n_children):
            trail[depth, 0] = node.first_child + branch
            trail[depth, 1], trail[depth, 2] = router.bounds[branch], router.bounds[branch + 1]
            depth += trail[depth, 2] > trail[depth, 1]
    return error


@inner_kernel
def _refill(
    nodes: np.ndarray,
    class_weights: np.ndarray,
    number: int,
    members: np.ndarray,
    bounds: np.ndarray,
    sample: Sample,
    arriving: np.ndarray,
) -> bool:
    """Give a node its new rows. If nothing changes, its subtree needs no second pruning."""
    node = nodes[number]
    changed = bounds[1] - bounds[0] != node.stop - node.start
    node.start, node.stop = bounds[0], bounds[1]
    node.weight = tally(members[node.start : node.stop], sample.classes, arriving)
    for label in range(len(arriving)):
        changed |= class_weights[number, label] != arriving[label]
        class_weights[number, label] = arriving[label]
    return changed


@inner_kernel
def _error_below(nodes: np.ndarray, number: int) -> float:
    error, first = 0.0, nodes[number].first_child
    for child in range(first, first + nodes[number].n_children):
        error += nodes[child].error
    return error


@inner_kernel
def _heaviest_child(nodes: np.ndarray, number: int) -> int:
    """The last one wins a near tie."""
    heaviest, record = nodes[number].first_child, 0.0
    for child in range(heaviest, heaviest + nodes[number].n_children):
        if record - nodes[child].weight < EPS:
            heaviest, record = child, nodes[child].weight
    return heaviest


@inner_kernel
def _estimate(weight: float, class_weights: np.ndarray, settings: Settings) -> float:
    """The upper confidence limit of a leaf's errors."""
    if weight < EPS:
        return 0.0
    error = error_of(weight, class_weights)
    if settings.confidence > 0.5:
        return error
    if error >= 1:
        return _normal_limit(weight, error, settings.z)
    flawless = weight * (1 - settings.confidence ** (1 / weight))
    return (1 - error) * flawless + error * _normal_limit(weight, 1.0, settings.z)


@inner_kernel
def _normal_limit(weight: float, error: float, z: float) -> float:
    if error + 0.5 >= weight:
        return max(weight, error)
    rate, share = (error + 0.5) / weight, z * z / weight
    spread = z * math.sqrt((rate * (1 - rate) + share / 4) / weight)
    return weight * (rate + share / 2 + spread) / (1 + share)
