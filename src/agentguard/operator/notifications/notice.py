"""What can be announced, and its JSON body. Within a version, fields are only ever added."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from agentguard.kube.names import EMERGENCY_CONFIG_MAP
from agentguard.operator.conditions import stamp
from agentguard.plans.record import Plan
from agentguard.resources.emergency import Emergency

VERSION = 1
MAX_TEXT = 2000  # characters, of each text that an agent or a person wrote


@dataclass(frozen=True)
class Notice:
    type: Literal[
        "request.waiting", "plan.waiting", "run.drifted", "run.failed", "run.diagnosed", "emergency.declared"
    ]
    subject: str
    """What makes it one announcement, however often it is made."""
    time: datetime
    data: Mapping[str, Any]

    @classmethod
    def waiting(cls, hold: Mapping[str, Any], *, run: str) -> "Notice":
        """`hold` is a row of ledger.requests, and `run` its AgentRun's name."""
        request, namespace = hold["id"], hold["namespace"]
        call = json.dumps(hold["arguments"], ensure_ascii=False)
        data = {
            "namespace": namespace,
            "run": run,
            "session": hold["run_id"],
            "request": request,
            "digest": hold["digest"],
            "tool": hold["tool"][:MAX_TEXT],
            "call": call[:MAX_TEXT],
            "truncated": len(call) > MAX_TEXT,
            "rules": list(hold["rules"]),
            "reason": hold["reason"][:MAX_TEXT],
            "expires": stamp(hold["expires"]),
            "commands": _answers(request, namespace),
        }
        if investigation := hold.get("investigation_id"):
            data["investigation"] = investigation
        return cls("request.waiting", request, hold["created"], data)

    @classmethod
    def plan_waiting(cls, plan: Plan, request: Mapping[str, Any]) -> "Notice":
        """Its diff stays in the ledger."""
        assert plan.spec
        assert plan.review
        data = {
            "namespace": plan.namespace,
            "run": plan.run_name,
            "session": plan.run_id,
            "plan": plan.name,
            "request": request["id"],
            "digest": request["digest"],
            "risk": str(plan.review.risk),
            "steps": [step.capability for step in plan.spec.in_order],
            "reason": plan.spec.reason[:MAX_TEXT],
            "expires": stamp(request["expires"]),
            "commands": _answers(request["id"], plan.namespace),
        }
        return cls("plan.waiting", request["id"], request["created"], data)

    @classmethod
    def drift(cls, *, namespace: str, run: str, session: str, detector: str, time: datetime) -> "Notice":
        """`session` is the ledger's run, and `time` when that last changed."""
        data = {
            "namespace": namespace,
            "run": run,
            "session": session,
            "detector": detector,
            "commands": {"inspect": f"kubectl agentguard events {run} -n {namespace}"},
        }
        return cls("run.drifted", f"{session}/{detector}", time, data)

    @classmethod
    def failed(
        cls, *, namespace: str, run: str, uid: str, reason: str, message: str, time: datetime
    ) -> "Notice":
        """`reason`, `message` and `time` are those of the condition that says so."""
        data = {
            "namespace": namespace,
            "run": run,
            "reason": reason,
            "message": message[:MAX_TEXT],
            "commands": {"inspect": f"kubectl describe agentrun {run} -n {namespace}"},
        }
        return cls("run.failed", uid, time, data)

    @classmethod
    def diagnosed(cls, diagnosis: Mapping[str, Any], *, namespace: str, run: str, time: datetime) -> "Notice":
        """`diagnosis` is a failure, as a status holds it."""
        session, failure_class = diagnosis["session"], diagnosis["failureClass"]
        data = {
            "namespace": namespace,
            "run": run,
            "session": session,
            "failure_class": failure_class,
            "summary": diagnosis["summary"],
            "commands": {"inspect": f"kubectl agentguard diagnose {session} -n {namespace}"},
        }
        return cls("run.diagnosed", f"{session}/{failure_class}", time, data)

    @classmethod
    def emergency(cls, emergency: Emergency, *, namespace: str) -> "Notice":
        """`namespace` is the guard's own."""
        data = {
            "namespace": namespace,
            "by": emergency.by,
            "reason": emergency.reason,
            "until": stamp(emergency.until),
            "commands": {"end": f"kubectl delete configmap {EMERGENCY_CONFIG_MAP} -n {namespace}"},
        }
        return cls("emergency.declared", stamp(emergency.since), emergency.since, data)

    @property
    def key(self) -> str:
        return f"{self.type}/{self.subject}"

    def body(self) -> str:
        fields = {"version": VERSION, "type": self.type, "timestamp": stamp(self.time), "data": self.data}
        return json.dumps(fields)


def _answers(request: str, namespace: str) -> dict[str, str]:
    return {verb: f"kubectl agentguard {verb} {request} -n {namespace}" for verb in ("approve", "deny")}
