"""Reference values, and slow but plain versions of the error models to hold the fast ones to."""

import itertools
import json
import math
from pathlib import Path

import numpy as np
from scipy.special import beta as beta_function

REFERENCE = json.loads((Path(__file__).parents[2] / "data" / "reference.json").read_text())


def matrix(columns):
    return np.array([[bit == "1" for bit in column] for column in columns]).T


def loss(code, truth, answers):
    """Of minimum-Hamming decoding. None is a missing answer."""
    distances = [
        sum(answer is not None and answer != bit for answer, bit in zip(answers, row, strict=True)) for row in code
    ]
    return 1 - (distances[truth] == min(distances)) / distances.count(min(distances))


def brute_force_error(code, crowd, shares):
    """Sums over who guesses right, what the source guesses, and every vector of answers."""
    n_classes, n_answers = code.shape
    share, source_right = (crowd.copiers.share, crowd.copiers.reliability) if crowd.copiers else (0, 1)
    vectors = list(itertools.product([0, 1, None], repeat=n_answers))
    rights = {right: chance_of_guesses(right, crowd) for right in itertools.product([0, 1], repeat=n_answers)}
    error = 0
    for truth in range(n_classes):
        losses = np.array([loss(code.tolist(), truth, answers) for answers in vectors])
        when_wrong = np.delete(code, truth, axis=0).mean(axis=0)
        for source, (right, chance) in itertools.product(range(n_classes), rights.items()):
            yes = share * code[source] + (1 - share) * np.where(right, code[truth], when_wrong)
            chances = np.ones(1)
            for rate in yes:
                chances = np.kron(
                    chances, [(1 - crowd.missing) * (1 - rate), (1 - crowd.missing) * rate, crowd.missing]
                )
            of_source = source_right if source == truth else (1 - source_right) / (n_classes - 1)
            error += shares[truth] * of_source * chance * (chances @ losses)
    return error


def chance_of_guesses(right, crowd):
    """That just these workers guess right: in pairs, or seated at sources by the Chinese restaurant process."""
    if crowd.source_concentration is None:
        mean = crowd.mean_reliability
        pairs = [right[start : start + 2] for start in range(0, len(right), 2)]
        return math.prod(
            mean ** sum(pair) * (1 - mean) ** pair.count(0)
            + (len(pair) - 1) * (-1) ** sum(pair) * crowd.pair_covariance
            for pair in pairs
        )

    def seat(groups, waiting):
        if not waiting:
            return math.prod(chance_in_group(sum(group), group.count(0), crowd) for group in groups)
        worker, rest, seated = waiting[0], waiting[1:], len(right) - len(waiting)
        joining = sum(
            len(group) * seat([*groups[:at], [*group, worker], *groups[at + 1 :]], rest)
            for at, group in enumerate(groups)
        )
        alone = crowd.source_concentration * seat([*groups, [worker]], rest)
        return (joining + alone) / (seated + crowd.source_concentration)

    return seat([[right[0]]], right[1:])


def chance_in_group(n_right, n_wrong, crowd):
    if crowd.beta:
        return beta_function(crowd.beta[0] + n_right, crowd.beta[1] + n_wrong) / beta_function(*crowd.beta)
    mix = crowd.spammer_hammer
    kinds = [(mix.hammers, mix.hammer_reliability), (1 - mix.hammers, mix.spammer_reliability)]
    return sum(share * reliability**n_right * (1 - reliability) ** n_wrong for share, reliability in kinds)


def acted_out_error(code, right, rng):
    """The share of wrong labels when `right` says, by item and column, who guesses the true class."""
    n_classes, n_answers = code.shape
    truth = rng.integers(n_classes, size=(len(right), 1))
    guesses = np.where(right, truth, (truth + rng.integers(1, n_classes, size=right.shape)) % n_classes)
    answers = code[guesses, np.arange(n_answers)]
    agreements = (2.0 * answers - 1) @ code.T + rng.random((len(right), n_classes)) / 2
    return np.mean(agreements.argmax(axis=1) != truth[:, 0])
