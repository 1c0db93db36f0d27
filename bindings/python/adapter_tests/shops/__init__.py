"""One small shop agent in each framework, behind one interface, with a scripted model."""

import asyncio
import importlib
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from gatewright import AsyncGatewright, ToolError

ROOT = Path(__file__).parents[4]
POLICY = ROOT / "sdk-tests/adapters/policy.yaml"
TIMES_OUT, DECLINED = 13, 14


@dataclass
class Turn:
    state: str
    """All that an application would save."""
    told: list[str]
    """The answers to its calls that the model was last given."""
    is_paused: bool


class Shop:
    """`send` has the model make calls, each `(id, tool, args)`. `resume` goes on from a pause."""

    def __init__(self, gw, folder):
        self.gw, self.folder = gw, folder

    def tools(self):
        def refund(order: str, amount: float = 500, note: str = "") -> dict[str, float]:
            """Refunds an order."""
            with (self.folder / "ledger").open("a") as ledger:
                ledger.write(f"{order} {amount:g}\n")
            if amount == TIMES_OUT:
                raise TimeoutError("no answer from db://user:hunter2@bank")
            if amount == DECLINED:
                raise ToolError("declined", "the card is closed")
            return {"refunded": amount}

        def lookup(order: str) -> dict[str, str]:
            """Finds an order."""
            if order == "missing":
                raise LookupError("no such row")
            if order == "cut":
                return {"status": "shipped \ud83d"}
            return {"status": "shipped", "card": "4242-4242"}

        return [refund, lookup]

    @property
    def ledger(self):
        path = self.folder / "ledger"
        return path.read_text().splitlines() if path.exists() else []


def open_shop(name, gw, folder):
    module, _, variant = name.partition(":")
    return getattr(importlib.import_module(f"{__name__}.{module}_shop"), variant or "Agent")(
        gw, folder
    )


def open_store(folder):
    return AsyncGatewright(POLICY, store=folder / "store.db")


def in_this_process():
    """Takes one step for a test in another process."""
    name, folder, step, argument = json.load(sys.stdin)

    async def take():
        async with open_store(Path(folder)) as gw:
            return await getattr(open_shop(name, gw, Path(folder)), step)(argument)

    json.dump(vars(asyncio.run(take())), sys.stdout)
