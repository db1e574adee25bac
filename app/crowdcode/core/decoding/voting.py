"""The two decoders of Vempaty, Varshney and Varshney, which treat all workers alike and look at one item at a time."""

from collections.abc import Callable

import numpy as np

from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Floats
from crowdcode.core.decoding.labels import Labels, choose_labels
from crowdcode.core.decoding.pages import Page, paginate
from crowdcode.core.decoding.probability import row_max

# How often an item's workers know its class and do not guess: five equally likely values, from Beta(3, 2).
_SKILLS = (0.32, 0.49, 0.61, 0.73, 0.86)


def hamming(answers: Answers) -> Labels:
    """The class that the fewest answers contradict."""
    return _vote(answers, lambda page: np.ones(len(page.row)))


def majority(answers: Answers) -> Labels:
    """Vote on each distinct question, and take the class that the fewest verdicts contradict.

    A drawn vote gives no verdict. Direct labels are a plurality vote.
    """
    first_alike: dict[tuple[int, ...], int] = {}
    distinct = [first_alike.setdefault(tuple(yes), number) for number, yes in enumerate(answers.yes_sets)]
    ballots = np.array([*distinct, len(distinct)])  # DIRECT indexes the last

    def share_of_verdict(page: Page) -> Floats:
        _, vote = np.unique(page.item * len(ballots) + ballots[page.question], return_inverse=True)
        margin = np.abs(np.bincount(vote, np.where(page.yes, 1, -1)))[vote]
        return np.where(page.direct, 1.0, (margin > 0) / np.maximum(margin, 1))

    return _vote(answers, share_of_verdict)


def _vote(answers: Answers, weigh: Callable[[Page], Floats]) -> Labels:
    pages = paginate(answers)
    return choose_labels(answers, ((page.items, page.tally(weigh(page)), _posterior(page)) for page in pages))


def _posterior(page: Page) -> Floats:
    """Class probabilities from an item's own answers, under the paper's guess model with an unknown reliability."""
    odds = np.zeros((page.n_items, page.n_classes))
    peak = np.full((page.n_items, 1), -np.inf)
    for skill in _SKILLS:
        by_guess = (1 - skill) * page.chance
        all_guessed = np.bincount(page.item, np.log(by_guess), page.n_items)
        log_likelihood = page.tally(np.log1p(skill / by_guess)) + all_guessed[:, None]
        higher = np.maximum(peak, row_max(log_likelihood)[:, None])
        odds, peak = odds * np.exp(peak - higher) + np.exp(log_likelihood - higher), higher
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
