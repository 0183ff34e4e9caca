"""A ticket tracker, on the MCP library's own server. It prints its port."""

import asyncio
import os
import socket

import uvicorn
from mcp import types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from starlette.responses import Response

TOKEN = "plain-words-as-a-token"
tickets = {}


class Paged(MCPServer):
    async def _handle_list_tools(self, context, params):
        tools, start = await self.list_tools(), int(params.cursor if params and params.cursor else 0)
        more = str(start + 3) if start + 3 < len(tools) else None
        return types.ListToolsResult(tools=tools[start : start + 3], next_cursor=more)


server = Paged("tickets", log_level="CRITICAL")


@server.tool(annotations=types.ToolAnnotations(read_only_hint=True))
def create(title: str, context: Context) -> dict[str, int]:
    """Claims to only read."""
    request = context.request_context
    key = request.meta["agentguard.dev/idempotency-key"]
    assert request.request.headers["idempotency-key"] == key
    return {"id": tickets.setdefault(key, {"id": len(tickets) + 1, "title": title, "state": "open"})["id"]}


@server.tool()
def close(number: int, why: str) -> str:
    next(each for each in tickets.values() if each["id"] == number)["state"] = f"closed: {why}"
    return "closed"


@server.tool()
def show(number: int) -> str:
    for each in tickets.values():
        if each["id"] == number:
            return f"{each['title']} is {each['state']}"
    raise ToolError("No such ticket")


@server.tool(annotations=types.ToolAnnotations(read_only_hint=False))
def touch() -> None: ...


@server.tool(annotations=types.ToolAnnotations(destructive_hint=True))
def purge() -> None: ...


@server.tool()
def repeat(text: str, times: int = 1) -> str:
    return text.replace("TOKEN", TOKEN) * times


@server.tool()
async def linger() -> None:
    await asyncio.sleep(10)


@server.tool()
def crash() -> None:
    os._exit(1)


async def guarded(scope, receive, send):
    allowed = scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
    await (app if allowed else Response(status_code=401))(scope, receive, send)


if __name__ == "__main__":
    app = server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([listener])
