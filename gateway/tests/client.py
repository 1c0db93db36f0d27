"""The official Python client. It takes a request on each line, and answers it on one."""

import asyncio
import json
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main(url=None, headers=None, **program):
    async with httpx2.AsyncClient(headers=headers) as http:
        server = (
            streamable_http_client(url, http_client=http)
            if url
            else StdioServerParameters(**program)
        )
        async with Client(server) as client:
            while line := await asyncio.to_thread(sys.stdin.readline):
                call = json.loads(line)
                result = await (client.call_tool(**call) if call else client.list_tools())
                print(result.model_dump_json(by_alias=True), flush=True)


asyncio.run(main(**json.loads(sys.argv[1])))
