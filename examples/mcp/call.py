"""Call one of Cellar Ledger's MCP tools with the official client, and print the answer.

    call.py history '{"vessel": "T12"}' -- cellar mcp --name assistant
    CELLAR_TOKEN=... call.py history '{"vessel": "T12"}' http://127.0.0.1:8420/mcp

With "tools" for the tool, it lists their names. It exits with 1 if the tool refuses.
"""

import argparse
import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


async def connect(stack: AsyncExitStack, server: list[str]) -> Client:
    if server[0].startswith(("http://", "https://")):
        headers = {"Authorization": "Bearer " + os.environ["CELLAR_TOKEN"]}
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=120))
        client = Client(streamable_http_client(server[0], http_client=http))
    else:
        client = Client(StdioServerParameters(command=server[0], args=server[1:], env=dict(os.environ)))
    return await stack.enter_async_context(client)


async def call(server: list[str], tool: str, arguments: dict[str, Any]) -> int:
    async with AsyncExitStack() as stack:
        client = await connect(stack, server)
        if tool == "tools":
            print(json.dumps([each.name for each in (await client.list_tools()).tools]))
            return 0
        result = await client.call_tool(tool, arguments)
    if result.is_error:
        print(*(part.text for part in result.content if isinstance(part, TextContent)), file=sys.stderr)
        return 1
    print(json.dumps(result.structured_content, indent=2))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tool")
    parser.add_argument("arguments", type=json.loads, help="a JSON object")
    parser.add_argument("server", nargs="+", help="the URL of /mcp, or -- and a command")
    args = parser.parse_args()
    if args.server[0].startswith(("http://", "https://")) and "CELLAR_TOKEN" not in os.environ:
        parser.error("put a token into CELLAR_TOKEN; `cellar token create NAME --role agent` makes one")
    return asyncio.run(call(args.server, args.tool, args.arguments))


if __name__ == "__main__":
    sys.exit(main())
