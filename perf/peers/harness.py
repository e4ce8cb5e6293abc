"""Times a peer and `grapes bench` in turn, on the same columns of a reference group."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Workload:
    """The columns that `grapes bench --input FILE:GROUP --columns WHICH` times."""

    group: Any
    columns: NDArray[np.int64]
    package: Path  # the unpacked peer
    scratch: Path

    def field(self, name: str, dtype: type = np.float32) -> Array:
        """A variable in the file's own order: [level][column] for WSM6 and [column][level] for RRTM."""
        axis = -1 if "in" in self.group else 0
        return np.ascontiguousarray(self.group[name][...].take(self.columns, axis), dtype)


@dataclass
class Peer:
    call: Callable[[], object]  # returns when the work is done
    error: Callable[[], str]  # how far the last call is from the reference
    restore: Callable[[], object] = lambda: None


def select(group: h5py.Group, which: str, count: int) -> NDArray[np.int64]:
    if "in" in group:
        has_cloud = np.any([group[f"in/{q}"][...] > 0 for q in ("qc", "qi", "qr", "qs", "qg")], axis=(0, 1))
    else:
        has_cloud = np.any(group["input/cloud_fraction"][...] > 0, axis=1)
    cloudy, clear, n = np.flatnonzero(has_cloud), np.flatnonzero(~has_cloud), np.arange(count)
    if which == "mostly-clear":
        return np.where(n % 10 == 0, cloudy[n // 10 % cloudy.size], clear[(n - n // 10 - 1) % clear.size])
    return np.resize(cloudy if which == "cloudy" else np.arange(has_cloud.size), count)


def best_time(peer: Peer, repeat: int) -> float:
    times = []
    for _ in range(repeat + 1):
        peer.restore()
        start = time.perf_counter()
        peer.call()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def bench(options: argparse.Namespace, scratch: Path) -> Any:  # noqa: ANN401
    results = scratch / "results.json"
    command = [options.grapes, "bench", "--json", results]
    for name in ("input", "columns", "grid", "precision", "repeat"):
        command += [f"--{name}", str(getattr(options, name))]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return json.loads(results.read_text())["results"][0]


def save(path: Path, times: dict[str, Any]) -> None:
    path.write_text(json.dumps({"peer_format": 1, **times}, indent=1) + "\n")


def compare(description: str, load: Callable[[Workload], Peer]) -> None:
    """The command line of every driver."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("grapes", help="the program to compare with")
    parser.add_argument("package", type=Path, help="the folder in which the peer is unpacked or installed")
    parser.add_argument("--input", required=True, metavar="FILE:GROUP")
    parser.add_argument("--columns", choices=["all", "cloudy", "mostly-clear"], default="all")
    parser.add_argument("--grid", default="193x151x50")
    parser.add_argument("--precision", choices=["single", "double"], default="single", help="of grapes")
    parser.add_argument("--repeat", type=int, default=5, help="calls in a round")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--json", type=Path, help="a file for the best times")
    options = parser.parse_args()

    path, name = options.input.rsplit(":", 1)
    nx, ny, _ = map(int, options.grid.split("x"))
    with h5py.File(path) as file, tempfile.TemporaryDirectory() as folder:
        columns = select(file[name], options.columns, nx * ny)
        peer = load(Workload(file[name], columns, options.package.resolve(), Path(folder)))
        rounds = [(best_time(peer, options.repeat), bench(options, Path(folder))) for _ in range(options.rounds)]
        note = f"{description} {name}, {options.columns}, {nx}x{ny}; {peer.error()}"
    print(note)
    theirs, ours = min(peer for peer, _ in rounds), min(result["seconds"]["min"] for _, result in rounds)
    cells = nx * ny * rounds[0][1]["grid"][2]
    for label, seconds in (("peer", theirs), (f"grapes, {options.precision}", ours)):
        print(f"  {label:15} {seconds / cells * 1e9:9.4g} ns/cell {seconds / (nx * ny) * 1e6:9.4g} us/column")
    print(f"  grapes is {theirs / ours:.2f} times as fast")
    if options.json:
        work = {key: rounds[0][1][key] for key in ("grid", "precision")}
        save(options.json, {"note": note, **work, "peer_seconds": theirs, "grapes_seconds": ours})
