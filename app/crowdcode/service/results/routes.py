from typing import Literal

from fastapi import APIRouter, Response

from crowdcode.core.decoding import DecoderName
from crowdcode.formats.labels import write_labels
from crowdcode.service.dependencies import CurrentCaller, CurrentService, Id
from crowdcode.service.downloads import CSV_REPLY, csv_download
from crowdcode.service.paging import Cursor, PageSize
from crowdcode.service.results import use_cases
from crowdcode.service.results.schemas import ResultPage

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])


@router.get("/results", response_model=ResultPage, responses=CSV_REPLY)
def list_results(
    service: CurrentService,
    caller: CurrentCaller,
    job_id: Id,
    format: Literal["json", "csv"] = "json",
    decoder: DecoderName = "iterative",
    cursor: Cursor = 0,
    limit: PageSize = 1_000,
) -> ResultPage | Response:
    """A label for each item, from every answer acknowledged so far. JSON is paged; CSV streams the whole job."""
    if format == "csv":
        return csv_download(write_labels(use_cases.all_results(service, caller, job_id, decoder)), f"{job_id}-labels")
    return use_cases.results_page(service, caller, job_id, decoder, cursor, limit)
