"""Schemathesis sends requests made from the OpenAPI document, right and wrong, and holds the replies to it.

A long run: CROWDCODE_FUZZ_EXAMPLES=200 pytest tests/service/test_openapi.py
"""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.marks import on_postgresql
from tests.support.world import build_world

EXAMPLES = int(os.environ.get("CROWDCODE_FUZZ_EXAMPLES", "3"))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# These come last, in this order, since they leave the job unfit for the others.
LAST = {"change_job": 1, "cancel_job": 2, "delete_job": 3, "revoke_key": 4}


@pytest.mark.long
@on_postgresql  # the stricter of the two about what it will store
def test_no_request_breaks_the_service_or_the_document(no_outbound_calls, app, api, subtests):
    world = build_world(api)
    schema = schemathesis.openapi.from_dict(app.openapi())
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in sorted(operations, key=lambda operation: LAST.get(operation.definition.raw["operationId"], 0)):
        with subtests.test(operation.label):
            fuzz(operation, api, world)


def fuzz(operation, api, world):
    modes = [schemathesis.GenerationMode.POSITIVE, schemathesis.GenerationMode.NEGATIVE]

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]), st.integers(0, 4))
    def check(case, luck):
        if luck < 4:  # mostly things that exist, to get past the 404
            case.path_parameters = {name: world.ids[name] for name in case.path_parameters or {}}
        request = case.as_transport_kwargs(base_url=str(api.client.base_url))
        content = request.get("data") if isinstance(request.get("data"), bytes | str) else None
        headers = {name: value for name, value in request["headers"].items() if name.lower() != "authorization"}
        reply = api.client.request(
            case.method,
            request["url"],
            params=request["params"],
            json=request.get("json"),
            content=content,
            headers={name: value.encode("latin-1") for name, value in (headers | api.headers).items()},
        )
        case.validate_response(reply, checks=CHECKS)

    check()
