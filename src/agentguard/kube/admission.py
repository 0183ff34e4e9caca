"""Answers the API server's AdmissionReviews."""

import json
from base64 import b64encode
from collections.abc import Awaitable, Callable

import jsonpatch
from aiohttp import web

from agentguard.errors import AgentGuardError
from agentguard.trace.chain import Document


def mutating(path: str, mutate: Callable[[Document], Awaitable[Document]]) -> web.RouteDef:
    """`mutate` takes the review's `request`, and gives its object as it should be. Our errors refuse it."""

    async def review(call: web.Request) -> web.Response:
        try:
            request = (await call.json())["request"]
            response: Document = {"uid": request["uid"]}
            original = json.loads(json.dumps(request["object"]))
        except (ValueError, KeyError, TypeError):
            raise web.HTTPBadRequest(text="Send an AdmissionReview.") from None
        try:
            patch = jsonpatch.make_patch(original, await mutate(request)).to_string()
        except AgentGuardError as error:
            response |= {"allowed": False, "status": {"code": 403, "message": str(error)}}
        else:
            response |= {
                "allowed": True,
                "patchType": "JSONPatch",
                "patch": b64encode(patch.encode()).decode(),
            }
        return web.json_response(
            {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
        )

    return web.post(path, review)
