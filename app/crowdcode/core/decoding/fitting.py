"""Fits a crowd: finds the likeliest explanation of its answers, then allows for the others that remain possible."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdcode.core.answers import Answers
from crowdcode.core.arrays import Ints
from crowdcode.core.decoding.ambiguity import Ambiguity
from crowdcode.core.decoding.bias import Bias, scatter_of_misses
from crowdcode.core.decoding.blind_spots import without_blind_spots
from crowdcode.core.decoding.camps import blindness_of_a_split
from crowdcode.core.decoding.copying import Search
from crowdcode.core.decoding.evidence import blind_evidence, chance_of_blindness, log_evidence
from crowdcode.core.decoding.favourites import Favourites
from crowdcode.core.decoding.hedge import Hedge
from crowdcode.core.decoding.inference import Inference
from crowdcode.core.decoding.labels import Labels
from crowdcode.core.decoding.matrix import AnswerMatrix
from crowdcode.core.decoding.model import ALONE, BLIND_PRIOR, CrowdModel
from crowdcode.core.decoding.recalibration import Recalibration, picking_of
from crowdcode.core.decoding.rounds import learn
from crowdcode.core.decoding.suspicion import Bloc, suspicion_of_the_best
from crowdcode.core.decoding.workers import HABITUAL

_MOST_REGROUPINGS = 3
_SAMPLE_ANSWERS, _SAMPLE_CELLS = 100_000, 4_000_000
_AMBIGUITY_ANSWERS, _WORTH_A_SECOND_LOOK = 30_000, 0.15
_FEW_HABITUAL = 0.2
_PROOF_OF_ONE_CLASS = 10.0
"""The gain in log-likelihood that shows people who always say the same to be right. Each of them adds one,
which is about what it costs the other explanation to give her a rare type."""

_UNCHECKED_MISTAKES, _UNCHECKED_ITEMS = 1, 3
"""Someone whom nothing checks is taken to have made so many mistakes in so many items."""

_HALVING_ITEMS = 3


@dataclass(frozen=True)
class Fit:
    labels: Labels
    """The same as `model.label` gives."""

    model: CrowdModel


def fit(answers: Answers) -> Fit:
    """Fit the crowd and label the items."""
    trusted = without_blind_spots(answers)
    measured = _without_untouched_items(trusted)
    matrix = CrowdModel.before(answers).matrix(measured)
    sample = _sample(matrix, measured)
    model = _learn_without_prejudice(matrix, sample)
    for regrouping in range(_MOST_REGROUPINGS + 1):
        sampled = matrix if sample is measured else model.matrix(sample)
        inferences = list(model.inferences(sampled))
        search = Search(inferences, model.type_prior, sample.n_items / max(measured.n_items, 1))
        if regrouping == _MOST_REGROUPINGS or not (regrouped := _regroup(model, measured, sampled, search)):
            break
        matrix = regrouped.matrix(measured)
        model = learn(regrouped, matrix)
    if len(sampled.raters):
        model = _allow_for_the_unseen(model, matrix, sampled, inferences, search.bloc)
        model = _allow_for_gold(model, answers, sample)
    whole = matrix if measured is trusted else model.matrix(trusted)
    labelled = iter(inferences) if sampled is whole else model.inferences(whole)
    return Fit(model.label_inferences(answers, labelled), model)


def _without_untouched_items(answers: Answers) -> Answers:
    """They teach nothing. Leaving them out is worth a copy of the answers if they are most of the job."""
    is_touched = np.bincount(answers.item, minlength=answers.n_items) > 0
    is_touched[list(answers.gold)] = True
    return answers.about(np.flatnonzero(is_touched)) if 0 < 2 * is_touched.sum() < answers.n_items else answers


def _learn_without_prejudice(matrix: AnswerMatrix, sample: Answers) -> CrowdModel:
    """A fit confirms what it starts from. So it starts from doubt of what the manager said, and if some people always
    say the same, it is tried a second time without them, since they agree with each other as experts do."""
    start = CrowdModel.unprejudiced(matrix.answers)
    trusting = learn(start, matrix)
    sampled = matrix if sample is matrix.answers else start.matrix(sample)
    evidence = blind_evidence(replace(start, shares=start.anything), sampled)
    is_yea_or_nay = start.types(evidence) @ HABITUAL > 0.5
    is_habitual = is_yea_or_nay | Favourites(sampled).are_shown
    if is_habitual.sum() <= _FEW_HABITUAL * len(is_habitual):
        return trusting
    sceptical = learn(replace(start, evidence=sampled.for_workers(evidence * is_habitual[:, None])), matrix)
    if matrix.answers.has_strays and trusting.shares[-1] > 0.5:  # to decline everything proves nothing, however often
        return sceptical
    # If the others show nothing either, the favourite is still the best guess. The chance of blindness allows for it.
    if is_yea_or_nay.mean() <= _FEW_HABITUAL and _shows_nothing(sceptical, sampled):
        return trusting
    gain = log_evidence(trusting, sampled) - log_evidence(sceptical, sampled)
    return trusting if gain > _PROOF_OF_ONE_CLASS + is_habitual.sum() else sceptical


def _shows_nothing(model: CrowdModel, matrix: AnswerMatrix) -> bool:
    return chance_of_blindness(model, matrix, list(model.inferences(matrix))) > BLIND_PRIOR / 2


def _allow_for_the_unseen(
    model: CrowdModel, matrix: AnswerMatrix, sampled: AnswerMatrix, inferences: Sequence[Inference], bloc: Bloc
) -> CrowdModel:
    ambiguity = _learn_ambiguity(model, matrix.answers, sampled, inferences)
    hedges = Hedge.is_called_for(matrix.answers, inferences, model.shares)
    return replace(
        model,
        ambiguity=ambiguity,
        hedge=Hedge.learn(matrix, model.shares, model.trust) if hedges else Hedge(),
        bias=Bias.assumed(ambiguity, inferences),
        recalibration=Recalibration(),
        blindness=max(chance_of_blindness(model, sampled, inferences), blindness_of_a_split(inferences)),
        suspicion=1 - (1 - bloc.suspicion) * (1 - suspicion_of_the_best(inferences)),
    )


def _allow_for_gold(model: CrowdModel, answers: Answers, sample: Answers) -> CrowdModel:
    """Gold corrects the labels by a recalibration or by a table, whichever explains it better."""
    gold = np.array(sorted(answers.gold), dtype=np.int64)
    if len(gold):
        gold = gold[np.isin(gold, answers.item[answers.value >= 0])][: _SAMPLE_CELLS // 4 // answers.n_classes]
    if len(gold):
        truth = np.array([answers.gold[item] for item in gold.tolist()], dtype=np.int64)
        answered = sample.about(np.unique(sample.item[sample.value >= 0]))
        on_gold = model.view(answers.about(gold)).posterior
        in_job = model.view(answered).posterior
        picking = picking_of(on_gold, truth, in_job)
        needs_proof = not (model.ambiguity.is_proven or model.hedge.is_used)
        recalibration, evidence = Recalibration.learn(on_gold, truth, picking.log_rates, needs_proof=needs_proof)
        if picking.is_doubtful:  # that keeps gold from moving labels, but does not excuse the gold that was missed
            evidence = recalibration.log_likelihood(on_gold, truth)
        if not (bias := Bias.measured(on_gold, truth, evidence)):
            model = replace(model, recalibration=recalibration)
        elif picking.log_rates.any():  # the table overstates the most picked classes, so it may only add doubt
            model = replace(model, bias=replace(bias, is_measured=False))
        else:
            model = replace(model, bias=bias)
        scatter = scatter_of_misses(model.corrected(on_gold), truth, model.corrected(in_job))
        model = replace(model, bias=model.bias.widened(scatter))
    unchecked_error = _UNCHECKED_MISTAKES / (_UNCHECKED_ITEMS + len(gold)) / (1 - model.anything[0])
    return replace(
        model,
        bias=model.bias.widened(_chance_of_one_person(answers) * unchecked_error),
        suspicion=max(model.suspicion, _reliance_on_machines(answers) * unchecked_error),
    )


def _reliance_on_machines(answers: Answers) -> float:
    """Where a person and a machine disagree, only a second person can tell whose mistake it is. Until some have, a fit
    blames the machine, which may well have learned from her. Every few items that two people answered halve this."""
    if not answers.priors:
        return 0.0
    item, worker = answers.item[answers.value >= 0], answers.worker[answers.value >= 0]
    if not (has_prior := answers.has_prior[item]).any():
        return 0.0
    one_of_its_workers = np.zeros(answers.n_items, worker.dtype)
    one_of_its_workers[item] = worker
    n_checked = np.count_nonzero(np.bincount(item, worker != one_of_its_workers[item]))
    return float(has_prior.mean() * 2 ** (-n_checked / _HALVING_ITEMS))


def _chance_of_one_person(answers: Answers) -> float:
    """That an item's answers are all hers. Every two further visitors halve it."""
    if not answers.unconfirmed:
        return 0.0
    workers, n_answers = np.unique(answers.worker, return_counts=True)
    unconfirmed = np.isin(workers, list(answers.unconfirmed))
    return float(2 ** (-unconfirmed.sum() / 2) * (n_answers[unconfirmed].sum() / n_answers.sum()) ** 2)


def _learn_ambiguity(
    model: CrowdModel, answers: Answers, sampled: AnswerMatrix, inferences: Sequence[Inference]
) -> Ambiguity:
    """A large job gets a quick look first, which mostly proves ambiguous items or shows that there are few. With more
    classes, fewer answers show them, since careless answers then seldom coincide."""
    if len(answers.item) + answers.n_items > _SAMPLE_ANSWERS:
        few = _sample(sampled, answers, max(2 * _AMBIGUITY_ANSWERS // answers.n_classes, _AMBIGUITY_ANSWERS // 5))
        at_first = Ambiguity.learn(model.inferences(model.matrix(few)))
        if at_first.is_proven:
            return at_first
        if at_first.share < _WORTH_A_SECOND_LOOK:
            return Ambiguity()
    return Ambiguity.learn(inferences)


def _sample(matrix: AnswerMatrix, answers: Answers, most: int = _SAMPLE_ANSWERS) -> Answers:
    """Items drawn by lot, with enough answers to show whether the crowd's mistakes are shared.

    `matrix` holds the `answers`, or a larger sample of them.
    """
    most = min(most, _SAMPLE_CELLS // answers.n_classes)
    if len(answers.item) + answers.n_items <= most:
        return answers
    drawn = matrix.hashes / 2.0**64 < most / (len(answers.item) + answers.n_items)
    return matrix.answers.about(np.flatnonzero(drawn))


def _regroup(model: CrowdModel, answers: Answers, sampled: AnswerMatrix, in_sample: Search) -> CrowdModel | None:
    """The model with the groups that the answers now show, if they differ from its own."""
    known = [model.groups == group for group in range(len(model.representatives))]

    def groups_of(matrix: AnswerMatrix, search: Search) -> list[Ints]:
        return [matrix.raters[members] for members in search.groups([members[matrix.raters] for members in known])]

    if not len(sampled.raters):
        return None
    found = [] if known else groups_of(sampled, in_sample)
    if known or (found and sampled.answers is not answers):
        matrix = AnswerMatrix(answers)
        found = groups_of(matrix, Search(list(model.inferences(matrix)), model.type_prior, 1))
    groups = np.full(len(model.groups), ALONE)
    for number, members in enumerate(sorted(found, key=len, reverse=True)):
        groups[members] = number
    if (groups == model.groups).all():
        return None
    representatives = np.array([np.argmax(groups == number) for number in range(len(found))], dtype=np.int64)
    # A new group has misled the fit about everyone, so that starts afresh.
    start = model if len(found) == len(known) else CrowdModel.unprejudiced(answers)
    return replace(start, groups=groups, representatives=representatives)
