"""The `gatewright` command, which lives in the native module."""

import signal
import sys

from gatewright import _native


def main() -> int:
    # Python's own handler would only take note of Ctrl+C until the command had returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
