"""A loaded policy."""

from __future__ import annotations

import os

from gatewright import _native
from gatewright._errors import GatewrightError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from gatewright.types import (
        Diagnostic,
        Explanation,
        Format,
        Masked,
        PolicyDescription,
        PolicyDiff,
        TestReport,
        ToolDefinition,
        ToolListing,
    )

    Tools = Sequence[ToolDefinition | Mapping[str, object]]


class Policy(_native.Policy):
    """A policy, from `Policy.parse` or `Policy.load`. It never changes, and holds no state."""

    __slots__ = ()

    @classmethod
    def parse(
        cls, text: str | bytes, *, format: Format | None = None, tools: Tools | None = None
    ) -> Policy:
        """Reads YAML or JSON, or else `format`. An error lists every problem in `diagnostics`.

        `tools` are the host's own, each `{name, input?, kind?, description?, idempotent?}`.
        """
        return cls(text, {"format": format, "tools": tools})

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        format: Format | None = None,
        tools: Tools | None = None,
    ) -> Policy:
        """Reads a file as `parse` does. Its extension gives the format, unless that is stated."""
        return cls(None, {"format": format, "tools": tools, "path": path_text(path)})

    @staticmethod
    def lint_text(
        text: str, *, format: Format | None = None, tools: Tools | None = None
    ) -> list[Diagnostic]:
        """Every error and warning in a policy's text, even if it does not load."""
        from gatewright.types import _Pure

        return _Pure.lint_text.ask(_native.dispatch, locals())

    @staticmethod
    def schema() -> dict[str, Any]:
        """The JSON Schema of a policy file, for editors."""
        from gatewright.types import _Pure

        schema: dict[str, Any] = _Pure.policy_schema.ask(_native.dispatch, {})
        return schema

    @property
    def text(self) -> str:
        """The text that the policy was read from."""
        return self._describe().text

    @property
    def format(self) -> Format:
        """The format of `text`."""
        return self._describe().format

    @property
    def warnings(self) -> list[Diagnostic]:
        """Settings that have no effect, and tests on fields that a tool's schema may lack."""
        return self._describe().warnings

    def tools(self, agent: str | None = None) -> list[ToolListing]:
        """The declared tools that some rule could let this agent run."""
        from gatewright.types import _Policy

        return _Policy.tools.ask(self._dispatch, {"agent": agent})

    def explain(
        self,
        tool: str,
        args: object = ...,
        *,
        args_json: str | bytes | None = None,
        agent: str | None = None,
        on_behalf_of: str | None = None,
        context: object = None,
    ) -> Explanation:
        """Decides a call as `check` does, and tells how. Secret fields are masked."""
        from gatewright._record import arguments
        from gatewright.types import _Policy

        message = _Policy.explain.message(locals(), has_payload=True)
        return _Policy.explain.answer(self._dispatch(message, arguments(args, args_json)))

    def test(self, text: str, *, format: Format | None = None) -> TestReport:
        """Runs the text of a file of tests. One that fails is in the report, and is not raised."""
        from gatewright.types import _Policy

        return _Policy.test.ask(self._dispatch, locals())

    def lint(self) -> list[Diagnostic]:
        """The warnings, and mistakes such as a rule that no call can reach."""
        from gatewright.types import _Policy

        return _Policy.lint.ask(self._dispatch, {})

    def diff(
        self, after: Policy, *, calls: str | None = None, limit: int | None = None
    ) -> PolicyDiff:
        """What `after` changes in meaning and, given `calls` in JSON Lines, in their verdicts.

        `limit` is how many changed calls of each direction are listed.
        """
        from gatewright.types import _Policy

        if not isinstance(after, Policy):
            raise GatewrightError("invalid_request", "`diff` takes a Policy")
        request = {**vars(after._describe()), "calls": calls, "limit": limit}
        return _Policy.diff.ask(self._dispatch, request)

    def mask(
        self,
        *,
        tool: str | None = None,
        args_json: str | None = None,
        calls: str | None = None,
        tests: str | None = None,
        tests_format: Format | None = None,
        snapshot: str | None = None,
        baseline: Policy | None = None,
    ) -> Masked:
        """What to share in place of arguments, calls, tests or a snapshot that may hold a secret.

        The secret fields of `baseline` count too.
        """
        from gatewright.types import _Policy

        if not isinstance(baseline, Policy | None):
            raise GatewrightError("invalid_request", "`baseline` must be a Policy")
        other = baseline and {"text": baseline.text, "format": baseline.format}
        return _Policy.mask.ask(self._dispatch, {**locals(), "baseline": other})

    def _describe(self) -> PolicyDescription:
        from gatewright.types import _Policy

        return _Policy.describe.ask(self._dispatch, {})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Policy):
            return NotImplemented
        return self.version == other.version and self._describe().tools == other._describe().tools

    def __hash__(self) -> int:
        return hash(self.version)

    def __reduce__(self) -> tuple[object, ...]:
        described = self._describe()
        return type(self), (described.text, {"format": described.format, "tools": described.tools})

    def __repr__(self) -> str:
        return f"Policy(version={self.version!r})"


def path_text(path: object) -> object:
    """Anything that is not a path is left for the core to refuse."""
    return os.fsdecode(path) if isinstance(path, os.PathLike) else path
