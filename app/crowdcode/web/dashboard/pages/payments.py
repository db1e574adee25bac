"""What a job's workers have earned: approving it, listing it, and marking it as paid."""

from typing import Literal

from fastapi import Response

from crowdcode.core.errors import InvalidInput
from crowdcode.service.api.dependencies import Id
from crowdcode.service.api.downloads import csv_download
from crowdcode.service.channels.links.schemas import VisitState
from crowdcode.service.channels.links.use_cases import list_links, list_visits
from crowdcode.service.infra.paging import Cursor
from crowdcode.service.pay import confirming, ledger, payouts, rewards, terms
from crowdcode.service.pay.schemas import Confirmation, Confirmed, LinkReward, Number, PayoutFormat
from crowdcode.web.dashboard.job_visits import JobVisit, PostingToJob, ViewingJob
from crowdcode.web.dashboard.routing import page_router
from crowdcode.web.dashboard.shared_forms import posted_terms

router = page_router("/jobs/{job_id}/payments")

_PAGE_SIZE = 25


@router.get("")
def payments_page(at: ViewingJob, cursor: Cursor = 0, state: VisitState = "waiting") -> Response:
    return _page(at, cursor, state)


@router.post("/terms")
def change_terms(at: PostingToJob) -> Response:
    with at.visit.noting_mistakes():
        form = at.visit.form
        terms.set_terms(*at.access, posted_terms(form, form.decimal("budget")), reprice="reprice" in form)
        return at.redirect("/payments", notice="saved")
    return _page(at)


@router.post("/links/{link_id}")
def change_link_reward(at: PostingToJob, link_id: Id) -> Response:
    with at.visit.noting_mistakes():
        body = LinkReward.model_validate({"reward": at.visit.form.decimal("reward")})
        terms.set_link_reward(*at.access, link_id, body.reward)
        return at.redirect("/payments", notice="saved")
    return _page(at)


@router.post("/approve")
def approve_visits(at: PostingToJob, cursor: Cursor = 0, state: VisitState = "waiting") -> Response:
    with at.visit.noting_mistakes():
        confirmed = confirming.confirm_visits(*at.access, _chosen(at))
        if confirmed.flagged:
            return _page(at, cursor, state, confirmed)
        return at.redirect("/payments", cursor=cursor or None, state=state, notice="approved")
    return _page(at, cursor, state)


@router.post("/visits/{decision}")
def withdraw_visits(
    at: PostingToJob, decision: Literal["decline", "reopen"], cursor: Cursor = 0, state: VisitState = "waiting"
) -> Response:
    with at.visit.noting_mistakes():
        withdrawn = confirming.withdraw_visits(*at.access, decision, _chosen(at).visits)
        notice = "already-listed" if withdrawn.in_payouts else decision
        return at.redirect("/payments", cursor=cursor or None, state=state, notice=notice)
    return _page(at, cursor, state)


@router.post("/approve-listed")
def approve_listed_visits(at: PostingToJob) -> Response:
    confirmed = None
    with at.visit.noting_mistakes():
        if (upload := at.visit.form.file("export")) is None:
            raise InvalidInput("export", "choose the file that your platform exported")
        confirmed = confirming.confirm_listed(*at.access, *upload, even_if_older="even_if_older" in at.visit.form)
    return _page(at, confirmed=confirmed)


@router.post("/rewards")
def settle_rewards(at: PostingToJob) -> Response:
    with at.visit.noting_mistakes():
        rewards.settle_rewards(at.visit.service, at.visit.caller, at.job.id)
        return at.redirect("/payments", notice="rewarded")
    return _page(at)


@router.post("/payouts")
def list_payout(at: PostingToJob) -> Response:
    with at.visit.noting_mistakes():
        payouts.create_payout(*at.access)
        return at.redirect("/payments", notice="listed")
    return _page(at)


@router.post("/payouts/{number}/paid")
def mark_paid(at: PostingToJob, number: Number) -> Response:
    payouts.mark_paid(*at.access, number)
    return at.redirect("/payments")


@router.get("/payouts/{number}")
def download_payout(at: ViewingJob, number: Number, format: PayoutFormat = "csv") -> Response:
    return csv_download(payouts.export_payout(*at.access, number, format), f"{at.job.id}-payout-{number}-{format}")


@router.get("/ledger.csv")
def download_ledger(at: ViewingJob) -> Response:
    return csv_download(ledger.export_ledger(*at.access), f"{at.job.id}-ledger")


@router.get("/earnings.csv")
def download_earnings(at: ViewingJob) -> Response:
    return csv_download(ledger.export_earnings(*at.access), f"{at.job.id}-earnings")


def _chosen(at: JobVisit) -> Confirmation:
    form = at.visit.form
    codes = form.required("visits").replace(",", " ").split()
    return Confirmation(visits=codes, even_if_rejected="even_if_rejected" in form)


def _page(at: JobVisit, cursor: int = 0, state: VisitState = "waiting", confirmed: Confirmed | None = None) -> Response:
    shown = list_visits(*at.access, cursor, _PAGE_SIZE, state)
    pay = ledger.show_pay(*at.access)
    links = [link for link in list_links(*at.access, at.visit.public_url).links if link.id in pay.link_rewards]
    return at.page(
        "job/payments.html", pay=pay, links=links, shown=shown, state=state, cursor=cursor, confirmed=confirmed
    )
