"""What `Gatewright` and `AsyncGatewright` are made from."""

import os
from collections.abc import Callable
from functools import partial
from typing import ClassVar, Literal

from gatewright import _native
from gatewright._policy import Policy, path_text
from gatewright._record import stamped
from gatewright._session import Callbacks, Session
from gatewright.types import ConflictQuery, Notification


class Handle:
    _session_type: ClassVar[type[Session]]

    def __init__(
        self,
        policy: Policy | str | os.PathLike[str] | None = None,
        *,
        store: str | os.PathLike[str] | None = None,
        snapshot: str | None = None,
        clock: Callable[[], float] | None = None,
        seed: str | None = None,
        key: str | None = None,
        namespace: str | None = None,
        install: bool = False,
        approval_url: str | None = None,
        notify: Callable[[Notification], object] | None = None,
        conflict_lookup: Callable[[ConflictQuery], object] | None = None,
        classify: Callable[[Exception], Literal["failed", "unknown"] | None] | None = None,
    ) -> None:
        """Opens a store under a policy.

        Args:
            policy: A `Policy`, or the path of a policy file. Without one, the store's is used.
            store: `"memory"`, the path of a SQLite file, or a `postgres://` URL.
            snapshot: Text from `gating_state_snapshot`, to restore into an empty store.
            clock: Gives Unix milliseconds, in place of the system's clock.
            seed: 64 hex digits that fix ids and keys, for tests in memory.
            key: 64 hex digits that encrypt the store.
            namespace: The tenant, in a store that several share.
            install: Replaces a different policy in the store, rather than raising.
            approval_url: Where people decide, with `{pending_id}` in place of a gate's id.
            notify: Called once a gate is stored, or a reminder is due. It may return whether the
                message was delivered.
            conflict_lookup: Asked for the memory conflicts on an action's entity and topic.
            classify: Says whether a tool's exception means `"failed"` or `"unknown"`.
        """
        callbacks = Callbacks(clock, notify, conflict_lookup, classify)
        options: dict[str, object] = {
            "store": path_text(store),
            "seed": seed,
            "key": key,
            "namespace": namespace,
            "install": install,
            "approval_url": approval_url,
            "notifies": notify is not None,
            "looks_up": conflict_lookup is not None,
        }
        open_engine = partial(_open, callbacks, options, policy, snapshot)
        self._session = self._session_type(open_engine, callbacks)
        self._session.start()


def _open(
    callbacks: Callbacks,
    options: dict[str, object],
    policy: Policy | str | os.PathLike[str] | None,
    snapshot: str | None,
) -> _native.Engine:
    if not isinstance(policy, Policy | None):
        options = {**options, "policy_path": path_text(policy)}
        policy = Policy.load(policy)
    return _native.Engine(stamped(options, callbacks.clock), policy, snapshot)
