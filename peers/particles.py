#!/usr/bin/env python3
"""Times Particle Life's step beside Numba, and the neighbour search beside hoomd-spatial and kiddo.

    pip install numpy numba
    cargo build --release
    python peers/particles.py [step] [pairs] [scaling] [large]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from timing import ROOT, bench, best, print_row, rotifer, start_rotifer

import numba
import numpy as np
from numpy import float32 as f32

RADIUS, BETA, FORCE, FRICTION, DT, MAX_SPEED = map(f32, (100, 0.3, 80, 0.85, 1 / 60, 300))
WORKLOADS = {"small": (2000, 64), "dense": (100_000, 64), "sparse": (100_000, 16)}
compiled = numba.njit(fastmath=True, error_model="numpy")


@compiled
def pull(xs, ys, attractions, x, y):
    """The force from a run of candidates, in a loop that LLVM vectorises."""
    ax = ay = f32(0)
    for j in range(len(xs)):
        dx, dy = xs[j] - x, ys[j] - y
        d = np.sqrt(dx * dx + dy * dy + f32(1e-12))
        t = d / RADIUS
        core = min(t / BETA - f32(1), f32(0))
        tent = max(f32(1) - abs(f32(2) * t - f32(1) - BETA) / (f32(1) - BETA), f32(0))
        scale = (core + attractions[j] * tent) / d
        ax += scale * dx
        ay += scale * dy
    return ax, ay


@compiled
def numba_steps(state, species, matrix, cells, steps):
    """Steps rows x, y, vx, vy and id on a torus of `cells` radii a side, with a sorted cell list."""
    count, side = len(species), f32(cells) * RADIUS
    old, old_species = np.empty_like(state), np.empty_like(species)
    felt, keys = np.empty((len(matrix), count), f32), np.empty(count, np.uint32)
    for _ in range(steps):
        starts = np.zeros(cells * cells + 2, np.uint32)
        for i in range(count):
            keys[i] = min(int(state[1, i] / RADIUS), cells - 1) * cells + min(int(state[0, i] / RADIUS), cells - 1)
            starts[keys[i] + 2] += 1
        starts = np.cumsum(starts)
        for i in range(count):
            slot = starts[keys[i] + 1]
            starts[keys[i] + 1] += 1
            for row in range(5):
                old[row, slot] = state[row, i]
            old_species[slot] = species[i]
            for feeler in range(len(matrix)):
                felt[feeler, slot] = matrix[feeler, species[i]]
        xs, ys = old[0], old[1]
        for cell in range(cells * cells):
            cy, cx = divmod(cell, cells)
            for i in range(starts[cell], starts[cell + 1]):
                ax = ay = f32(0)
                attractions = felt[old_species[i]]
                for row in range(cy - 1, cy + 2):
                    turns = (row >= cells) - (row < 0)
                    y, first = ys[i] - f32(turns) * side, (row - turns * cells) * cells
                    a, b = starts[first + max(cx - 1, 0)], starts[first + min(cx + 2, cells)]
                    fx, fy = pull(xs[a:b], ys[a:b], attractions[a:b], xs[i], y)
                    ax, ay = ax + fx, ay + fy
                    if cx == 0 or cx == cells - 1:
                        a, b = starts[first + cells - 1 - cx], starts[first + cells - cx]
                        fx, fy = pull(xs[a:b], ys[a:b], attractions[a:b], xs[i] + (side if cx == 0 else -side), y)
                        ax, ay = ax + fx, ay + fy
                vx, vy = (old[2, i] + FORCE * DT * ax) * FRICTION, (old[3, i] + FORCE * DT * ay) * FRICTION
                limit = min(f32(1), MAX_SPEED / np.sqrt(vx * vx + vy * vy + f32(1e-12)))
                x, y = xs[i] + vx * limit * DT, ys[i] + vy * limit * DT
                state[0, i], state[1, i] = x - side * np.floor(x / side), y - side * np.floor(y / side)
                state[2, i], state[3, i], state[4, i], species[i] = vx * limit, vy * limit, old[4, i], old_species[i]


def uniform(count, neighbours):
    """Settings for Rotifer, and the same kind of world for Numba."""
    cells, random = round((count * np.pi / neighbours) ** 0.5), np.random.default_rng(1)
    matrix = random.uniform(-1, 1, (5, 5)).astype(f32)
    sets = [f"world.size={cells * RADIUS}", f"rules.matrix={matrix.tolist()}"]
    return [word for text in sets for word in ("--set", text)], matrix, cells, random


def numba_timer(count, neighbours):
    sets, matrix, cells, random = uniform(count, neighbours)
    state = np.zeros((5, count), f32)
    state[:2], state[4] = random.uniform(0, cells * RADIUS * 0.999999, (2, count)), np.arange(count)
    species = random.integers(0, 5, count).astype(np.uint8)

    # The peer must do the same job.
    with tempfile.TemporaryDirectory() as folder:
        start, end = Path(folder, "start.npy"), Path(folder, "end.npy")
        np.save(start, np.column_stack([*state[:4], species]))
        rotifer("run", "custom", *sets, "--set", f"start.file={start}", "--steps", 1, "--out", end)
        numba_steps(state, species, matrix, cells, 1)
        np.testing.assert_allclose(state[2:4, np.argsort(state[4])].T, np.load(end)[:, 2:4], atol=0.02)

    def timer():
        copies, began = (state.copy(), species.copy()), time.perf_counter()
        numba_steps(*copies, matrix, cells, 10)
        return (time.perf_counter() - began) * 1e9 / (10 * count)

    return lambda: min(timer() for _ in range(max(1, 50_000 // count)))


def step(rounds):
    print("| step, ns per particle | Rotifer | Numba | × Numba |\n|---|--:|--:|--:|")
    for name, (count, neighbours) in WORKLOADS.items():
        ours, theirs = best(rounds, bench("particles", name, "ns_per_particle"), numba_timer(count, neighbours))
        print_row(f"{count:,} particles, {neighbours} neighbours", ours, theirs, theirs / ours)


def pairs(rounds):
    folder = ROOT / "peers/neighbours"
    subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=folder, check=True)
    print("| all pairs, ns per point | Rotifer | hoomd-spatial | kiddo | × hoomd-spatial | × kiddo |\n|---|--:|--:|--:|--:|--:|")
    for neighbours in (64, 16):
        ours, command = bench("hash", f"pairs-{neighbours}", "ns_per_point"), [folder / "target/release/neighbour-peers", "100000", str(neighbours)]
        ours, hoomd, kiddo = best(rounds, lambda: [ours(), *json.loads(subprocess.check_output(command)).values()])[0]
        print_row(f"100,000 points, {neighbours} neighbours", ours, hoomd, kiddo, hoomd / ours, kiddo / ours)


def scaling(rounds):
    print("| ns per particle | one thread | two | gain |\n|---|--:|--:|--:|")
    for name in ("small", "dense", "clumped"):
        one, two = best(rounds, *(bench("particles", name, "ns_per_particle", threads) for threads in (1, 2)))
        print_row(name, one, two, one / two)
    print("\n| ns per interacting pair | | × dense |\n|---|--:|--:|")
    names = ("dense", "species-40", "radii-per-pair", "3d")
    figures = best(rounds, *(bench("particles", name, "ns_per_pair") for name in names))
    for name, figure in zip(names, figures):
        print_row(name, figure, figure / figures[0])


def large(_):
    print("| `rotifer run`, 64 neighbours | ns per particle | peak bytes per particle |\n|---|--:|--:|")
    for count in (100_000, 10_000_000):
        process = start_rotifer("run", "custom", *uniform(count, 64)[0], "--set", f"start.count={count}", "--steps", 10)
        seconds, usage = json.load(process.stdout)["step_seconds"], os.wait4(process.pid, 0)[2]
        # A child's peak includes that of the Python that forked it, which hides a small world's.
        print_row(f"{count:,} particles", seconds * 1e8 / count, usage.ru_maxrss * 1024 / count if count > 1e6 else np.nan)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (step, pairs, scaling, large)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", help=", ".join(tables))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name in options.tables or tables:
        tables[name](options.rounds)
        print()
