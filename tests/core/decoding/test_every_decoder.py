"""What holds whichever decoder is chosen."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.decoding_crowds import halves, simulate
from crowdcode.core.answers import DIRECT, MISSING, Answers
from crowdcode.core.decoding import DECODERS, NO_LABEL, decode
from crowdcode.core.decoding.kos import kos
from crowdcode.core.errors import InvalidInput

every_decoder = pytest.mark.parametrize("decoder", DECODERS)


def answers_of(rows, n_items, classes="ab", yes_sets=(), **more):
    """Each row is an item, a worker, a question and a value."""
    item, worker, question, value = np.array(rows, dtype=int).reshape(-1, 4).T
    ids = [f"item {number}" for number in range(n_items)]
    return Answers(
        item, worker, question, value, ids, worker.max(initial=-1) + 1, classes, [(yes,) for yes in yes_sets], **more
    )


def renumbered(answers, seed):
    """The same answers with rows, items, workers and classes in another order. Also the new item and class numbers."""
    rng = np.random.default_rng(seed)
    sizes = len(answers.item), answers.n_items, answers.n_workers + 3, answers.n_classes
    rows, items, workers, classes = map(rng.permutation, sizes)
    value = np.where(answers.question == DIRECT, classes[answers.value], answers.value)
    changed = replace(
        answers,
        item=items[answers.item][rows],
        worker=workers[answers.worker][rows],
        question=answers.question[rows],
        value=value[rows],
        item_ids=[answers.item_ids[old] for old in np.argsort(items)],
        n_workers=len(workers),
        classes=[answers.classes[old] for old in np.argsort(classes)],
        options=[(tuple(sorted(classes[list(yes)].tolist())),) for (yes,) in answers.options],
    )
    return changed, items, classes


@every_decoder
@pytest.mark.parametrize(("yes_no", "copiers"), [(False, 0), (True, 0), (False, 0.3)])
def test_no_order_decides_anything(decoder, yes_no, copiers):
    crowd = simulate("fair", 5, 300, 6 if copiers or yes_no else 2, 30, copiers=copiers)
    answers = crowd.asked(halves(5, 8)).answers if yes_no else crowd.answers
    changed, items, classes = renumbered(answers, seed=1)

    before, after = decode(answers, decoder), decode(changed, decoder)

    assert (after.label[items] == classes[before.label]).all()
    assert (after.tied[items] == before.tied).all()
    assert after.confidence[items] == pytest.approx(before.confidence, abs=1e-5)


@every_decoder
def test_renamed_classes_change_only_ties(decoder):
    answers = simulate("fair", 4, 200, 4, 20).answers
    before, after = decode(answers, decoder), decode(replace(answers, classes=["鳥", "", "0", "a b"]), decoder)
    assert (after.label == before.label)[~before.tied].all()
    assert after.confidence == pytest.approx(before.confidence)


@every_decoder
def test_ties_are_flagged_and_favour_no_class(decoder):
    rows = [(item, 2 * item + label, DIRECT, label) for item in range(400) for label in (0, 1)]
    labels = decode(answers_of(rows, 400), decoder)
    assert labels.tied.all()
    assert labels.confidence == pytest.approx(0.5)
    assert 0.42 < labels.label.mean() < 0.58


@every_decoder
@pytest.mark.parametrize("n_items", [0, 3])
def test_no_answers(decoder, n_items):
    labels = decode(answers_of([], n_items, "abcd"), decoder)
    assert labels.label.tolist() == [NO_LABEL] * n_items
    assert not labels.tied.any()
    assert labels.confidence == pytest.approx([0.25] * n_items)
    assert labels.estimated_error == (1 if n_items else 0)


@every_decoder
def test_missing_is_never_no(decoder):
    rows = [(0, 0, 0, 1), (0, 1, 0, MISSING), (0, 2, 0, MISSING), (1, 1, 0, MISSING), (2, 1, DIRECT, MISSING)]
    labels = decode(answers_of(rows, 3, yes_sets=[(1,)], n_standing=1), decoder)
    assert labels.label.tolist() == [1, NO_LABEL, NO_LABEL]
    assert labels.answers.tolist() == [3, 1, 1]


@every_decoder
def test_only_missing_answers(decoder):
    labels = decode(answers_of([(0, 0, 0, MISSING), (0, 1, 0, MISSING)], 1, yes_sets=[(1,)], n_standing=1), decoder)
    assert (labels.label.tolist(), labels.estimated_error) == ([NO_LABEL], 1)


@every_decoder
@pytest.mark.parametrize("n_used", [1, 3])
def test_unanimous_answers(decoder, n_used):
    rows = [(item, worker, DIRECT, item % n_used) for item in range(60) for worker in range(5)]
    labels = decode(answers_of(rows, 60, "abc"), decoder)
    assert (labels.label == np.arange(60) % n_used).all()
    # People who only ever say one thing have not shown that they look.
    assert (labels.confidence > (0.95 if n_used > 1 else 0.8)).all()


@every_decoder
@pytest.mark.parametrize("n_workers", [1, 40])
@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.95, 0.05), (0.7, 0.2, 0.07, 0.03)])
def test_a_lone_answer_is_taken_at_its_word_but_not_as_certain(decoder, n_workers, shares):
    said = np.random.default_rng(0).choice(len(shares), 500, p=shares)
    rows = [(item, item % n_workers, DIRECT, label) for item, label in enumerate(said)]
    labels = decode(answers_of(rows, 500, "abcd"[: len(shares)]), decoder)
    assert (labels.label == said).all()
    assert 0.01 < labels.estimated_error < 0.5


@every_decoder
def test_gold_overrules_the_crowd_and_leaves_the_estimate_alone(decoder):
    rows = [(item, worker, DIRECT, 0) for item in range(2) for worker in range(3)]
    labels = decode(answers_of(rows, 3, gold={0: 1, 2: 1}), decoder)
    assert labels.label[[0, 2]].tolist() == [1, 1]
    assert labels.confidence[[0, 2]].tolist() == [1, 1]
    assert labels.estimated_error == pytest.approx(1 - labels.confidence[1])


@every_decoder
@pytest.mark.parametrize("seed", range(25))
def test_any_small_jumble_of_answers_gives_probabilities(decoder, seed):
    rng = np.random.default_rng(seed)
    n_classes, n_items, n_workers, n_rows = rng.integers((2, 1, 1, 1), (6, 8, 6, 60))
    yes_sets = [tuple(np.flatnonzero(rng.random(n_classes) < 0.5).tolist()) for _ in range(4)]
    question = rng.integers(DIRECT, 4, n_rows)
    value = rng.integers(MISSING, np.where(question == DIRECT, n_classes, 2))
    rows = np.column_stack([rng.integers(n_items, size=n_rows), rng.integers(n_workers, size=n_rows), question, value])
    known = {"gold": {0: 1} if seed % 2 else {}, "priors": {n_items - 1: np.eye(n_classes)[0]}, "n_standing": seed % 5}

    labels = decode(answers_of(rows, n_items, "abcde"[:n_classes], yes_sets, **known), decoder)

    assert ((labels.confidence >= 0) & (labels.confidence <= 1)).all()
    assert ((labels.label >= NO_LABEL) & (labels.label < n_classes)).all()


@every_decoder
def test_confidence_is_near_the_share_of_right_labels(decoder):
    crowd = simulate("fair", 8, 2000, 15, 200).asked(halves(8, 30))
    labels = decode(crowd.answers, decoder)
    assert labels.estimated_error == pytest.approx(crowd.error(labels), rel=0.3)


def test_an_unknown_decoder_is_named():
    with pytest.raises(InvalidInput, match=r"unknown decoder 'best'.*'kos'"):
        decode(answers_of([], 1), "best")


def test_hamming_counts_answers_and_majority_counts_questions():
    # Three say "a or b". One each denies a and b, and one says c. Question 4 repeats question 0.
    yes_sets = [(0, 1), (0,), (1,), (2,), (0, 1)]
    rows = [
        (0, 0, 0, 1),
        (0, 1, 0, 1),
        (0, 2, 4, 1),
        (0, 3, 4, 1),
        (0, 4, 1, 0),
        (0, 5, 2, 0),
        (0, 6, 3, 1),
        (0, 7, 1, 0),
    ]
    answers = answers_of(rows, 1, "abc", yes_sets)
    assert decode(answers, "hamming").label.tolist() == [1]
    assert decode(answers, "majority").label.tolist() == [2]


def test_kos_survives_a_thousand_rounds():
    crowd = simulate("hammers", 2, 200, 7, 20)
    labels = kos(crowd.answers, rounds=1000)
    assert np.isfinite(labels.confidence).all()
    assert crowd.error(labels) < 0.05


@pytest.mark.parametrize(
    ("n_classes", "yes_sets"),
    [(2, [(1,)]), (5, [tuple(range(least, 5)) for least in range(1, 5)]), (8, halves(8, 20))],
    ids=["two classes", "ordered classes", "a code"],
)
def test_kos_beats_hamming_when_workers_differ(n_classes, yes_sets):
    crowd = simulate("hammers", n_classes, 1000, 3 + 2 * n_classes, 100).asked(yes_sets)
    assert crowd.error(decode(crowd.answers, "kos")) < 0.7 * crowd.error(decode(crowd.answers, "hamming"))


def test_kos_is_not_swamped_by_a_busy_guesser():
    crowd = simulate("hammers", 2, 600, 7, 400)
    answers, first = crowd.answers, np.arange(600 * 7) % 7 == 0
    answers = replace(answers, worker=np.where(first, 400, answers.worker), value=answers.value * ~first, n_workers=401)
    assert crowd.error(decode(answers, "kos")) < 0.08
