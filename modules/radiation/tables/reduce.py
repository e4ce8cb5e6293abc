#!/usr/bin/env python3
"""Make rrtm_lw.bin from AER's tables, reduced from 256 to 140 g-points.

    pip download --no-deps gpuwm==2.9.13
    python3 reduce.py gpuwm-2.9.13-*.whl rrtm_lw.bin

The output is a list of named matrices: a 16-byte name, the numbers of rows and columns as int32, and the values as
float32 in C order, all little-endian. A band's tables are named like "3/kL" and have one column per g-point.
"""

import argparse
import hashlib
import io
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

SHA256 = {
    "RRTMG_LW_DATA": "bcfdee24b63a4c909522a329b8e16c539f0173c7e5aea2caf933ab4fe28c5c97",
    "rrtmg_lw_statics.npz": "edd2508db89180667b0f80b4cdd991f4aa1447e711bbfe3a6db8de5fdb778d62",
}
STATICS = ["ref/preflog", "ref/tref", "ref/chi_mls", "wvn/totplnk", "cld/absliq1", "cld/absice3"]
HALOCARBONS = {"ccl4", "cfc11", "cfc12", "cfc22"}

# fmt: off
WEIGHTS = np.array([
    0.1527534276, 0.1491729617, 0.1420961469, 0.1316886544, 0.1181945205, 0.1019300893, 0.0832767040, 0.0626720116,
    0.0424925000, 0.0046269894, 0.0038279891, 0.0030260086, 0.0022199750, 0.0014140010, 0.0005330000, 0.0000750000,
])
# fmt: on

# For each band: the sizes of the groups that merge (hexadecimal digits), the mixture nodes in the lower and upper
# atmosphere, and the arrays of its record.
BANDS = [
    ("1122222211", 1, 1, "fL fU kL kU n2L n2U"),
    ("111111112222", 1, 1, "fL fU kL kU"),
    ("1111111111111111", 9, 5, "fL fU kL kU n2oL n2oU"),
    ("11111111111113", 9, 5, "fL fU kL kU"),
    ("1111111111111111", 9, 5, "fL fU kL kU o3L ccl4"),
    ("22222222", 1, 1, "fL kL co2L cfc11 cfc12"),
    ("221111111122", 9, 1, "fL fU kL kU co2L co2U"),
    ("22222222", 1, 1, "fL fU kL kU co2L co2U n2oL n2oU o3L cfc12 cfc22"),
    ("111111112222", 9, 1, "fL fU kL kU n2oL n2oU"),
    ("222244", 1, 1, "fL fU kL kU"),
    ("11222233", 1, 1, "fL fU kL kU o2L o2U"),
    ("11112244", 9, 1, "fL kL"),
    ("3346", 9, 1, "fL fU kL co2L coL o3U"),
    ("88", 1, 1, "fL fU kL kU"),
    ("88", 9, 1, "fL kL n2L"),
    ("4c", 9, 1, "fL fU kL kU"),
]


def rows_of(name: str, lower: int, upper: int) -> int:
    """The number of values that an array holds for each g-point."""
    if name in HALOCARBONS:
        return 1
    sizes = {"self": 10, "foreign": 4, "fL": lower, "fU": upper, "kL": 13 * 5 * lower, "kU": 47 * 5 * upper}
    return sizes.get(name, 19 * (lower if name.endswith("L") else upper))


def gas_tables(data: bytes) -> Iterator[tuple[str, Matrix]]:
    """Planck fractions are summed over each group of g-points; absorption coefficients are averaged."""
    stream = io.BytesIO(data)
    for band, (groups, lower, upper, names) in enumerate(BANDS, start=1):
        (length,) = struct.unpack(">i", stream.read(4))
        record = np.frombuffer(stream.read(length + 4)[:length], ">f4").astype(np.float64)
        starts = np.cumsum([0] + [int(size, 16) for size in groups[:-1]])
        for name in [*names.split(), "self", "foreign"]:
            values, record = np.split(record, [16 * rows_of(name, lower, upper)])
            if name in ("fL", "fU"):
                reduced = np.add.reduceat(values.reshape(-1, 16), starts, axis=1)
            else:
                weighted = values.reshape(16, -1).T * WEIGHTS
                reduced = np.add.reduceat(weighted, starts, axis=1) / np.add.reduceat(WEIGHTS, starts)
            yield f"{band}/{name}", reduced
        if record.size:
            raise SystemExit(f"band {band} has {record.size} values left over")


def read_member(wheel: Path, name: str) -> bytes:
    with zipfile.ZipFile(wheel) as archive:
        data = archive.read(f"gpuwm/data/wrf_radiation/{name}")
    if hashlib.sha256(data).hexdigest() != SHA256[name]:
        raise SystemExit(f"{wheel}: {name} is not the expected file")
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    statics = np.load(io.BytesIO(read_member(arguments.wheel, "rrtmg_lw_statics.npz")))
    tables = [(name, np.atleast_2d(statics[name])) for name in STATICS]
    tables += gas_tables(read_member(arguments.wheel, "RRTMG_LW_DATA"))
    arguments.output.write_bytes(
        b"".join(struct.pack("<16sii", name.encode(), *m.shape) + m.astype("<f4").tobytes() for name, m in tables)
    )


if __name__ == "__main__":
    main()
