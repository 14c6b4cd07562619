"""Shows that booth lasts. It talks only to loopback, stops by itself, and exits with 1 if a target is missed."""

import argparse
import asyncio
import os
import signal
import sys
import traceback
from pathlib import Path

from row import Row
from soak.parts import faults, fuzz, limits, long_file, real_hour, ten_hours
from soak.rig import LONGEST_PART_S, ROOT, Part, Plan

PARTS: dict[str, Part] = {
    "ten-hours": ten_hours.run,
    "faults": faults.run,
    "long-file": long_file.run,
    "limits": limits.run,
    "fuzz": fuzz.run,
    "real-hour": real_hour.run,
}
# The tests of the workspace have their own short runs of these.
NOT_IN_SHORT = ("fuzz", "real-hour")


async def run_parts(plan: Plan, names: list[str]) -> bool:
    """Whether every target was met."""
    met = True
    for name in names:
        try:
            async with asyncio.timeout(LONGEST_PART_S + plan.minutes * 60 * (name == "real-hour")):
                rows = await PARTS[name](plan)
        except Exception:
            traceback.print_exc()
            rows = [Row(name, "Ran to its end", 0, at_least=1)]
        print(*rows, sep="\n", flush=True)
        met &= not any(row.missed for row in rows)
    return met


async def soak(plan: Plan, names: list[str]) -> bool:
    print("| Part | Measure | Target | Result | |\n|---|---|---|---|---|", flush=True)
    # The faults mostly wait for watchdogs, so where nothing is timed the rest can run meanwhile.
    aside = [name for name in names if plan.short and name == "faults"]
    work = asyncio.gather(run_parts(plan, aside), run_parts(plan, [name for name in names if name not in aside]))
    # The servers are out of the terminal's reach, and have to be ended from here.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, work.cancel)
    try:
        return all(await work)
    except asyncio.CancelledError:
        print("The soak was cut short.", file=sys.stderr)
        return False


def main() -> int:
    parser = argparse.ArgumentParser("scripts/soak", description=__doc__)
    parser.add_argument(
        "speech", nargs="?", type=Path, help="recordings for the real hour (default: tests/data, looped)"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, metavar="NAME", help=", ".join(PARTS))
    parser.add_argument("--seed", type=int, default=1, help="for the faults and the fuzzing")
    parser.add_argument("--minutes", type=int, default=60, help="the length of the real hour")
    parser.add_argument("--short", action="store_true", help="a small form that judges neither speed nor memory")
    parser.add_argument("--booth", type=Path, help="run this program, and build and fetch nothing for it")
    args = parser.parse_args()
    booth = (args.booth or ROOT / "target/release/booth").resolve()
    if not (booth.is_file() and os.access(booth, os.X_OK)):
        parser.error(f"{booth} is not a program")
    if args.speech and not (args.speech / "manifest.jsonl").is_file():
        parser.error(f"{args.speech} has no manifest.jsonl: see docs/performance.md")
    if args.minutes < 1 or not 0 <= args.seed < 2**64:
        parser.error("--minutes is at least 1, and --seed is from 0 to 2^64 - 1")
    names = args.only or [name for name in PARTS if not (args.short and name in NOT_IN_SHORT)]
    return 0 if asyncio.run(soak(Plan(booth, args.seed, args.short, args.minutes, args.speech), names)) else 1


if __name__ == "__main__":
    sys.exit(main())
