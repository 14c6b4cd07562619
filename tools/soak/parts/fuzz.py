"""The workspace's fuzz tests, for many more rounds."""

import os
import re
import sys

from row import Row
from soak.rig import ROOT, Plan, finish

NAME = "fuzz"
ROUNDS = 200_000
# Controls, engine lines, voice lines, frames, directions and the glossary.
PARSERS = 6


async def run(plan: Plan) -> list[Row]:
    settings = {"BOOTH_FUZZ_ROUNDS": str(ROUNDS), "BOOTH_FUZZ_SEED": str(plan.seed)}
    command = ["cargo", "test", "--workspace", "--locked", "--lib", "--test", "simulated", "--", "fuzz::"]
    status, output = await finish(command, ROOT, os.environ | settings)
    if status:
        print(output, file=sys.stderr)
    passed = sum(map(int, re.findall(r"(\d+) passed", output)))
    return [
        Row(NAME, f"Parsers that stood {ROUNDS:,} mutated inputs", passed, at_least=PARSERS),
        Row(NAME, "cargo's exit status", status, at_most=0),
    ]
