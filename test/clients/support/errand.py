import asyncio
import json
import re

from config import sluice


async def main():
    sluice.read_timeout_seconds = 60
    async with sluice:
        tools = [tool.name for tool in (await sluice.list_tools()).tools]
        answers = []

        async def call(name, **arguments):
            answers.append((await sluice.call_tool(name, arguments)).content[0].text)

        await call("shop__look", order="A-1")
        await call("shop__refund", order="A-1")
        while pending := re.search(r"approval_id\W+([\w-]+)", answers[-1]):
            await call("sluice__wait_for_approval", approval_id=pending[1])
    print(json.dumps({"tools": tools, "answers": answers}))


asyncio.run(main())
