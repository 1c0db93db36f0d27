"""One of the processes in test_race.py. racer.mjs does the same."""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from gatewright import Gatewright, GatewrightError

orders = json.loads(sys.argv[1])
log = os.open(orders["log"], os.O_WRONLY | os.O_APPEND)


def record(*facts):
    os.write(log, (json.dumps(facts) + "\n").encode())


def pay(args):
    record("began", args["number"])
    if args["number"] % 25 == 7:
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(0.005)
    record("ended", args["number"])
    return args["number"]


def touch_own_files():
    while orders["files"]:
        for path in orders["files"]:
            Path(path).open("rb").close()
        time.sleep(0.005)


gw = Gatewright(**orders["store"])
threading.Thread(target=touch_own_files, daemon=True).start()
for number in range(orders["first"], orders["end"]):
    out = gw.submit("pay", {"number": number}, agent=f"clerk-{number}", idempotency_key="once")
    record("submitted", number, out.execution_id)
    if out.status == "pending_approval":
        try:
            gw.decide(out.pending_id, "approve", approver_id=orders["person"])
            record("voted", number, orders["person"])
        except GatewrightError as error:
            if error.code != "already_settled":
                raise
    while (out := gw.resume(out.execution_id, pay)).status == "pending_approval":
        time.sleep(0.002)
    record("saw", number, out.status)
    gw.submit("ping", {}, agent="noisy")
