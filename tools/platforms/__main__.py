"""Runs booth for Windows under Wine, for Arm under qemu, and in Firefox and WebKit, and prints a line for each check.

Exits with 1 if one fails.
"""

import argparse
import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

from platforms import arm, others, windows

CHECKS: dict[str, Callable[[], str]] = {
    **{f"windows-{name}": check for name, check in windows.CHECKS.items()},
    **{f"arm-{name}": check for name, check in arm.CHECKS.items()},
    **others.CHECKS,
}


def main() -> int:
    parser = argparse.ArgumentParser("scripts/check-platforms", description=__doc__)
    parser.add_argument("speech", type=Path, nargs="?", help="the benchmark's recordings (default: tests/data)")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help=", ".join(CHECKS))
    args = parser.parse_args()
    if not (chosen := [name for name in CHECKS if name.startswith(tuple(args.only))]):
        parser.error("no check begins so: --help lists them")
    os.environ["SPEECH_DIR"] = str(args.speech.resolve()) if args.speech else ""

    failed = False
    for name in chosen:
        try:
            print(f"ok      {name}: {CHECKS[name]()}", flush=True)
        except (Exception, SystemExit):
            traceback.print_exc()
            print(f"FAILED  {name}", flush=True)
            failed = True
    return int(failed)


if __name__ == "__main__":
    # No run may land in the user's own history.
    with tempfile.TemporaryDirectory() as data:
        os.environ["BOOTH_DATA_DIR"] = data
        sys.exit(main())
