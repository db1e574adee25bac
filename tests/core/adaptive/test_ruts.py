import numpy as np
import pytest

from crowdcode.core.adaptive.ruts import UNDATED, ruts_of
from crowdcode.core.answers import DIRECT, Answers

N_WORKERS, N_ITEMS, CAREFUL = 6, 200, 3
seeds = pytest.mark.parametrize("seed", range(5))


def batches(seed, items_of, label_of):
    """Each worker has six turns of 20 items. The answers come in the order of their items, as from a database."""
    rng, rows = np.random.default_rng(seed), []
    for worker in range(N_WORKERS):
        for turn, items in enumerate(items_of(rng).reshape(6, 20)):
            rows += [(item, worker, label_of(rng, worker, turn, item), turn) for item in items]
    item, worker, value, turns = np.array(sorted(rows)).T
    return Answers(
        item, worker, np.full(len(item), DIRECT), value, list(map(str, range(400))), N_WORKERS, "abcd"
    ), turns


def any_items(rng):
    return rng.permutation(N_ITEMS)[:120]


def seen(rng, true_class, accuracy=0.85):
    return true_class if rng.random() < accuracy else rng.integers(4)


def tiring(rng, worker, turn, item):
    return seen(rng, 2, 0.95) if worker < 4 and turn >= CAREFUL else seen(rng, item % 4)


@seeds
def test_a_rut_is_found_in_any_place_and_despite_slips(seed):
    ruts = ruts_of(*batches(seed, any_items, tiring))
    assert sorted(ruts) == [0, 1, 2, 3]
    assert set(ruts.values()) <= {CAREFUL - 1, CAREFUL}


def test_imported_answers_have_no_order():
    answers, turns = batches(0, any_items, tiring)
    assert ruts_of(answers, np.full_like(turns, UNDATED)) == {}


@seeds
@pytest.mark.parametrize("n_early", [0, 20])
def test_added_items_that_are_all_of_one_class_make_no_rut(seed, n_early):
    def old_and_then_added(rng):
        added = N_ITEMS + rng.permutation(100)
        early = rng.permutation([*rng.permutation(N_ITEMS)[: 60 - n_early], *added[:n_early]])
        return np.append(early, added[n_early : n_early + 60])

    def honest(rng, worker, turn, item):
        return seen(rng, item % 4 if item < N_ITEMS else 0, 0.9)

    assert ruts_of(*batches(seed, old_and_then_added, honest)) == {}
