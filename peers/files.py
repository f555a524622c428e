#!/usr/bin/env python3
"""Times tables beside PyArrow and pandas, and pictures and recordings beside Pillow, on one core.

    pip install numpy pandas pillow pyarrow
    cargo build --release
    python peers/files.py

The peers only convert numbers and pixels. Rotifer also builds the world that it reads, and draws the frames.
"""

import io
import tempfile
import time
from pathlib import Path

from timing import print_row, rotifer

import pandas
import pyarrow
import pyarrow.csv
from PIL import Image

pyarrow.set_cpu_count(1)


def milliseconds(work, rounds=3):
    def once():
        start = time.perf_counter()
        work()
        return 1e3 * (time.perf_counter() - start)

    return min(once() for _ in range(rounds))


def own(workload):
    return rotifer("bench", "files", "--only", workload)["results"][0]


def crowd(count, side, *outputs):
    rotifer("run", "custom", "--set", f"start.count={count}", "--set", f"world.size={side}", "--steps", 1, *outputs)


def tables(folder):
    file = folder / "million.csv"
    crowd(1_000_000, 22_200, "--out", file)
    kinds = dict.fromkeys(["x", "y", "vx", "vy"], "float32") | {"species": "uint8"}
    options = {
        "read_options": pyarrow.csv.ReadOptions(use_threads=False),
        "convert_options": pyarrow.csv.ConvertOptions(column_types=kinds),
    }
    table, figures = pyarrow.csv.read_csv(file, **options), own("table")
    print("| a million particles, ms | Rotifer | PyArrow | pandas |")
    print_row(
        "reading a CSV",
        figures["ms_to_read_csv"],
        milliseconds(lambda: pyarrow.csv.read_csv(file, **options)),
        milliseconds(lambda: pandas.read_csv(file, dtype=kinds)),
    )
    print_row(
        "writing a CSV",
        figures["ms_to_write_csv"],
        milliseconds(lambda: pyarrow.csv.write_csv(table, pyarrow.MockOutputStream())),
        milliseconds(lambda: table.to_pandas().to_csv(io.StringIO(), index=False), rounds=1),
    )


def pictures(folder):
    rotifer("run", "galaxy", "--steps", 900, "--out", folder / "galaxy.png")
    crowd(100_000, 7000, "--out", folder / "crowd.png", "--size", "640x640")
    galaxy, frame = (Image.open(folder / name).convert("RGB") for name in ["galaxy.png", "crowd.png"])
    print("| ms | Rotifer | Pillow |")
    print_row(
        "encoding `galaxy` as a PNG",
        own("picture")["ms_png"],
        milliseconds(lambda: galaxy.save(io.BytesIO(), "png", compress_level=1)),
    )
    print_row(
        "a GIF frame of 100,000 particles",
        own("recording")["ms_encoding"],
        milliseconds(lambda: frame.save(io.BytesIO(), "gif")),
    )
    print_row(
        "the same, with Pillow's quickest palette",
        own("recording")["ms_encoding"],
        milliseconds(lambda: frame.quantize(method=Image.Quantize.FASTOCTREE).save(io.BytesIO(), "gif")),
    )


with tempfile.TemporaryDirectory() as scratch:
    tables(Path(scratch))
    pictures(Path(scratch))
