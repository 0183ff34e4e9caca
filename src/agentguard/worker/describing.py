"""Says what the investigator can do. Only a worker has the skills' files, and reaches the tools' servers."""

from agentguard.investigation.skills.catalog import Catalog
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.registry import Registry
from agentguard.investigation.workflow import WORKFLOW, Investigator, SkillInfo, ToolInfo
from agentguard.ledger.claims import Job
from agentguard.ledger.jobs import Fields
from agentguard.worker.handlers import Tools


async def describe_investigator(job: Job, tools: Tools) -> Fields:
    catalog = Catalog.load()
    async with Registry.open(Context(tools.database, job.namespace)) as registry:
        return Investigator(
            workflow=WORKFLOW,
            skills=tuple(
                SkillInfo(**skill.summary().model_dump(include=set(SkillInfo.model_fields)))
                for skill in catalog.all()
            ),
            tools=tuple(
                ToolInfo(
                    **tool.model_dump(include={"name", "description", "effect", "input_schema"}),
                    compensation=tool.compensation.tool if tool.compensation else "",
                )
                for tool in registry.all()
            ),
            model=tools.chat.name if tools.chat else "",
            problems=(*catalog.problems, *registry.problems),
        ).model_dump(mode="json")
