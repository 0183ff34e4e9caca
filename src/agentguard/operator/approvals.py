"""Turns each Approval into the ledger's verdict, or says why it cannot be one. Either answer is final."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

import structlog

from agentguard.errors import ConflictError, InvalidInputError, NotFoundError
from agentguard.guard.sealing import Sealer
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.requests import HoldRow
from agentguard.operator import events
from agentguard.operator.cache import Cache
from agentguard.operator.conditions import Finding, condition, conditions
from agentguard.operator.objects import Key, Objects, made_at, uid_of
from agentguard.operator.specs import parsed
from agentguard.operator.trust import Trust
from agentguard.resources.approval import Approval, ApprovalSpec, Subject
from agentguard.trace.chain import Document
from agentguard.trace.events import RequestState
from agentguard.trace.terms import LONGEST_LINE

_CLOCKS_DIFFER_BY = timedelta(seconds=5)  # the API server's, which counts whole seconds, and the database's
log = structlog.get_logger()


class Approvals:
    def __init__(
        self, cache: Cache, subjects: Iterable[Cache], objects: Objects, ledger: Ledger, trust: Trust
    ) -> None:
        self._cache, self._objects, self._ledger, self._trust = cache, objects, ledger, trust
        self._subjects = {each.kind.name: each for each in subjects}
        self._sealer = Sealer(
            secrets.token_bytes(32)
        )  # it only redacts, and so is not given the ledger's key

    async def reconcile(self, key: Key) -> None:
        document = self._cache.newest(key)
        if document is None or condition(document, "Accepted"):
            return
        try:
            spec = parsed(Approval, document).spec
        except InvalidInputError as error:
            outcome, subject = Finding(False, "Invalid", str(error)), None
        else:
            outcome = await self._judge(document, spec)
            cache = self._subjects.get(spec.subject.kind)  # an investigation is no resource
            subject = cache.newest(key._replace(name=spec.subject.name)) if cache else None
        log.info("approval judged", **key._asdict(), reason=outcome.reason, message=outcome.message)
        for about in filter(None, [document, subject]):
            message = f"Approval {key.name}: {outcome.message}"
            await events.post(
                self._objects,
                about,
                outcome.reason,
                message,
                warning=not outcome.holds,
                once_for=uid_of(document),
            )
        await self._cache.report(document, conditions(document, Accepted=outcome))

    async def _judge(self, document: Document, spec: ApprovalSpec) -> Finding:
        approved, verdict_id = spec.decision == "Approve", f"ag_{uid_of(document)}"
        word = "Approved" if approved else "Denied"
        accepted = Finding(True, word, f"{spec.approver} {word.lower()} {spec.request}.")
        hold = await self._hold(Key.of(document).namespace, spec)
        if hold is None:
            fix = (
                "Check the subject and the id against `status.pending`, and make an Approval of another name."
            )
            subject = f"{spec.subject.kind} {spec.subject.name}"
            return Finding(False, "UnknownRequest", f"{subject} has no {spec.request}. {fix}")
        if await self._ledger.runs.event_and_next(hold["run_id"], verdict_id):  # only its status was lost
            return accepted
        if doubt := await self._trust.doubt_about(document) or _too_early(document, hold):
            return Finding(False, "Untrusted", f"{doubt}. Make a new Approval.")
        try:
            await self._ledger.requests.give_verdict(
                hold,
                digest=spec.digest,
                approved=approved,
                by=spec.approver,
                reason=self._sealer.redact_text(spec.reason)[:LONGEST_LINE],
                event_id=verdict_id,
            )
        except ConflictError as error:
            return Finding(False, _conflict(spec, await self._ledger.requests.find(hold["id"])), str(error))
        return accepted

    async def _hold(self, namespace: str, spec: ApprovalSpec) -> HoldRow | None:
        """The right to approve was checked on the subject, so another's request does not exist here."""
        try:
            hold = await self._ledger.requests.find(spec.request)
        except NotFoundError:
            return None
        subject = Subject.of(
            run=hold["run_name"],
            plan=hold.get("plan_name", ""),
            investigation=hold.get("investigation_id", ""),
        )
        return hold if (hold["namespace"], subject) == (namespace, spec.subject) else None


def _too_early(document: Document, hold: HoldRow) -> str:
    return "It is older than its request" if made_at(document) + _CLOCKS_DIFFER_BY < hold["created"] else ""


def _conflict(spec: ApprovalSpec, hold: HoldRow) -> str:
    if spec.digest != hold["digest"]:
        return "DigestMismatch"
    return "Expired" if hold["state"] == RequestState.EXPIRED and not hold["decided_by"] else "AlreadyDecided"
