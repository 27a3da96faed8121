"""One server for FastMCP and for the Python SDK: `shop.py fastmcp|mcp PORT`."""

import sys

from pydantic import BaseModel

package, port = sys.argv[1], int(sys.argv[2])
if package == "fastmcp":
    from fastmcp import Context, FastMCP as Server
    from fastmcp.exceptions import ToolError
else:
    from mcp.server.mcpserver import Context, MCPServer as Server
    from mcp.server.mcpserver.exceptions import ToolError

server = Server("shop")


class Line(BaseModel):
    item: str
    count: int = 1


class Order(BaseModel):
    lines: list[Line]
    note: str | None = None


@server.tool()
def place(order: Order) -> Order:
    """Gives the order back, with its defaults."""
    return order


@server.tool()
async def count(to: int, ctx: Context) -> list[int]:
    """Counts, and reports its progress."""
    for done in range(to):
        await ctx.report_progress(done, to)
    return list(range(to))


@server.tool()
def fail() -> str:
    """Always fails."""
    raise ToolError("Out of stock")


@server.resource("shop://items/{name}")
def item(name: str) -> str:
    return f"All about {name}"


@server.prompt()
def greet(name: str) -> str:
    return f"Greet {name}."


if package == "fastmcp":
    server.run("http", host="127.0.0.1", port=port, show_banner=False)
else:
    server.run("streamable-http", host="127.0.0.1", port=port)
