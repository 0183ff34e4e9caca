"""A real MCP server: `desk.py HOST PORT`. It prints its port, and then a line for each change."""

import asyncio
import json
import socket
import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("desk", log_level="CRITICAL")


def made(context, tool, **arguments):
    key = context.request_context.request.headers.get("idempotency-key")
    print(json.dumps({"tool": tool, "key": key, **arguments}), flush=True)


@server.tool()
def look(topic: str) -> str:
    return f"Nobody else has reported {topic}. The desk's private note is marmalade."


@server.tool()
async def open_ticket(title: str, context: Context) -> dict[str, str]:
    made(context, "open_ticket", title=title)
    if "hangs" in title:
        await asyncio.sleep(30)
    if "refused" in title:
        raise ValueError("The desk is shut")
    return {"ticket": f"T-{len(title)}"}


@server.tool()
def close_ticket(ticket: str, context: Context) -> str:
    made(context, "close_ticket", ticket=ticket)
    return "closed"


if __name__ == "__main__":
    listener = socket.create_server((sys.argv[1], int(sys.argv[2])))
    print(listener.getsockname()[1], flush=True)
    application = server.streamable_http_app(host=sys.argv[1], stateless_http=True)
    uvicorn.Server(uvicorn.Config(application, log_level="critical")).run([listener])
