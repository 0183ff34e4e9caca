"""A run's diagnosis, out of the ledger."""

from contextlib import suppress

from agentguard.client.people import BasePeople
from agentguard.console.views.diagnosis import RunDiagnosis, run_diagnosis
from agentguard.diagnosis.cases.case import Case
from agentguard.errors import NotFoundError
from agentguard.v1.people_pb2 import GetDiagnosisResponse


def stored_diagnosis(people: BasePeople, stored: GetDiagnosisResponse) -> RunDiagnosis:
    case = None
    if stored.case_id:
        with suppress(NotFoundError):  # old candidates are dropped
            case = Case.model_validate_json(people.case(stored.case_id))
    return run_diagnosis(stored, case)
