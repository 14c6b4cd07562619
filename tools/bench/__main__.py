"""Measures booth on recordings with references, and prints each result beside its target.

Each file in sections/ has a table CHECKS, from a name to a function that takes a Bench and yields Rows.
The events of every run are kept in target/bench. Exits with 1 if a target is missed.
"""

import argparse
import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from bench.harness import Bench, Check

# These install something large, so they run only when they are named.
ON_REQUEST = ("peer", "file-peer", "avx2")


def find_checks() -> dict[str, Check]:
    checks: dict[str, Check] = {}
    for section in pkgutil.iter_modules([str(Path(__file__).parent / "sections")]):
        checks |= importlib.import_module(f"bench.sections.{section.name}").CHECKS
    return checks


def main() -> int:
    checks = find_checks()
    usual = [name for name in checks if name not in ON_REQUEST]
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("speech", type=Path, help="a folder with manifest.jsonl and its recordings")
    parser.add_argument("--only", nargs="+", choices=checks, default=usual, metavar="NAME", help=", ".join(checks))
    parser.add_argument("--peer", action="store_true", help="also install WhisperLiveKit (7 GB), and measure it")
    parser.add_argument(
        "--baseline", type=Path, help="another build of booth, to set `live`, `languages` and `sentence` against"
    )
    args = parser.parse_args()
    if not (args.speech / "manifest.jsonl").is_file():
        parser.error(f"{args.speech} has no manifest.jsonl: see docs/performance.md")

    bench = Bench(args.speech, args.baseline)
    print("| Recording | Measure | Target | Result | |\n|---|---|---|---|---|")
    missed = False
    for name in dict.fromkeys([*args.only, "peer"] if args.peer else args.only):
        for row in checks[name](bench):
            print(row, flush=True)
            missed |= row.missed
    return int(missed)


if __name__ == "__main__":
    # No run may land in the user's own history.
    with tempfile.TemporaryDirectory() as data:
        os.environ["BOOTH_DATA_DIR"] = data
        sys.exit(main())
