"""Checked by mypy, and never run. An ignore that is not needed is an error too."""

from typing import Any

from typing_extensions import assert_type

from gatewright import AsyncGatewright, Gatewright, GatingPendingEntry, Outcome, Policy

gw, agw = Gatewright("policy.yaml"), AsyncGatewright("policy.yaml")


@gw.guard("refund", agent="support")
def refund(amount: int) -> str:
    return ""


class Till:
    @agw.guard(agent="support")
    async def refund(self, amount: int) -> str:
        return ""

    @agw.guard
    def balance(self) -> int:
        return 0


assert_type(refund(5), Outcome[str])
assert_type(refund(5).result, str | None)
assert_type(gw.resume("id", refund), Outcome[Any])
assert_type(gw.run("t", {}, lambda args: args["a"], agent="a"), Outcome[Any])
assert_type(gw.pending(limit=1), list[GatingPendingEntry])
refund("5")  # type: ignore[arg-type]
gw.decide("id", "approve")  # type: ignore[call-arg]
gw.guard("t", kind="delete")  # type: ignore[call-overload]
_ = Policy.parse("").check("t", {}).effect == "allowed"  # type: ignore[comparison-overlap]


async def main() -> None:
    assert_type(await Till().refund(5), Outcome[str])
    assert_type(await Till().balance(), Outcome[int])
    assert_type(await agw.pending(), list[GatingPendingEntry])
    assert_type(await agw, AsyncGatewright)
    await agw.resume("id", Till().refund)
