import asyncio

from agents import Agent, Runner
from config import sluice


async def main():
    async with sluice:
        agent = Agent(name="Clerk", model="scripted", mcp_servers=[sluice])
        print((await Runner.run(agent, "Refund order A-1.", max_turns=20)).final_output)


asyncio.run(main())
