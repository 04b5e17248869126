"""Compiled rules agree with CPython on random programs.

For a long run, name the seeds: `OUTPLAY_SEEDS=1000:3000 pytest -s` and this file.
"""

import collections
import os

from compiler.programs import Program, smallest, verdict

_MOST_REFUSED = 0.2


def test_random_programs_agree_with_cpython(tmp_path):
    seeds = range(*map(int, os.environ.get("OUTPLAY_SEEDS", "0:20").split(":")))
    counts, faults = collections.Counter(), []
    for seed in seeds:
        program = Program.from_seed(seed)
        kind, details = verdict(program.load(tmp_path))
        counts[kind] += 1
        print(seed, kind, details)
        if kind in ("differs", "crashes"):
            statements = "\n".join(smallest(program, tmp_path, kind).statements)
            faults.append(f"seed {seed} {kind}: {details}\n{statements}")
    assert not faults, "\n\n".join(faults)
    assert counts["refused"] <= _MOST_REFUSED * len(seeds), counts
