from fastapi import APIRouter, Response

from crowdcode.service.errors import NotFound
from crowdcode.web.dashboard import links
from crowdcode.web.dashboard.pages import jobs, sign_in
from crowdcode.web.dashboard.rendering import asset
from crowdcode.web.dashboard.routing import page_router
from crowdcode.web.dashboard.visits import Viewing

_others = page_router()


@_others.get("/dashboard/{name}")
def static_file(name: str) -> Response:
    return asset(name)


@_others.get("/jobs/{_:path}")
@_others.get("/admin/{_:path}")
def unknown_page(visit: Viewing) -> Response:
    raise NotFound("There is no such page.")


router = APIRouter()
for part in (links, sign_in, jobs):
    router.include_router(part.router)
router.include_router(_others)
