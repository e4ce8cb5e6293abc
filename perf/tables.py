"""Rewrites each table in the docs that follows a line `<!-- NAME -->`, from the files that record.py saved."""

import argparse
import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from record import FULL, PRECISIONS, WAITS

ROOT = Path(__file__).resolve().parents[1]
PAGES = "README.md", "docs/performance.md", "docs/ladder.md"
MODULES = {"helmholtz": "Helmholtz", "microphysics": "WSM6", "radiation": "RRTM"}
Json = dict[str, Any]
Rows = Iterator[list[str]]


@cache
def load(name: str) -> Json:
    return dict(json.loads((ROOT / "perf/results" / f"{name}.json").read_text()))


def find(name: str, module: str = "", precision: str = "", variant: str = "tuned", interface: str = "") -> Json:
    wanted = {"module": module, "precision": precision, "variant": variant}
    results: list[Json] = [r for r in load(name)["results"] if r["interface"] == interface]
    return next(r for r in results if all(value in ("", r[key]) for key, value in wanted.items()))


def median(result: Json) -> float:
    return float(result["seconds"]["median"])


def cells(result: Json) -> int:
    return int(math.prod(result["grid"]))


def per_cell(result: Json) -> float:
    return median(result) / cells(result)


def physics_unit(workload: str, result: Json) -> tuple[str, float]:
    """The unit of its target, and the factor that leads there from seconds a cell."""
    return ("ns a cell", 1e9) if "wsm6" in workload else ("µs a column", 1e6 * result["grid"][2])


def counted_bytes(result: Json, prefix: str | tuple[str, ...] = "") -> float:
    return float(sum(kernel["bytes"] for kernel in result["kernels"] if kernel["name"].startswith(prefix)))


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    unit, size = next((pair for pair in (("s", 1), ("ms", 1e-3)) if seconds >= pair[1]), ("µs", 1e-6))
    return f"{figure(seconds / size)} {unit}"


def beside_target(value: float, target: float, met: bool) -> str:
    return f"{figure(value)} / {target:g}" if met else f"**{figure(value)}** / {target:g}"


def at_most(value: float, target: float) -> str:
    return beside_target(value, target, value <= target)


def at_least(value: float, target: float) -> str:
    return beside_target(value, target, value >= target)


def speed() -> Rows:
    yield ["Module", "Precision", "16 threads", "H100", "H100 over 16 threads", "over 1 core"]
    for module, title in (MODULES | {"step": "Whole step"}).items():
        for precision in PRECISIONS:
            files = ("h100-ladder", "xeon-16", "xeon-1")
            if module == "step":
                files = ("h100-step", f"threads/{precision}", "xeon-1-step")
            gpu, threads, core = (find(name, module, precision) for name in files)
            ratios = (f"{per_cell(cpu) / per_cell(gpu):.0f}x" for cpu in (threads, core))
            yield [title, precision, duration(median(threads)), duration(median(gpu)), *ratios]


def gpu_targets() -> Rows:
    yield ["H100", "Precision", "Unit", "Measured / target", "gpuwm", "Times faster"]
    for title, name, precision, target in (
        ("WSM6, storm", "wsm6-storm", "single", 0.13),
        ("WSM6, mostly clear", "wsm6-clear", "single", 0.06),
        ("WSM6, storm", "wsm6-storm", "double", 0.5),
        ("RRTM, cloudy", "rrtm-cloudy", "single", 0.25),
        ("RRTM, mixed", "rrtm-mixed", "single", 0.18),
        ("RRTM, cloudy", "rrtm-cloudy", "double", 0.8),
    ):
        ours, peer = find(f"physics/{name}", precision=precision), load(f"peers/gpuwm-{name}")
        unit, scale = physics_unit(name, ours)
        beside = peer["peer_seconds"] / cells(peer) * scale, peer["peer_seconds"] / peer["grapes_seconds"]
        peers = map(figure, beside) if precision == "single" else ("", "")
        yield [title, precision, unit, at_most(per_cell(ours) * scale, target), *peers]
    for precision, target in ("single", 10), ("double", 15):
        solve = find("h100-ladder", "helmholtz", precision)
        yield ["Helmholtz", precision, "ms", at_most(1e3 * median(solve), target), "", ""]
        yield ["Helmholtz set-up", precision, "ms", at_most(1e3 * solve["setup_seconds"], 5), "", ""]
    for precision, target in ("single", 45), ("double", 90):
        yield ["Step", precision, "ms", at_most(1e3 * median(find("h100-step", "step", precision)), target), "", ""]
    run, dt = find("operational/h100", "step"), 30
    yield ["2501x1671x50", "single", "times real time", at_least(dt / median(run), 60), "", ""]
    yield ["Its memory", "single", "bytes a cell", at_most(run["memory_bytes"] / cells(run), 320), "", ""]


def core_targets() -> Rows:
    yield ["One Xeon core", "Precision", "Peer", "Unit", "grapes", "The peer", "Times faster / target"]
    for title, name, peer, target in (
        ("WSM6, storm", "ncar-wsm6-storm-single", "NCAR's Fortran", 6),
        ("WSM6, storm", "ncar-wsm6-storm-double", "NCAR's Fortran", 4),
        ("WSM6, storm", "gpuwm-cpu-wsm6-storm", "gpuwm, built for a CPU", 6),
        ("WSM6, mostly clear", "ncar-wsm6-clear-single", "NCAR's Fortran", 12),
        ("WSM6, mostly clear", "ncar-wsm6-clear-double", "NCAR's Fortran", 8),
        ("WSM6, mostly clear", "gpuwm-cpu-wsm6-clear", "gpuwm, built for a CPU", 12),
        ("RRTM, cloudy", "aer-rrtm-cloudy-single", "AER's RRTMG_LW", 6),
        ("RRTM, cloudy", "aer-rrtm-cloudy-double", "AER's RRTMG_LW", 4),
        ("RRTM, cloudy", "wrf-rrtm-cloudy", "WRF's older RRTM", 2),
    ):
        both = load(f"peers/{name}")
        unit, scale = physics_unit(name, both)
        ours, theirs = (both[key] / cells(both) * scale for key in ("grapes_seconds", "peer_seconds"))
        yield [title, both["precision"], peer, unit, figure(ours), figure(theirs), at_least(theirs / ours, target)]
    times = load("peers/hypre")["seconds_a_million_cells"]
    fastest = min((name for name in times if name.startswith("hypre")), key=lambda name: times[name]["solve"])
    for title, key, name, target in (
        ("Helmholtz", "solve", "hypre gmres", 5),
        ("Helmholtz set-up", "setup", "hypre gmres", 5),
        ("Helmholtz", "solve", fastest, 2),
    ):
        ours, theirs = (1e3 * times[side][key] for side in ("grapes", name))
        yield [title, "double", name, "ns a cell", figure(ours), figure(theirs), at_least(theirs / ours, target)]


def thread_targets() -> Rows:
    def module_calls(name: str, precision: str) -> float:
        calls = {"helmholtz": 2, "microphysics": 1, "radiation": 1 / 20}
        return sum(count * median(find(name, module, precision)) for module, count in calls.items())

    def share(module: str, precision: str) -> str:
        copies = sum(1 / per_cell(find(f"threads/{precision}-copy{n}", module)) for n in range(16))
        return at_least(100 / per_cell(find(f"threads/{precision}", module)) / copies, 80)

    yield ["Xeon, measured / target", "Single", "Double"]
    steps = (median(find("xeon-1-step", "step", p)) / module_calls("xeon-1", p) for p in PRECISIONS)
    yield ["One core: the step over the module calls in it", *(at_most(ratio, 2) for ratio in steps)]
    for module, title in (MODULES | {"step": "the step"}).items():
        yield [f"16 threads, in % of 16 serial runs: {title}", *(share(module, p) for p in PRECISIONS)]


def interfaces() -> Rows:
    def share(name: str, module: str, precision: str, caller: str) -> str:
        r = find(name, module, precision, interface=caller)
        target = 130 if r["pinned_transfer_seconds"] > 0 else 110
        return at_most(100 * r["seconds"]["min"] / max(r["own_seconds"], r["pinned_transfer_seconds"]), target)

    yield ["Arrays", "Module", "C, single", "Fortran, single", "C, double", "Fortran, double"]
    for title, name, memory in (
        ("One Xeon core", "xeon", "device"),
        ("H100, device pointers", "h100", "device"),
        ("H100, host arrays", "h100", "host"),
    ):
        callers = [(p, f"{language} ikj from-ground {memory}") for p in PRECISIONS for language in ("c", "fortran")]
        for module in MODULES:
            yield [title, MODULES[module], *(share(f"interfaces/{name}", module, *caller) for caller in callers)]


def solver_cases() -> Rows:
    yield ["`--case`", "Grid", "Iterations", "ns a cell", "Bytes a cell", "Of the triad"]
    for case in ("grid-10km", "grid-3km", "flat-100m", "steep-100m", "globe"):
        r = find(f"solver/{case}")
        traffic = f"{counted_bytes(r) / cells(r):.0f}", f"{counted_bytes(r) / median(r) / r['triad_bandwidth']:.0%}"
        yield [f"`{case}`", "x".join(map(str, r["grid"])), str(r["iterations"]), figure(1e9 * per_cell(r)), *traffic]


def kernels() -> Rows:
    step = find("h100-step", "step", "single")
    total = sum(kernel["seconds"] for kernel in step["kernels"])
    yield ["Kernel", "Share of the step", "Of the triad"]
    for kernel in sorted(step["kernels"], key=lambda kernel: -kernel["seconds"])[:12]:
        rate = kernel["bytes"] / kernel["seconds"] / step["triad_bandwidth"]
        yield [f"`{kernel['name']}`", f"{kernel['seconds'] / total:.0%}", f"{rate:.0%}"]


def waits_on(grid: str) -> Iterator[tuple[str, float, float]]:
    """Each wait, its seconds, and its floor."""
    host, step = load("waits/host"), find("h100-step", "step", "single")
    rates, sizes, triad = host["bytes_a_second"], host["file_bytes"], step["triad_bandwidth"]
    case, run, restart = (find(f"waits/{name}-{grid}", "step") for name in ("case", "forecast", "restart"))
    solver, count, fields = find(f"waits/solver-{grid}"), cells(run), 14
    state = 8 * fields * count / rates["fresh"]

    inside = sum(case[f"{part}_seconds"] for part in ("start", "setup", "summary"))
    inside += sum(median(find(f"waits/case-{grid}", module)) for module in ("step", "radiation"))
    yield "Start-up and exit", host["wall_seconds"][f"case-{grid}"] - inside, 0
    yield "Building a case", case["start_seconds"], state
    for name, title in {"cf": "netCDF", "grib": "GRIB", "grads": "GrADS", "wrf": "WRF"}.items():
        stored = sizes[f"{name}{'.bin' * (name == 'grads')}-{grid}"]
        yield f"Reading {title}", find(f"waits/{name}-{grid}", "step")["read_seconds"], stored / rates["read"] + state
    yield "Interpolation", run["start_seconds"] - run["read_seconds"], state
    yield "Set-up and upload", run["setup_seconds"], 8 * fields * count / find("xeon-16")["triad_bandwidth"]
    yield "The solver's set-up", solver["setup_seconds"], 0
    yield "A solve", median(solver), counted_bytes(solver) / triad
    calls = {module: median(find(f"waits/forecast-{grid}", module)) for module in MODULES}
    yield "WSM6", calls["microphysics"], 0.022e-9 * count
    yield "RRTM", calls["radiation"], 0.5e-9 * count
    rest = median(run) - 2 * calls["helmholtz"] - calls["microphysics"] - calls["radiation"] / 30
    yield "The rest of a step", rest, counted_bytes(step, ("dynamics::", "model::")) / cells(step) * count / triad
    yield "Diagnostics", run["summary_seconds"], 0
    yield "Output", run["output_seconds"], sizes[f"output.nc-{grid}"] / rates["write"]
    yield "Reading a restart", restart["read_seconds"], 4 * fields * count / rates["read"] + state


def waits() -> Rows:
    yield ["Wait", *WAITS, "The last over its floor"]
    for sizes in zip(*map(waits_on, WAITS), strict=True):
        title, seconds, floor = sizes[-1]
        yield [title, *(duration(size[1]) for size in sizes), f"{seconds / floor:.1f}" if floor else ""]
    yield ["`grapes verify`", duration(load("waits/host")["wall_seconds"]["verify"]), "", "", ""]


def ladder() -> Rows:
    variants = "direct", "resident", "fused", "tuned"
    yield ["Platform", "Module", "Precision", *(f"`{v}`" for v in variants), "`resident`, with pinned copies"]
    for title, name, precisions in (
        (f"H100, {FULL}", "h100-ladder", PRECISIONS),
        ("One Xeon core, 193x40x50", "xeon-ladder", PRECISIONS[:1]),
    ):
        for module, precision in ((module, precision) for module in MODULES for precision in precisions):
            times = [figure(1e3 * median(find(name, module, precision, variant))) for variant in variants]
            pinned = find(name, module, precision, "resident")["pinned_seconds"]
            yield [title, MODULES[module], precision, *times, figure(1e3 * pinned) if pinned else ""]


TABLES: list[Callable[[], Rows]] = [
    *(speed, gpu_targets, core_targets, thread_targets),
    *(interfaces, solver_cases, kernels, waits, ladder),
]


def markdown(marker: re.Match[str]) -> str:
    head, *body = {table.__name__: table for table in TABLES}[marker[1]]()
    numbers = (all(re.fullmatch(r"([\d*][^,]*)?", row[n]) for row in body) for n in range(len(head)))
    lines = [f"| {' | '.join(row)} |".replace("  ", " ") for row in (head, *body)]
    lines.insert(1, f"|{'|'.join('--:' if number else '---' for number in numbers)}|")
    return "\n".join([f"<!-- {marker[1]} -->", *lines, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a table is out of date")
    check = parser.parse_args().check
    for page in PAGES:
        text = (ROOT / page).read_text()
        fresh = re.sub(r"<!-- (\w+) -->\n(?:\|.*\n)*", markdown, text)
        if fresh != text and check:
            sys.exit(f"{page} does not match perf/results; run perf/tables.py")
        if fresh != text:
            (ROOT / page).write_text(fresh)


if __name__ == "__main__":
    main()
