from fastapi import APIRouter

from agentguard import __version__
from agentguard.console.caller import Caller, SignedIn
from agentguard.console.views.session import Session

router = APIRouter(tags=["session"])


@router.get("/session")
def get_session(visitor: SignedIn, people: Caller) -> Session:
    """Who is signed in, and where. It answers while the gateway does not."""
    laptop = people.namespace is None
    return Session(
        person=visitor.name,
        place="laptop" if laptop else "cluster",
        namespace=people.namespace,
        command="agentguard" if laptop else "kubectl agentguard",
        sign_out=visitor.sign_out,
        version=__version__,
    )
