#!/usr/bin/env python3
"""Times a Lenia step in Rotifer, JAX and FFTW with Numba, each on one core, and prints a table.

    pip install numpy jax numba pyfftw
    cargo build --release
    python peers/lenia.py [WORKLOAD...]

The engines take turns, and each figure is the best of several rounds.
"""

import argparse
import os
import time

import timing  # Before JAX counts the cores.

os.environ["JAX_PLATFORMS"] = "cpu"

import jax
import jax.numpy as jnp
import numba
import numpy as np
import pyfftw

DT, SIGMA = 0.1, 0.06
ONE = [(0, 0)]
FIFTEEN = [(source, (source + on) % 3) for source in range(3) for on in (0, 0, 0, 1, 2)]
# The same worlds as rotifer_lenia::workloads: shape, radius, and each kernel's source and target.
WORKLOADS = {
    **{f"full-{side}": ((side, side), 13, ONE) for side in (128, 256, 512, 1024, 2048)},
    "wide-4096x32": ((32, 4096), 13, ONE),
    "tall-32x4096": ((4096, 32), 13, ONE),
    "radius-3": ((512, 512), 3, ONE),
    "radius-52": ((1024, 1024), 52, ONE),
    "kernels-15": ((256, 256), 13, FIFTEEN),
    "cube-64": ((64, 64, 64), 13, ONE),
    "primes-61x67x53": ((53, 67, 61), 13, ONE),
}


def mu(source):
    return 0.25 + 0.01 * source


def kernel_spectrum(shape, radius):
    offsets = np.meshgrid(*(np.fft.fftfreq(side, 1 / side) for side in shape), indexing="ij")
    distance = np.sqrt(sum(offset**2 for offset in offsets)) / radius
    kernel = (distance < 1) * np.exp(-(((distance - 0.5) / 0.15) ** 2) / 2)
    return np.fft.rfftn(kernel / kernel.sum()).real.astype(np.float32)


def jax_peer(start, spectrum, links):
    """A jitted loop of real transforms, as in CAX and Leniax."""
    shape, share = start.shape[1:], len(start) / len(links)

    def step(cells, spectra):
        transforms = [jnp.fft.rfftn(channel) for channel in cells]
        totals = [0.0] * len(cells)
        for (source, target), kernel in zip(links, spectra):
            off = jnp.fft.irfftn(transforms[source] * kernel, shape) - mu(source)
            totals[target] += 2 * jnp.exp(off * off * (-0.5 / SIGMA**2)) - 1
        return [jnp.clip(old + DT * share * total, 0, 1) for old, total in zip(cells, totals)]

    @jax.jit
    def loop(cells, spectra, steps):
        return jax.lax.fori_loop(0, steps, lambda _, cells: step(cells, spectra), cells)

    cells, spectra = list(jnp.asarray(start)), [jnp.array(spectrum) for _ in links]

    def run(steps):
        cells[:] = jax.block_until_ready(loop(cells, spectra, steps))
        return cells

    return run


@numba.njit(fastmath=True, inline="always")
def growth(potential, centre):
    # Numba calls a scalar exp, so this is (a Taylor series of e^(x/16))^16, which it vectorises.
    off = potential - centre
    x = max(off * off * np.float32(-0.5 / SIGMA**2 / 16), np.float32(-1.1))
    bell = np.float32(1 / 720)
    bell = (bell * x + np.float32(1 / 120)) * x + np.float32(1 / 24)
    bell = (bell * x + np.float32(1 / 6)) * x + np.float32(1 / 2)
    bell = (bell * x + np.float32(1)) * x + np.float32(1)
    for _ in range(4):
        bell *= bell
    return bell + bell - np.float32(1)


@numba.njit(fastmath=True)
def grow(cells, potentials, centre, rate, low, high):
    for i in range(cells.size):
        cells[i] = min(max(cells[i] + rate * growth(potentials[i], centre), low), high)


@numba.njit(fastmath=True)
def multiply(products, transform, kernel):
    for i in range(products.size):
        products[i] = transform[i] * kernel[i]


def fftw_peer(start, spectrum, links):
    """Measured plans, no allocation, and growth compiled by Numba."""
    axes, rate = range(spectrum.ndim), np.float32(DT * len(start) / len(links))
    cells = [pyfftw.empty_aligned(channel.shape, "float32") for channel in start]
    *transforms, product = (pyfftw.empty_aligned(spectrum.shape, "complex64") for _ in range(len(start) + 1))
    potential = pyfftw.empty_aligned(start.shape[1:], "float32")
    forwards = [pyfftw.FFTW(channel, out, axes) for channel, out in zip(cells, transforms)]
    inverse = pyfftw.FFTW(product, potential, axes, "FFTW_BACKWARD", ("FFTW_MEASURE", "FFTW_DESTROY_INPUT"))
    for channel, values in zip(cells, start):
        channel[...] = values

    def flat(array):
        return array.reshape(-1).view(np.float32)

    last = {target: index for index, (_, target) in enumerate(links)}
    kernels = []
    for index, (source, target) in enumerate(links):
        clip = np.float32([0, 1] if last[target] == index else [-1e9, 1e9])
        factors = np.repeat(flat(spectrum) / np.float32(potential.size), 2)
        kernels.append((
            (flat(product), flat(transforms[source]), factors),
            (flat(cells[target]), flat(potential), np.float32(mu(source)), rate, *clip),
        ))

    def run(steps):
        for _ in range(steps):
            for forward in forwards:
                forward.execute()
            for spectra, growing in kernels:
                multiply(*spectra)
                inverse.execute()
                grow(*growing)
        return cells

    return run


def time_peer(run, cells):
    """Nanoseconds for each cell: the best of 20 ms batches over 0.3 s."""

    def seconds(steps):
        start = time.perf_counter()
        run(steps)
        return (time.perf_counter() - start) / steps

    steps, end, best = int(0.02 / seconds(2)) + 2, time.perf_counter() + 0.3, np.inf
    while time.perf_counter() < end:
        best = min(best, seconds(steps))
    return best * 1e9 / cells


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    def best(*timers):
        return timing.best(options.rounds, *timers)

    def rotifer(name, threads=1):
        return timing.bench("lenia", name, "ns_per_cell", threads)

    print("| ns per cell | Rotifer | JAX | FFTW | × JAX | × FFTW |\n|---|--:|--:|--:|--:|--:|")
    for name in options.workloads or WORKLOADS:
        shape, radius, links = WORKLOADS[name]
        channels = 1 + max(source for source, _ in links)
        start = np.random.default_rng(1).uniform(0, 0.6, (channels, *shape)).astype(np.float32)
        peers = [peer(start, kernel_spectrum(shape, radius), links) for peer in (jax_peer, fftw_peer)]
        np.testing.assert_allclose(*(np.array(run(2)) for run in peers), atol=1e-4)
        timers = (lambda run=run: time_peer(run, np.prod(shape)) for run in peers)
        ours, by_jax, by_fftw = best(rotifer(name), *timers)
        figures = (ours, by_jax, by_fftw, by_jax / ours, by_fftw / ours)
        print(f"| {name} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |", flush=True)
    if options.workloads:
        return

    print("\n| Rotifer, ns per cell | first | second | first ÷ second |\n|---|--:|--:|--:|")
    for label, *timers in [
        ("2048²: a full world, one Orbium", rotifer("full-2048"), rotifer("orbium-2048")),
        ("2048²: a full world, 100 Orbia", rotifer("full-2048"), rotifer("orbia-100")),
        ("256²: Flow Lenia, classic", rotifer("flow-256"), rotifer("full-256")),
        ("side 1021, side 1024", rotifer("prime-1021"), rotifer("full-1024")),
        *((f"{name}: one thread, two", rotifer(name), rotifer(name, 2)) for name in ("full-1024", "full-512", "cube-64")),
    ]:
        first, second = best(*timers)
        print(f"| {label} | {first:.3g} | {second:.3g} | {first / second:.2f} |", flush=True)


if __name__ == "__main__":
    main()
