from typing import Annotated

from fastapi import APIRouter, Query

from crowdcode.service.api.dependencies import CurrentCaller, CurrentService, Id, PublicUrl
from crowdcode.service.api.uploads import FILE_BODY, Upload
from crowdcode.service.channels.links import use_cases
from crowdcode.service.channels.links.schemas import LinkCreate, LinkList, LinkReply, VisitPage, VisitState
from crowdcode.service.infra.paging import Cursor, PageSize
from crowdcode.service.pay import confirming
from crowdcode.service.pay.schemas import Confirmation, Confirmed, VisitList, Withdrawn

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Links"])


@router.post("/links", status_code=201)
def create_link(
    service: CurrentService, caller: CurrentCaller, url: PublicUrl, job_id: Id, body: LinkCreate
) -> LinkReply:
    """A further way to the worker page: an invitation for one person, or the entry for a platform."""
    return use_cases.create_link(service.database, caller, job_id, body, url)


@router.get("/links")
def list_links(service: CurrentService, caller: CurrentCaller, url: PublicUrl, job_id: Id) -> LinkList:
    return use_cases.list_links(service.database, caller, job_id, url)


@router.post("/links/{link_id}/revoke")
def revoke_link(service: CurrentService, caller: CurrentCaller, url: PublicUrl, job_id: Id, link_id: Id) -> LinkReply:
    """It gives no more tasks. Revoking the job's own link gives the job a new `worker_url`."""
    return use_cases.revoke_link(service.database, caller, job_id, link_id, url)


@router.get("/visits")
def list_visits(
    service: CurrentService,
    caller: CurrentCaller,
    job_id: Id,
    cursor: Cursor = 0,
    limit: PageSize = 1_000,
    state: Annotated[VisitState | None, Query(description="Only those in this state that have answers.")] = None,
    to_confirm: Annotated[bool, Query(description="The same as the state `waiting`.")] = False,
) -> VisitPage:
    """Everyone who was given work on the worker page, in order of arrival."""
    return use_cases.list_visits(service.database, caller, job_id, cursor, limit, "waiting" if to_confirm else state)


@router.post("/visits/confirm")
def confirm_visits(service: CurrentService, caller: CurrentCaller, job_id: Id, body: Confirmation) -> Confirmed:
    """Vouch for these visitors, so that what they earned can be paid. All are confirmed or none."""
    return confirming.confirm_visits(service.database, caller, job_id, body)


@router.post("/visits/decline")
def decline_visits(service: CurrentService, caller: CurrentCaller, job_id: Id, body: VisitList) -> Withdrawn:
    """They are in no further payout, and no platform's list confirms them. Their answers still count."""
    return confirming.withdraw_visits(service.database, caller, job_id, "decline", body.visits)


@router.post("/visits/reopen")
def reopen_visits(service: CurrentService, caller: CurrentCaller, job_id: Id, body: VisitList) -> Withdrawn:
    """Undo confirming or declining them."""
    return confirming.withdraw_visits(service.database, caller, job_id, "reopen", body.visits)


@router.post("/visits/confirm/file", openapi_extra=FILE_BODY)
def confirm_listed_visits(
    service: CurrentService,
    caller: CurrentCaller,
    job_id: Id,
    file: Upload,
    name: Annotated[str, Query(max_length=500, description="The file's name.")] = "list",
    even_if_older: Annotated[bool, Query(description="Believe it even where it seems older than the last.")] = False,
) -> Confirmed:
    """The body is the platform's own export of who took part, as CSV. It is safe to send again."""
    return confirming.confirm_listed(service.database, caller, job_id, file, name, even_if_older=even_if_older)
