"""What the comparisons share. Importing it pins this process to one core, so it is for Linux only."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

CORES = sorted(os.sched_getaffinity(0))
os.sched_setaffinity(0, CORES[:1])

ROOT = Path(__file__).resolve().parents[1]
ROTIFER = os.environ.get("ROTIFER", ROOT / "target/release/rotifer")


def start_rotifer(*arguments, threads=1):
    """Starts Rotifer on as many cores as it has threads."""
    pinned = ["taskset", "-c", ",".join(map(str, CORES[:threads])), ROTIFER]
    return subprocess.Popen([*pinned, *map(str, arguments), "--threads", str(threads), "--json"], stdout=subprocess.PIPE)


def rotifer(*arguments, threads=1):
    process = start_rotifer(*arguments, threads=threads)
    output = process.communicate()[0]
    assert process.returncode == 0, arguments
    return json.loads(output)


def bench(suite, name, figure, threads=1):
    """A timer for one figure of one of Rotifer's workloads."""
    return lambda: rotifer("bench", suite, "--only", name, threads=threads)["results"][0][figure]


def best(rounds, *timers):
    """The timers take turns, and each one's best counts."""
    return np.min([[timer() for timer in timers] for _ in range(rounds)], axis=0)


def print_row(label, *figures):
    print(f"| {label} | " + " | ".join(f"{figure:.3g}" if figure < 1000 else f"{figure:.0f}" for figure in figures) + " |", flush=True)
