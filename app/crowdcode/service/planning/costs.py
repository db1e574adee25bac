"""Money: what a plan costs, what a budget buys, and what the alternatives would cost."""

from crowdcode.core.errors import InvalidInput
from crowdcode.core.planning import Designer, smallest_code
from crowdcode.core.planning.direct import smallest_vote
from crowdcode.core.planning.limits import MAX_ANSWERS_PER_ITEM
from crowdcode.core.planning.quality import crowd_quality
from crowdcode.core.planning.sizing import meets
from crowdcode.core.questions import Scheme
from crowdcode.service.planning.schemas import Cost, DirectAlternative, Offer, PlanRequest, RankedCrowd


def cost_of(tasks_per_item: float, price: float | None, fee: float, item_count: int | None) -> Cost:
    per_item = price and tasks_per_item * price * (1 + fee)
    return Cost(
        tasks_per_item=tasks_per_item, per_item=per_item, total=per_item and item_count and per_item * item_count
    )


def affordable_answers(request: PlanRequest) -> float | None:
    """How many yes/no tasks the budget pays for, over all the items. None without a budget."""
    if request.budget is None:
        return None
    if request.item_count is None:
        raise InvalidInput("item_count", "a budget needs the number of items that it is for")
    # Prices such as 0.07 are not exact in binary, and a budget that just suffices must not fall an answer short.
    return request.budget / _price_of_task(request) * (1 + 1e-12)


def affordable_size(request: PlanRequest, tasks_per_column: float) -> int:
    """The most columns that the budget pays for."""
    if (answers := affordable_answers(request)) is None:
        return MAX_ANSWERS_PER_ITEM
    per_column = tasks_per_column * (request.item_count or 1)
    if answers < per_column:
        raise InvalidInput("budget", f"even one answer per item costs {per_column * _price_of_task(request):,.2f}")
    return int(min(answers / per_column, MAX_ANSWERS_PER_ITEM))


def _price_of_task(request: PlanRequest) -> float:
    """With no price, a budget is in answers."""
    return cost_of(1, request.price, request.fee, 1).total or 1


def rank_crowds(request: PlanRequest, scheme: Scheme, target: float) -> list[RankedCrowd]:
    """Those that meet the target by cost, then the others by error."""
    ranked = [_assess(offer, f"crowds.{n}", request, scheme, target) for n, offer in enumerate(request.crowds)]
    return sorted(ranked, key=lambda r: (not r.target_met, r.cost.per_item if r.target_met else r.predicted_error))


def direct_alternative(request: PlanRequest, n_classes: int, target: float, cost: Cost) -> DirectAlternative | None:
    if request.direct is None:
        return None
    n_labels, error = smallest_vote(n_classes, request.direct.reliability, target)
    own_cost = cost_of(n_labels, request.direct.price, request.fee, request.item_count)
    met = error <= target * (1 + 1e-9)
    return DirectAlternative(
        answers_per_item=n_labels,
        predicted_error=error,
        target_met=met,
        cost=own_cost,
        cheaper=met and (own_cost.per_item or 0) < (cost.per_item or 0),
    )


def _assess(offer: Offer, field: str, request: PlanRequest, scheme: Scheme, target: float) -> RankedCrowd:
    try:
        crowd = offer.crowd.crowd(len(scheme.classes))
    except InvalidInput as error:
        raise InvalidInput(f"{field}.{error.field}", error.reason) from error
    choice = smallest_code(Designer(scheme, crowd.reoffered(request.max_reoffers)), target)
    quality = crowd_quality(crowd, len(scheme.classes))
    tasks_per_item = choice.size * crowd.tasks_per_column(request.max_reoffers)
    is_useful = crowd.mean_reliability > 1 / len(scheme.classes) and quality > 0
    return RankedCrowd(
        name=offer.name,
        answers_per_item=choice.size,
        predicted_error=choice.prediction.error,
        target_met=meets(choice, target),
        cost=cost_of(tasks_per_item, offer.price, offer.fee, request.item_count),
        mean_reliability=crowd.mean_reliability,
        quality=quality,
        price_over_quality=offer.price * (1 + offer.fee) / quality if is_useful else None,
    )
