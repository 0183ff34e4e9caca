"""AgentRun: what one agent is asked to do, and its bounds."""

from typing import Literal

from agentguard.resources.base import Part, Resource
from agentguard.trace.terms import Terms


class AgentRunSpec(Terms, Part):
    """Set by the run's author. Changes apply from the agent's next event."""

    @property
    def terms(self) -> Terms:
        return Terms(goal=self.goal, mode=self.mode, anchors=self.anchors, budgets=self.budgets)


class AgentRun(Resource):
    """An agent's goal and bounds. Each session that takes them is a run in the ledger."""

    kind: Literal["AgentRun"] = "AgentRun"
    spec: AgentRunSpec = AgentRunSpec()
