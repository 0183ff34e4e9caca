"""What the investigator has to work with."""

from fastapi import APIRouter

from agentguard.client.memories import MemoriesClient
from agentguard.console.api.investigations import Investigations
from agentguard.console.caller import Caller
from agentguard.console.views.investigations import SkillList, ToolList
from agentguard.investigation.memory.record import Stats
from agentguard.investigation.workflow import WORKFLOW, Investigator, Workflow

router = APIRouter(tags=["investigator"])


@router.get("/workflow")
def get_workflow() -> Workflow:
    return WORKFLOW


@router.get("/skills")
def list_skills(investigations: Investigations) -> SkillList:
    """As a worker has them, so it needs one."""
    described = Investigator.model_validate_json(investigations.describe())
    return SkillList(items=described.skills, model=described.model, problems=described.problems)


@router.get("/tools")
def list_tools(investigations: Investigations) -> ToolList:
    """The built-in ones, and those of the namespace's MCP servers. It needs a worker."""
    described = Investigator.model_validate_json(investigations.describe())
    return ToolList(items=described.tools, problems=described.problems)


@router.get("/memories/stats")
def get_memory_stats(people: Caller) -> Stats:
    return Stats.model_validate_json(MemoriesClient(people).stats())
