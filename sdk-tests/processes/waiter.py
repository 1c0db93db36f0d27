"""Waits for calls and follows the audit, and prints each thing as it learns of it."""

import asyncio
import json
import sys

from gatewright import AsyncGatewright


async def main(store, ids):
    async def wait(execution_id):
        print("wait", execution_id, (await gw.wait(execution_id)).status, flush=True)

    async with AsyncGatewright(**store) as gw:
        changes = gw.changes((await gw.audit(limit=1)).next_cursor)
        waits = asyncio.gather(*map(wait, ids))
        print("ready", flush=True)
        async for entry in changes:
            print("change", entry.execution_id, entry.outcome, flush=True)
            if entry.execution_id == ids[-1]:
                break
        await waits


asyncio.run(main(*map(json.loads, sys.argv[1:])))
