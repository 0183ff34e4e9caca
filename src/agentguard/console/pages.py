"""The built front end. It holds no data, so anyone may fetch it."""

from pathlib import Path

from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from agentguard.errors import NotFoundError

FOLDER = Path(__file__).with_name("static")


def require_pages() -> None:
    if not any(FOLDER.glob("*.js")):
        raise NotFoundError("The console's pages are not built", fix="Run `make pages` in the checkout.")


class Pages(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=FOLDER, html=True, check_dir=False)

    async def check_config(self) -> None:
        require_pages()

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # the names stay the same from release to release
        return response
