"""Projects the time of a step on many GPUs, from a model that is fitted to results files.

time = floor + cells x per_cell + exchanges x latency + bytes x per_byte + reductions x log2(ranks) x per_sum
"""

import argparse
import json
import math
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, linear_regression
from typing import Any

Grid = tuple[int, int, int]


@dataclass
class Line:
    """seconds = start + size x slope"""

    start: float
    slope: float

    def __call__(self, size: float) -> float:
        return self.start + size * self.slope

    def describe(self, unit: str) -> str:
        return f"{self.start * 1e6:.0f} us + {self.slope * 1e9:.3g} ns a {unit}"

    def worst_miss(self, points: list[tuple[float, float]]) -> float:
        return max(abs(self(size) / seconds - 1) for size, seconds in points)


def fit(points: list[tuple[float, float]]) -> Line:
    """Least squares of the relative errors, since the sizes span decades."""
    if len({size for size, _ in points}) < 2:
        raise ValueError("a fit needs two sizes or more")
    rows = [(1 / seconds, size / seconds) for size, seconds in points]
    aa, ab, bb = (sum(row[m] * row[n] for row in rows) for m, n in ((0, 0), (0, 1), (1, 1)))
    a, b = (sum(row[n] for row in rows) for n in (0, 1))
    return Line((a * bb - b * ab) / (aa * bb - ab * ab), (b * aa - a * ab) / (aa * bb - ab * ab))


def border(grid: Grid, px: int, py: int) -> float:
    """The cells along those sides of the busiest rank that face another."""
    nx, ny, nz = grid
    return nz * (min(px - 1, 2) * ny / py + min(py - 1, 2) * nx / px)


def find(paths: list[Path], module: str, precision: str, shared: bool = False) -> list[Any]:
    results = [result for path in paths for result in json.loads(path.read_text())["results"]]
    wanted = (module, "tuned", precision, shared)
    found = [r for r in results if (r["module"], r["variant"], r["precision"], "communication" in r) == wanted]
    if not found:
        ranks = "several ranks" if shared else "one rank"
        raise ValueError(f"{', '.join(map(str, paths))}: no {module} in {precision} precision on {ranks}")
    return found


def fit_computing(paths: list[Path], precision: str) -> Line:
    """The floor is a step's module calls on their smallest grid, where they are all latency."""

    def cells(result: dict[str, Any]) -> int:
        return math.prod(result["grid"])

    calls = {"helmholtz": 2, "microphysics": 1, "radiation": 1 / 20}
    floor = sum(n * min(find(paths, module, precision), key=cells)["seconds"]["median"] for module, n in calls.items())
    step = max(find(paths, "step", precision), key=cells)
    return Line(floor, (step["seconds"]["median"] - floor) / cells(step))


def project(options: argparse.Namespace) -> None:
    shared = find(options.traffic, "step", options.precision, shared=True)
    machine = json.loads(options.network.read_text())["machine"]
    if "network" not in machine:
        raise ValueError(f"{options.network}: is not from grapes bench on several ranks")

    compute = fit_computing(options.compute, options.precision)
    measured = machine["network"]["exchanges"]
    exchange = fit(measured)
    per_sum = machine["network"]["reduction_seconds"] / math.log2(machine["ranks"])
    talk = [r["communication"] for r in shared]
    borders = [border(r["grid"], *r["communication"]["split"]) for r in shared]
    per_border = linear_regression([0, *borders], [0, *(t["bytes"] for t in talk)], proportional=True).slope
    exchanges, reductions = fmean(t["exchanges"] for t in talk), fmean(t["reductions"] for t in talk)

    print(f"Computing: {compute.describe('cell')}")
    print(f"An exchange: {exchange.describe('byte')}, within {exchange.worst_miss(measured):.0%}")
    print(f"A global sum: {per_sum * 1e6:.3g} us for each doubling of the ranks")
    print(f"A step: {exchanges:.0f} exchanges, {reductions:.0f} sums, {per_border:.0f} bytes a border cell\n")
    print("| GPUs | Split | Computing | Communication | Projected step | Efficiency |\n|--:|---|--:|--:|--:|--:|")
    grid = options.grid
    for ranks in options.gpus:
        splits = [(px, ranks // px) for px in range(1, ranks + 1) if ranks % px == 0]
        px, py = min(splits, key=lambda split: border(grid, *split))
        work = compute(math.prod(grid) / ranks)
        messages = exchanges * exchange.start + per_border * border(grid, px, py) * exchange.slope
        waiting = messages + reductions * math.log2(ranks) * per_sum if ranks > 1 else 0
        times = " | ".join(f"{seconds * 1e3:.1f} ms" for seconds in (work, waiting, work + waiting))
        print(f"| {ranks} | {px}x{py} | {times} | {100 * compute(math.prod(grid)) / ranks / (work + waiting):.0f} % |")


def parse_grid(text: str) -> Grid:
    nx, ny, nz = map(int, text.split("x"))
    return nx, ny, nz


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--compute", type=Path, nargs="+", required=True, help="one GPU's step and small calls")
    parser.add_argument("--traffic", type=Path, nargs="+", required=True, help="steps on several ranks, of any backend")
    parser.add_argument("--network", type=Path, required=True, help="any bench on several ranks")
    parser.add_argument("--precision", choices=["single", "double"], default="single")
    parser.add_argument("--grid", type=parse_grid, default="2880x1441x87", metavar="NXxNYxNZ")
    parser.add_argument("--gpus", type=int, nargs="+", default=[8, 16, 32, 64])
    try:
        project(parser.parse_args())
    except (OSError, ValueError) as error:
        parser.exit(2, f"scaling.py: {error}\n")


if __name__ == "__main__":
    main()
