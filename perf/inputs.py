"""Writes one smooth, made-up atmosphere of any size in a format that `grapes run --input` reads, to time the reader."""

import argparse
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Map = NDArray[np.float32]
PRESSURES = np.linspace(1000, 25, 40)  # hPa
WEST, SOUTH, STEP = 70, 10, 0.03  # degrees
UNITS = {"t": "K", "gh": "m", "q": "kg kg-1", "u": "m s-1", "v": "m s-1"}


def levels(name: str, nx: int, ny: int, pressures: NDArray[Any] = PRESSURES) -> Iterator[Map]:
    """An atmosphere whose temperature falls by 4 K a kilometre, from the ground up."""
    wave = np.outer(np.sin(np.arange(ny) / 37), np.cos(np.arange(nx) / 53)).astype(np.float32)
    for p in pressures:
        t = 290 * (p / 1000) ** (287 * 0.004 / 9.81)
        mean = {"t": t, "gh": (290 - t) / 0.004, "q": 8e-3 * (p / 1000) ** 3, "u": 25 - p / 50, "v": 3}[name]
        yield np.float32(mean) + np.float32(0.1 * mean if name == "q" else 1) * wave


def write_cf(path: Path, nx: int, ny: int) -> None:
    axes = {
        "level": (PRESSURES, "hPa"),
        "latitude": (SOUTH + STEP * np.arange(ny), "degrees_north"),
        "longitude": (WEST + STEP * np.arange(nx), "degrees_east"),
    }
    with h5py.File(path, "w") as file:
        for name, (values, units) in axes.items():
            file.create_dataset(name, data=values).attrs["units"] = np.bytes_(units)
            file[name].make_scale(name)
        for name, units in UNITS.items():
            variable = file.create_dataset(name, (len(PRESSURES), ny, nx), np.float32)
            variable.attrs["units"] = np.bytes_(units)
            for dimension, axis in zip(variable.dims, axes, strict=True):
                dimension.attach_scale(file[axis])
            for k, level in enumerate(levels(name, nx, ny)):
                variable[k] = level


def write_wrf(path: Path, nx: int, ny: int) -> None:
    interfaces = np.append(PRESSURES + 12.5, 12.5)
    variables = {
        "T": (t * np.float32((1000 / p) ** (2 / 7)) - 300 for t, p in zip(levels("t", nx, ny), PRESSURES, strict=True)),
        "P": (np.zeros((ny, nx), np.float32) for _ in PRESSURES),
        "PB": (np.full((ny, nx), 100 * p, np.float32) for p in PRESSURES),
        "PH": (np.zeros((ny, nx), np.float32) for _ in interfaces),
        "PHB": (np.float32(9.81) * z for z in levels("gh", nx, ny, interfaces)),
        "QVAPOR": levels("q", nx, ny),
        "U": levels("u", nx + 1, ny),
        "V": levels("v", nx, ny + 1),
    }
    with h5py.File(path, "w") as file:
        file.attrs["DX"] = file.attrs["DY"] = 3000.0
        file["F"] = np.full((1, ny, nx), 1e-4, np.float32)
        for name, maps in variables.items():
            file[name] = np.stack(list(maps))[None]


def write_grads(path: Path, nx: int, ny: int) -> None:
    names = {"t": "t", "gh": "h", "q": "Qv", "u": "u", "v": "v"}
    lines = [
        f"dset ^{path.name}.bin\noptions sequential big_endian\nundef 9.999E+20",
        f"xdef {nx} linear {WEST} {STEP}\nydef {ny} linear {SOUTH} {STEP}",
        f"zdef {len(PRESSURES)} levels {' '.join(map(str, PRESSURES))}",
        f"tdef 1 linear 00z01JAN2020 60mn\nvars {len(names)}",
        *(f"{name} {len(PRESSURES)} 0 {name}" for name in names.values()),
        "endvars\n",
    ]
    path.write_text("\n".join(lines))
    length = struct.pack(">i", 4 * nx * ny)
    with Path(f"{path}.bin").open("wb") as file:
        for name in names:
            for level in levels(name, nx, ny):
                file.writelines((length, level.astype(">f4").data, length))


def grib_message(category: int, number: int, pressure: float, level: Map) -> bytes:
    """Edition 2, with simple packing in 16 bits."""
    (ny, nx), least = level.shape, level.min()
    exponent = int(np.ceil(np.log2((level.max() - least) / 65535)))
    south, west, step = (round(1e6 * degrees) for degrees in (SOUTH, WEST, STEP))
    corners = struct.pack(">2IB4IB", south, west, 48, south + step * (ny - 1), west + step * (nx - 1), step, step, 64)
    sections = {
        1: struct.pack(">2H3BH7B", 7, 0, 2, 0, 0, 2020, 1, 1, 0, 0, 0, 0, 0),
        3: struct.pack(">BI2BHB15x4I", 0, nx * ny, 0, 0, 0, 6, nx, ny, 0, 0) + corners,
        4: struct.pack(">4x2B6xB4xBxIB5x", category, number, 1, 100, round(100 * pressure), 255),
        5: struct.pack(">I2xfH2xBx", nx * ny, least, abs(exponent) | 0x8000 * (exponent < 0), 16),
        6: b"\xff",
        7: np.rint((level - least) * np.float32(2.0**-exponent)).astype(">u2").tobytes(),
    }
    body = b"".join(struct.pack(">IB", len(content) + 5, n) + content for n, content in sections.items())
    return b"GRIB" + struct.pack(">3xBQ", 2, len(body) + 20) + body + b"7777"


def write_grib(path: Path, nx: int, ny: int) -> None:
    codes = {"t": (0, 0), "gh": (3, 5), "q": (1, 0), "u": (2, 2), "v": (2, 3)}
    with path.open("wb") as file:
        for name, code in codes.items():
            for pressure, level in zip(PRESSURES, levels(name, nx, ny), strict=True):
                file.write(grib_message(*code, pressure, level))


WRITERS: dict[str, Callable[[Path, int, int], None]] = {
    "cf": write_cf,
    "wrf": write_wrf,
    "grads": write_grads,
    "grib": write_grib,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=WRITERS)
    parser.add_argument("nx", type=int)
    parser.add_argument("ny", type=int)
    parser.add_argument("path", type=Path)
    options = parser.parse_args()
    WRITERS[options.format](options.path, options.nx, options.ny)
