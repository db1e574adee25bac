"""The API's paths, in which any id is safe."""

from urllib.parse import quote


def job_path(job_id: str, *rest: str) -> str:
    return api_path("jobs", job_id, *rest)


def api_path(*steps: str) -> str:
    # Dots are escaped too, so that an id of ".." stays an id.
    return "/v1/" + "/".join(quote(step, safe="").replace(".", "%2E") for step in steps)
