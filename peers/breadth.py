#!/usr/bin/env python3
"""Times `rotifer run` on worlds that nothing was tuned to, and its start-up, logging and long runs.

    pip install numpy
    cargo build --release
    python peers/breadth.py [worlds] [start-up] [logging] [long]

There is no peer here: each figure stands beside that of the plainest run.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from timing import ROTIFER, best, print_row, rotifer, start_rotifer

COUNT = 100_000
LAWS = ["linear", "soft-core", "constant", "curve"]
LAYOUTS = ["lattice", "disc", "cloud", "ring", "line", "rings", "sectors", "spiral", "islands", "stripes"]
WORLDS = {
    "five species on a torus, 64 neighbours each": [],
    **{f"law `{law}`": [f"rules.law={law}"] for law in LAWS},
    **{f"boundary `{boundary}`": [f"world.boundary={boundary}"] for boundary in ["bounce", "clamp"]},
    "256 species": ["rules.species=256"],
    "3D, 64 neighbours each": ["world.size=[1870,1870,1870]"],
    "2 radii high": ["world.size=[245000,200]"],
    "2 radii wide": ["world.size=[200,245000]"],
    "0.02 neighbours each": ["world.size=400000"],
    "3D, 0.0001 neighbours each": ["world.size=[160000,160000,160000]"],
    "2,000 neighbours each": ["world.size=1250"],
    **{f"layout `{layout}`": [f"start.layout={layout}"] for layout in LAYOUTS},
}
LOGGED = {"galaxy": 2000, "snakes-3d": 1000, "orbium": 30_000, "life": 30_000, "flow": 2000, "ecosystem": 5000, "ecosystem-large": 1000}
LONG = {
    "`soup`, 1,000 particles": ["soup", "--set", "start.count=1000", "--set", "world.size=[1130,710]"],
    "`snakes-3d`, no friction, bouncing": ["snakes-3d", "--set", "start.count=300", "--set", "rules.friction=1", "--set", "world.boundary=bounce"],
    "`orbium`": ["orbium"],
    "`flow` in 64²": ["flow", "--set", "world.size=64"],
    "`ecosystem`": ["ecosystem"],
}


def wall_time(*arguments):
    def timer():
        start = time.perf_counter()
        rotifer("run", *arguments)
        return time.perf_counter() - start

    return timer


def worlds(folder):
    """The force is too weak to move anything, so that each world keeps its kind."""
    scene = folder / "even.toml"
    scene.write_text(f'system = "particles"\nworld.size = 7000\nstart.count = {COUNT}\nrules.force = 0.001\n')
    print("| 100,000 particles | ns per particle |\n|---|--:|")
    for name, changes in WORLDS.items():
        arguments = [word for change in changes for word in ("--set", change)]
        step = lambda: rotifer("run", scene, "--steps", 20, *arguments)["step_seconds"] / 20
        print_row(name, *1e9 * best(3, step) / COUNT)


def start_up(_):
    listed = subprocess.check_output([ROTIFER, "list"], text=True).splitlines()
    presets = [line.split()[0] for line in listed]
    times = sorted((1e3 * best(5, wall_time(preset, "--steps", 1))[0], preset) for preset in presets)
    print(f"{len(times)} presets, launch to exit: from {times[0][0]:.1f} ms ({times[0][1]}) to {times[-1][0]:.1f} ms ({times[-1][1]})")


def logging(folder):
    print("| preset | % added by `--log` |\n|---|--:|")
    for preset, steps in LOGGED.items():
        run = [preset, "--steps", steps]
        plain, logged = best(5, wall_time(*run), wall_time(*run, "--log", folder / "log.csv"))
        print_row(preset, 100 * (logged / plain - 1))


def long(folder):
    """A run stops with an error at a value that is not finite, and opening a state checks all of it."""
    print("| peak MB | 100,000 steps | a million |\n|---|--:|--:|")
    for name, world in LONG.items():
        peaks, end = [], folder / "end.rotifer"
        for steps in (10**5, 10**6):
            process = start_rotifer("run", *world, "--steps", steps, "--log", folder / "log.csv", "--out", end)
            peak = 0
            while process.poll() is None:
                lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                peak = next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), peak)
                time.sleep(0.1)
            assert process.returncode == 0 and rotifer("run", end, "--steps", 0)["step"] == steps
            peaks.append(peak / 1e3)
        print_row(name, *peaks)


if __name__ == "__main__":
    PARTS = {"worlds": worlds, "start-up": start_up, "logging": logging, "long": long}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    with tempfile.TemporaryDirectory() as scratch:
        for part in parser.parse_args().parts or PARTS:
            PARTS[part](Path(scratch))
            print()
