from fastapi import APIRouter

router = APIRouter(tags=["Operations"])


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers as long as the process is alive. Needs no key."""
    return {"status": "ok"}
