from fastapi import APIRouter

from crowdcode.service.dependencies import CurrentCaller, CurrentService
from crowdcode.service.plans.schemas import Plan, PlanRequest
from crowdcode.service.plans.use_cases import make_plan

router = APIRouter(prefix="/v1/plans", tags=["Plans"])


@router.post("")
def create_plan(service: CurrentService, _: CurrentCaller, body: PlanRequest) -> Plan:
    """Design a code and predict its error. Nothing is stored."""
    return service.planners.run(make_plan, body)
