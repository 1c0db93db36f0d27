"""Keeps the claims of running tools alive, from one thread for the whole process.

A thread, rather than a timer on an event loop, since a tool may block its loop. A quick call
costs two dict operations and wakes nothing.
"""

import math
import os
import threading
import time
from collections.abc import Callable

from gatewright._errors import logger

Renew = Callable[[], object]


class Leases:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Starts afresh, as a forked child must: the claims and the thread are its parent's."""
        self._held: dict[Renew, tuple[float, float]] = {}
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._wakes_at = math.inf

    def keep(self, renew: Renew, every_seconds: float) -> None:
        """Calls `renew` at this interval until it is released."""
        due_at = time.monotonic() + every_seconds
        with self._lock:
            if due_at < self._wakes_at:
                if self._wakes_at == math.inf:
                    threading.Thread(
                        target=self._run, name="gatewright-leases", daemon=True
                    ).start()
                self._wakes_at = due_at
                self._changed.notify()
            self._held[renew] = (due_at, every_seconds)

    def release(self, renew: Renew) -> None:
        with self._lock:
            self._held.pop(renew, None)

    def _run(self) -> None:
        while (due := self._wait()) is not None:
            while due:
                try:
                    due.pop()()
                except Exception as error:
                    # The next turn tries again. If none succeeds, the call becomes `unknown`.
                    logger().warning("a running call's lease was not renewed: %s", error)

    def _wait(self) -> list[Renew] | None:
        """The next renewals, once they are due, or `None` if the thread should end."""
        with self._lock:
            while (now := time.monotonic()) < self._wakes_at:
                self._changed.wait(self._wakes_at - now)
            due = {
                renew: (now + every_seconds, every_seconds)
                for renew, (due_at, every_seconds) in self._held.items()
                if due_at <= now
            }
            self._held.update(due)
            self._wakes_at = min((due_at for due_at, _ in self._held.values()), default=math.inf)
            return list(due) if self._held else None


LEASES = Leases()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=LEASES.forget)
