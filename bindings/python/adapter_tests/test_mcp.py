import json

import pytest

from adapter_tests.conftest import decide, refund, require, statuses, told

require("mcp")

from mcp import Client
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

from adapter_tests.shops.mcp_shop import Agent
from gatewright import GatewrightError
from gatewright._adapters.phrases import NO_SUCH_CALL
from gatewright.mcp import govern_server

pytestmark = pytest.mark.anyio


@pytest.fixture
def shop(gw, tmp_path):
    return Agent(gw, tmp_path)


def server_of(gw, function):
    server = MCPServer("shop", log_level=None)
    server.add_tool(function)
    govern_server(gw, server, agent="support")
    return server


async def test_the_page(run_page):
    assert (await run_page("mcp-python.md"))["refunds"] == [("A", 500)]


async def test_an_approved_call_runs_when_it_is_sent_again(shop, gw):
    paused = await shop.send([refund(500)])
    await decide(gw)
    assert "refunded" in told(await shop.send([refund(500)]))
    assert "refunded" in told(await shop.resume(paused.state))
    assert shop.ledger == ["A 500"]


async def test_a_key_from_the_client_makes_a_retry_the_same_call(shop):
    for key in ["first", "first", "second"]:
        await shop.turn([refund(40)[1:]], meta={"gatewright/idempotency_key": key})
    assert shop.ledger == ["A 40", "A 40"]


@pytest.mark.parametrize("caller", [{"agent": "other"}, {"on_behalf_of": "lee"}])
async def test_only_its_caller_finds_a_call(shop, gw, caller):
    [execution_id] = json.loads((await shop.send([refund(500)])).state)
    await decide(gw)
    async with Client(shop.server(**caller)) as client:
        for id in [execution_id, "nonsense"]:
            result = await client.call_tool("get_execution_status", {"execution_id": id})
            assert result.is_error
            assert result.content[0].text.endswith(NO_SUCH_CALL)
    assert shop.ledger == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_accepts_a_result_that_lacks_a_required_field(gw, mode):
    class Order(BaseModel):
        status: str
        card: str

    def lookup() -> Order:
        return Order(status="shipped", card="4242")

    async with Client(server_of(gw, lookup), mode=mode) as client:
        result = await client.call_tool("lookup")
    assert result.structured_content == {"status": "shipped"}
    assert "4242" not in result.model_dump_json()


async def test_text_that_the_server_reads_as_json_is_checked_as_it_runs(gw):
    def bulk_refund(orders: str | list[str], amount: int) -> None:
        """Refunds orders."""

    await server_of(gw, bulk_refund).call_tool("bulk_refund", {"orders": '["A"]', "amount": 500})
    assert [gate.args["orders"] for gate in await gw.pending()] == [["A"]]


async def test_an_unknown_tool_is_an_error(shop, gw):
    assert told(await shop.turn([("nothing", {})])) == "Unknown tool: nothing"
    assert await statuses(gw) == []


async def test_a_server_is_governed_once(shop, gw):
    with pytest.raises(GatewrightError, match="governed already"):
        govern_server(gw, shop.server(), agent="support")
