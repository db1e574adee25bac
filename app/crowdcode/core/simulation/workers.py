"""How simulated people answer."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import TypeAlias

Answerer: TypeAlias = Callable[[Hashable, int, tuple[int, ...]], bool | None]
"""From an item's key, its true class and a question's yes classes, to yes, no or "can't tell"."""


@dataclass(frozen=True)
class SimulatedWorker:
    id: str
    answer: Answerer
    batches: int | None
    """How many assignments she takes. With None she returns until there is no work for her."""

    abandons: bool = False
    """Whether she walks away from her last assignment without answering it."""


def guess_class(true_class: int, reliability: float, n_classes: int, random: Random) -> int:
    """The paper's model: the true class with probability `reliability`, otherwise any wrong one."""
    if random.random() < reliability:
        return true_class
    return (true_class + random.randrange(1, n_classes)) % n_classes


def guessing(reliability: float, n_classes: int, random: Random) -> Answerer:
    """She guesses each item's class once, and answers every question about the item for that guess."""
    guesses: dict[Hashable, int] = {}

    def answer(item: Hashable, true_class: int, yes: tuple[int, ...]) -> bool:
        if item not in guesses:
            guesses[item] = guess_class(true_class, reliability, n_classes, random)
        return guesses[item] in yes

    return answer


def flipping(error: float, difficulty: Callable[[tuple[int, ...]], float], random: Random) -> Answerer:
    """Each answer is wrong with probability `error`, times the question's difficulty, however few classes it lists."""
    return lambda item, true_class, yes: (true_class in yes) != (random.random() < min(0.5, error * difficulty(yes)))


def turning(first: Answerer, later: Answerer, after: int) -> Answerer:
    """She answers in one way for `after` answers, then in another."""
    given = 0

    def answer(item: Hashable, true_class: int, yes: tuple[int, ...]) -> bool | None:
        nonlocal given
        given += 1
        return (first if given <= after else later)(item, true_class, yes)

    return answer


def skipping(answerer: Answerer, share: float, random: Random) -> Answerer:
    """She cannot tell on a share of her tasks."""
    return lambda item, true_class, yes: None if random.random() < share else answerer(item, true_class, yes)


def shared_source(reliability: float, n_classes: int, seed: int) -> Answerer:
    """One opinion per item, the same for everyone who copies it, whatever the order in which they ask."""

    @cache
    def opinion(item: Hashable, true_class: int) -> int:
        return guess_class(true_class, reliability, n_classes, Random(f"source {seed} {item}"))

    return lambda item, true_class, yes: opinion(item, true_class) in yes
