"""The executor's side of a grant."""

from collections.abc import Callable, Mapping

from gatewright import _native
from gatewright._record import stamped
from gatewright.types import GrantClaims, Jwk, _Pure


def verify_grant(
    grant: str,
    key: Jwk | Mapping[str, object],
    *,
    tool: str,
    args: object = None,
    fingerprint: str | None = None,
    execution_id: str | None = None,
    clock: Callable[[], float] | None = None,
) -> GrantClaims:
    """Checks a grant's signature and expiry, and that it is for this tool and these arguments.

    `key` is from `grant_key`. Give the `args` that are about to run, or their `fingerprint`. You
    must still run each `execution_id` only once.
    """
    return _Pure.verify_grant.ask(
        lambda message: _native.dispatch(stamped(message, clock)), locals()
    )
