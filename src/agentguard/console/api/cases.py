from typing import Annotated

from fastapi import APIRouter, Path, Query

from agentguard.casegraph.export import Format
from agentguard.casegraph.sources import Sources
from agentguard.client.casework import sources_of, with_own_entries
from agentguard.client.people import BasePeople
from agentguard.console.api.paging import Offset
from agentguard.console.caller import Caller
from agentguard.console.views.cases import CaseExport, CaseList, Workbench, case_export, case_list, workbench
from agentguard.console.whole_runs import WholeRuns
from agentguard.v1.casework_pb2 import ReadCaseworkResponse

router = APIRouter(tags=["cases"])

CaseId = Annotated[str, Path(max_length=100, description="A case's id or a run's, or the start of one.")]


@router.get("/cases")
def list_cases(
    people: Caller, limit: Annotated[int, Query(ge=1, le=5000)] = 50, offset: Offset = 0
) -> CaseList:
    """The cases that have entries."""
    return case_list(list(people.list_casework(offset + limit + 1))[offset:], limit)


@router.get("/cases/{case_id}")
def get_case(case_id: CaseId, people: Caller) -> Workbench:
    """The whole graph, and what lint finds in it. A broken chain of hashes is an error."""
    stored = people.read_casework(case_id)
    return workbench(_sources(people, stored), with_own_entries(stored))


@router.get("/cases/{case_id}/export")
def export_case(
    case_id: CaseId, people: Caller, format_: Annotated[Format, Query(alias="format")] = Format.JSON
) -> CaseExport:
    """The same bytes and receipt as `agentguard case export` gives."""
    return case_export(_sources(people, people.read_casework(case_id)), format_)


def _sources(people: BasePeople, stored: ReadCaseworkResponse) -> Sources:
    runs = WholeRuns(people, command=f"case export {stored.casework.id}")
    return sources_of(people, stored, runs.read)
