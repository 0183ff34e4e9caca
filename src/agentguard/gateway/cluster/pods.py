"""Which pod is calling, by the API server's review of its projected token."""

import asyncio
import json
import time
from base64 import urlsafe_b64decode
from collections import OrderedDict
from dataclasses import dataclass, replace

import structlog
from lightkube import AsyncClient
from lightkube.models.authentication_v1 import TokenReviewSpec, TokenReviewStatus
from lightkube.resources.authentication_v1 import TokenReview

from agentguard.errors import AgentGuardError, NotPermittedError, UnavailableError
from agentguard.kube.api import worded_failures
from agentguard.kube.names import TOKEN_AUDIENCE
from agentguard.trace.events import Pod

REVIEW_LASTS_SECONDS = 30
_REVIEW_TAKES_SECONDS = 3
_CACHED_REVIEWS = 16_384
_REVIEWS_AT_ONCE = 16  # made-up tokens must not turn the gateway against the API server
_SERVICE_ACCOUNT = "system:serviceaccount:"
log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Caller:
    namespace: str
    service_account: str
    pod: Pod


@dataclass(frozen=True, slots=True)
class _Review:
    caller: Caller
    fresh_until: float
    token_expires: float


class Pods:
    def __init__(self, api: AsyncClient) -> None:
        self._api = api
        self._reviews: OrderedDict[str, _Review] = OrderedDict()
        self._turns = asyncio.Semaphore(_REVIEWS_AT_ONCE)

    async def caller(self, token: str) -> Caller:
        now, known = time.time(), self._reviews.get(token)
        if known and now >= known.token_expires:
            known = None
        if known and now < known.fresh_until:
            return known.caller
        try:
            review = _Review(_caller(await self._review(token)), now + REVIEW_LASTS_SECONDS, _expiry(token))
        except NotPermittedError:
            self._reviews.pop(token, None)
            raise
        except UnavailableError as error:
            if not known:
                raise
            # An outage of the control plane should not stop agents that it has vouched for.
            log.warning("an earlier review stands", pod=known.caller.pod.name, error=error.problem)
            review = replace(known, fresh_until=time.time() + REVIEW_LASTS_SECONDS)
        self._reviews[token] = review
        self._reviews.move_to_end(token)
        if len(self._reviews) > _CACHED_REVIEWS:
            self._reviews.popitem(last=False)
        return review.caller

    async def _review(self, token: str) -> TokenReviewStatus:
        if not token:
            return TokenReviewStatus()
        asked = TokenReview(spec=TokenReviewSpec(token=token, audiences=[TOKEN_AUDIENCE]))
        try:
            async with asyncio.timeout(_REVIEW_TAKES_SECONDS), self._turns:
                with worded_failures():
                    return (await self._api.create(asked)).status or TokenReviewStatus()
        except (TimeoutError, AgentGuardError) as error:
            raise UnavailableError(
                f"The gateway cannot check this pod's token ({str(error) or 'the API server is too slow'})"
            ) from error


def _caller(review: TokenReviewStatus) -> Caller:
    user = review.user
    if review.authenticated and user and TOKEN_AUDIENCE in (review.audiences or ()):
        name, extra = user.username or "", user.extra or {}
        pod = {each: extra.get(f"authentication.kubernetes.io/pod-{each}") for each in ("name", "uid")}
        if name.startswith(_SERVICE_ACCOUNT) and pod["name"] and pod["uid"]:
            namespace, _, account = name.removeprefix(_SERVICE_ACCOUNT).partition(":")
            return Caller(namespace, account, Pod(name=pod["name"][0], uid=pod["uid"][0]))
    raise NotPermittedError(
        "The API server does not vouch for this caller as a pod",
        fix=f"Send the pod's projected token for the audience {TOKEN_AUDIENCE}, as `authorization: Bearer`.",
    )


def _expiry(token: str) -> float:
    """Of a service account's token, which the API server has just verified."""
    return float(json.loads(urlsafe_b64decode(token.split(".")[1] + "=="))["exp"])
