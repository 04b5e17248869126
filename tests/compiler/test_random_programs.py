"""Compiled rules agree with CPython on random programs.

For a long run, name the seeds: `OUTPLAY_SEEDS=1000:3000 pytest -s` and this file.
"""

import collections
import os

import pytest
from compiler.programs import Program, smallest, verdict

_MOST_REFUSED = 0.2


def verdicts(folder, *shape):
    seeds = range(*map(int, os.environ.get("OUTPLAY_SEEDS", "0:20").split(":")))
    counts, faults = collections.Counter(), []
    for seed in seeds:
        program = Program.from_seed(seed, *shape)
        kind, details = verdict(program.load(folder))
        counts[kind] += 1
        print(seed, kind, details)
        if kind in ("differs", "crashes"):
            statements = "\n".join(smallest(program, folder, kind).statements)
            faults.append(f"seed {seed} {kind}: {details}\n{statements}")
    assert not faults, "\n\n".join(faults)
    return counts


def test_random_programs_agree_with_cpython(tmp_path):
    counts = verdicts(tmp_path)
    assert counts["refused"] <= _MOST_REFUSED * counts.total(), counts


@pytest.mark.parametrize("kind", ["unordered", "guarded"])
def test_what_compiled_code_does_not_keep_never_shows(tmp_path, kind):
    """One statement each, as a stop in one would hide the others."""
    counts = verdicts(tmp_path, kind, 1)
    assert counts["agrees"], counts
