"""EME's genetic algorithm. A population is individuals × members × k label numbers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_LEAST_WEIGHT = 0.1  # Any label can enter a subset, however unrelated.


class Evolved(NamedTuple):
    """The best ensemble, and each generation's least and mean cost, from the random start on."""

    best: np.ndarray
    least_costs: np.ndarray
    mean_costs: np.ndarray


def evolve(
    population: np.ndarray,
    cost_of: Callable[[np.ndarray], np.ndarray],
    affinity: np.ndarray,
    generations: int,
    crossover: float,
    mutation: float,
    rng: np.random.Generator,
) -> Evolved:
    costs = cost_of(population)
    history = [costs]
    for _ in range(generations):
        children = population[select(costs, rng)]
        cross(children, crossover, rng)
        mutate(children, mutation, affinity, rng)
        child_costs = cost_of(children)

        elite, worst = costs.argmin(), child_costs.argmax()
        if costs[elite] < child_costs.min():
            children[worst], child_costs[worst] = population[elite], costs[elite]
        population, costs = children, child_costs
        history.append(costs)
    return Evolved(population[costs.argmin()], np.min(history, axis=1), np.mean(history, axis=1))


def select(costs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The winners of tournaments of two."""
    first, second = rng.integers(len(costs), size=(2, len(costs)))
    return np.where(costs[first] <= costs[second], first, second)


def cross(population: np.ndarray, probability: float, rng: np.random.Generator) -> None:
    """Pair up those who mate. A pair swaps the members at each position with even odds."""
    mating = np.flatnonzero(rng.random(len(population)) < probability)
    pairs, positions = np.nonzero(rng.random((len(mating) // 2, population.shape[1])) < 0.5)
    one, other = (mating[2 * pairs], positions), (mating[2 * pairs + 1], positions)
    population[one], population[other] = population[other], population[one]


def mutate(
    population: np.ndarray, probability: float, affinity: np.ndarray, rng: np.random.Generator
) -> None:
    """In every member of a mutant, one label gives way to one related to those that stay."""
    k, n_labels = population.shape[2], len(affinity)
    mutants = np.flatnonzero(rng.random(len(population)) < probability)
    if k == n_labels:
        return
    subsets = population[mutants].reshape(-1, k)
    each, leaving = np.arange(len(subsets)), rng.integers(k, size=len(subsets))
    weights = _LEAST_WEIGHT + affinity[subsets].sum(axis=1) - affinity[subsets[each, leaving]]
    weights[each[:, None], subsets] = 0
    wheel = weights.cumsum(axis=1)
    spins = rng.random((len(subsets), 1)) * wheel[:, -1:]
    subsets[each, leaving] = (wheel > spins).argmax(axis=1)
    population[mutants] = np.sort(subsets, axis=1).reshape(-1, *population.shape[1:])


def label_affinity(Y: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """|φ|, the absolute correlation of each two labels; 0 where one is constant."""
    shares = np.ones(len(Y)) if weights is None else weights
    centred = (Y - np.average(Y, axis=0, weights=shares)) * np.ptp(Y[shares > 0], axis=0)
    covariance = (centred.T * shares) @ centred
    spreads = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    return np.abs(np.divide(covariance, spreads, out=np.zeros_like(spreads), where=spreads > 0))
