#!/usr/bin/env python3
"""Times Rotifer's GPU back end beside a CUDA cell list and JAX, on one NVIDIA card, and prints a table.

On a machine with a network and the same Python version, gather what it needs:

    cargo build --release
    pip download --dest wheels numpy 'cupy-cuda12x[ctk]' 'jax[cuda12]'

Copy `wheels`, `target/release/rotifer` and this folder over. There, with no network:

    python -m venv peers-env && peers-env/bin/pip install --no-index --find-links wheels \\
        numpy 'cupy-cuda12x[ctk]' 'jax[cuda12]'
    peers-env/bin/python peers/gpu.py --rotifer ./rotifer

The driver must include Vulkan. Both sides of a row start from the same state, must agree after a few
steps, and take turns. Each figure is the best of the rounds, and counts until the card has finished.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# JAX would otherwise keep three quarters of the card's memory from Rotifer.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import numpy as np

RADIUS, BETA, FRICTION, DT, MAX_SPEED = 100.0, 0.3, 0.85, 1 / 60, 300.0
MATRIX = np.random.default_rng(1).uniform(-1, 1, (5, 5)).astype(np.float32)
LENIA_DT, MU, SIGMA = 0.1, 0.25, 0.06
CHECKED_STEPS = 3


class Particles:
    """A torus with 64 neighbours for each particle. Under a faint force it stays uniform."""

    peer_name, tolerance = "CUDA cell list", 1e-3

    def __init__(self, count, force):
        self.count, self.force = count, force
        self.cells = round(math.sqrt(count * math.pi / 64))

    def scene(self, _folder):
        side = self.cells * RADIUS
        return f"""system = "particles"
            world.size = [{side}, {side}]
            start.count = {self.count}
            [rules]
            law = "two-zone"
            radius = {RADIUS}
            beta = {BETA}
            force = {self.force}
            friction = {FRICTION}
            dt = {DT}
            max_speed = {MAX_SPEED}
            matrix = {MATRIX.tolist()}"""

    def peer(self, start):
        import cupy

        module = cupy.RawModule(
            code=Path(__file__).with_suffix(".cu").read_text(), options=("--use_fast_math",)
        )
        count, scatter, advance = map(module.get_function, ("count", "scatter", "advance"))
        n, cells = np.int32(self.count), np.int32(self.cells)
        grid, block = ((self.count + 127) // 128,), (128,)
        rows = np.column_stack([start[:, [0, 1, 4]], np.zeros(n, np.float32)])
        rows.view(np.int32)[:, 2:] = np.column_stack([start[:, 4], np.arange(n)])
        places, velocities = cupy.asarray(rows, order="C"), cupy.asarray(start[:, 2:4], order="C")
        sorted_places, sorted_velocities = cupy.empty_like(places), cupy.empty_like(velocities)
        counts, starts = (cupy.zeros(self.cells**2 + 1, np.int32) for _ in range(2))
        tickets, matrix = cupy.empty(n, np.int32), cupy.asarray(MATRIX)
        rules = np.float32([RADIUS, BETA, self.force * DT, FRICTION ** (60 * DT), MAX_SPEED, DT])
        state, ordered = (places, velocities), (sorted_places, sorted_velocities)

        def run(steps):
            for _ in range(steps):
                counts.fill(0)
                count(grid, block, (n, cells, rules[0], places, counts, tickets))
                cupy.cumsum(counts, dtype=np.int32, out=starts)
                scatter(grid, block, (n, cells, rules[0], *state, starts, tickets, *ordered))
                advance(grid, block, (n, cells, *rules, matrix, starts, *ordered, *state))
            cupy.cuda.runtime.deviceSynchronize()

        return run, lambda: velocities.get()[np.argsort(places.get().view(np.int32)[:, 3])]

    def error(self, ours, theirs):
        """The mean difference in velocity, as a share of its mean size."""
        return np.abs(ours[:, 2:4] - theirs).mean() / np.abs(theirs).mean()


class Lenia:
    """A full world with one Gaussian ring."""

    peer_name, tolerance = "JAX rfft2", 1e-4

    def __init__(self, side, radius):
        self.side, self.radius = side, radius

    def scene(self, folder):
        cells = np.random.default_rng(1).uniform(0, 0.6, (self.side, self.side))
        np.save(folder / "cells.npy", cells.astype(np.float32))
        return f"""system = "lenia"
            world.size = [{self.side}, {self.side}]
            start.file = "cells.npy"
            [rules]
            radius = {self.radius}
            dt = {LENIA_DT}
            kernels = [{{ core = "gaussian", growth = "gaussian", mu = {MU}, sigma = {SIGMA} }}]"""

    def peer(self, start):
        import jax
        import jax.numpy as jnp

        offsets = np.fft.fftfreq(self.side, 1 / self.side)
        distance = np.hypot(offsets, offsets[:, None]) / self.radius
        kernel = (distance < 1) * np.exp(-(((distance - 0.5) / 0.15) ** 2) / 2)
        spectrum = jnp.asarray(np.fft.rfft2(kernel / kernel.sum()).real, jnp.float32)

        @jax.jit
        def loop(cells, spectrum, steps):
            def step(_, cells):
                off = jnp.fft.irfft2(jnp.fft.rfft2(cells) * spectrum, cells.shape) - MU
                growth = 2 * jnp.exp(off * off * (-0.5 / SIGMA**2)) - 1
                return jnp.clip(cells + LENIA_DT * growth, 0, 1)

            return jax.lax.fori_loop(0, steps, step, cells)

        state = [jnp.asarray(start)]

        def run(steps):
            state[0] = loop(state[0], spectrum, steps).block_until_ready()

        return run, lambda: np.asarray(state[0])

    def error(self, ours, theirs):
        return np.abs(ours - theirs).max()


# The name, the world, the steps in a round, and the target: a ratio, or steps a second.
WORKLOADS = [
    ("particles-1m", Particles(1_000_000, force=1e-3), 2000, ("ratio", 2)),
    ("particles-1m-clumping", Particles(1_000_000, force=80.0), 2000, None),
    ("particles-16m", Particles(16_000_000, force=1e-3), 200, ("rate", 60)),
    ("lenia-4096", Lenia(4096, 13), 1000, ("ratio", 2)),
    ("lenia-4096-radius-52", Lenia(4096, 52), 500, None),
    ("lenia-1024", Lenia(1024, 13), 5000, None),
]
REHEARSAL = [
    ("particles-5k", Particles(5000, force=80.0), 5, None),
    ("lenia-256", Lenia(256, 13), 5, None),
    ("lenia-256-radius-52", Lenia(256, 52), 5, None),
]


def rotifer(program, scene, steps, *more):
    command = [program, "run", scene, "--backend", "gpu", "--steps", str(steps), "--json", *more]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{program} failed: {done.stderr}")
    return json.loads(done.stdout)


def compare(world, steps, arguments, folder):
    """The adapter, how far the two sides differ, and each one's best seconds for a step."""
    scene, saved = folder / "scene.toml", folder / "state.npy"
    scene.write_text(world.scene(folder))
    result = rotifer(arguments.rotifer, scene, 0, "--out", saved)
    if not (result["hardware"] or arguments.rehearse):
        sys.exit(f"{result['adapter']} is a software adapter: install the card's Vulkan driver")
    start = np.load(saved)
    rotifer(arguments.rotifer, scene, CHECKED_STEPS, "--out", saved)
    run, state = world.peer(start)
    run(CHECKED_STEPS)
    error = world.error(np.load(saved), state())
    if not error <= world.tolerance:
        sys.exit(f"Rotifer and {world.peer_name} differ by {error:.2g}, so they do different work")

    ours = theirs = math.inf
    for _ in range(1 if arguments.rehearse else arguments.rounds):
        ours = min(ours, rotifer(arguments.rotifer, scene, steps)["step_seconds"])
        run, _ = world.peer(start)
        run(1)
        began = time.perf_counter()
        run(steps)
        theirs = min(theirs, time.perf_counter() - began)
    return result["adapter"], error, ours / steps, theirs / steps


def verdict(target, ours, theirs):
    if target is None:
        return ""
    kind, least = target
    found, unit = (theirs / ours, "x") if kind == "ratio" else (1 / ours, " steps/s")
    return f"{least}{unit}: {'met' if found >= least else 'MISSED'} ({found:.3g})"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="default: all")
    parser.add_argument("--rotifer", default="target/release/rotifer", help="the program")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--rehearse", action="store_true", help="small worlds on any adapter, and no times"
    )
    arguments = parser.parse_args()
    workloads = REHEARSAL if arguments.rehearse else WORKLOADS
    known = [name for name, *_ in workloads]
    if set(arguments.names) - set(known):
        parser.error(f"the workloads are {', '.join(known)}")
    workloads = [row for row in workloads if row[0] in (arguments.names or known)]
    if not arguments.rehearse:
        # Without this, JAX would fall back to the CPU and only warn.
        os.environ["JAX_PLATFORMS"] = "cuda"
        print("| workload | adapter | Rotifer, ms | peer | peer, ms | ratio | target |")
        print("|---|---|---|---|---|---|---|")

    for name, world, steps, target in workloads:
        with tempfile.TemporaryDirectory() as folder:
            adapter, error, ours, theirs = compare(world, steps, arguments, Path(folder))
        if arguments.rehearse:
            print(f"{name}: on {adapter}, within {error:.2g} of {world.peer_name}")
            continue
        times = f"{1e3 * ours:.3f} | {world.peer_name} | {1e3 * theirs:.3f} | {theirs / ours:.2f}"
        print(f"| {name} | {adapter} | {times} | {verdict(target, ours, theirs)} |", flush=True)


if __name__ == "__main__":
    main()
