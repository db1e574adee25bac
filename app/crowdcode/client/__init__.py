"""The Python client. It retries whatever is safe to send twice, and raises `CrowdcodeError` for the rest."""

from crowdcode.client._client import Client
from crowdcode.client._errors import (
    ApiError,
    Conflict,
    ConnectionFailed,
    CrowdcodeError,
    Forbidden,
    InvalidRequest,
    Misconfigured,
    NotFound,
    RateLimited,
    ServerError,
    Unauthenticated,
    UnexpectedReply,
)
from crowdcode.client._replies import Assignment, Item, Job, Key, Plan, Question, Receipt, Result, Task
from crowdcode.client._requests import Decoder, NewItem

__all__ = [
    "ApiError",
    "Assignment",
    "Client",
    "Conflict",
    "ConnectionFailed",
    "CrowdcodeError",
    "Decoder",
    "Forbidden",
    "InvalidRequest",
    "Item",
    "Job",
    "Key",
    "Misconfigured",
    "NewItem",
    "NotFound",
    "Plan",
    "Question",
    "RateLimited",
    "Receipt",
    "Result",
    "ServerError",
    "Task",
    "Unauthenticated",
    "UnexpectedReply",
]
