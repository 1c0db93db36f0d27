"""The policy, the tools and the switches."""

import os

from gatewright._handle import Handle
from gatewright._policy import Policy
from gatewright.types import Installed, Switched, ToolKind, ToolListing, _Engine


class ControlOperations(Handle):
    async def tools(self, agent: str | None = None) -> list[ToolListing]:
        """The declared and registered tools that some rule could let this agent run."""
        return await self._session.ask(_Engine.tools, locals())

    async def register_tool(
        self,
        name: str,
        input: object = None,
        *,
        kind: ToolKind | None = None,
        description: str | None = None,
        idempotent: bool | None = None,
    ) -> Installed:
        """Describes a tool, with `input` as its JSON Schema. The policy's own word wins."""
        return await self._session.ask(_Engine.register_tool, locals())

    async def policy(self) -> Policy:
        """The policy that the store holds now."""
        described = await self._session.ask(_Engine.policy, locals())
        return Policy.parse(described.text, format=described.format, tools=described.tools)

    async def set_policy(
        self, policy: Policy | str | os.PathLike[str], *, by: str | None = None
    ) -> Installed:
        """Installs a `Policy` or a policy file, and cancels the waiting calls that it affects."""
        if not isinstance(policy, Policy):
            policy = await self._session.offload(Policy.load, policy)
        return await self._session.ask(_Engine.set_policy, {**vars(policy._describe()), "by": by})

    async def confirm_policy(self) -> None:
        """Says that the policy is current, which restarts the time that `freshness` allows."""
        return await self._session.ask(_Engine.confirm_policy, locals())

    async def set_enabled(
        self,
        enabled: bool,
        *,
        tool: str | None = None,
        agent: str | None = None,
        person: str | None = None,
        by: str | None = None,
    ) -> Switched:
        """Switches a tool, an agent, a person or everything. Off cancels their waiting calls."""
        return await self._session.ask(_Engine.set_enabled, locals())

    async def close(self) -> None:
        """Releases the store. Later operations raise `GatewrightError` with the code `closed`.

        A tool that is running still has its outcome recorded.
        """
        await self._session.close()
