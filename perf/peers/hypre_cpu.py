"""Times hypre's PFMG and `grapes bench` in turn, on the same matrix and right-hand side. Needs libhypre-dev."""

import argparse
import ctypes
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from harness import save
from numpy.typing import NDArray

Offset = tuple[int, int, int]
Stencil = dict[Offset, NDArray[np.float64]]
TOLERANCE = 1e-6
PRECONDITIONER = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_void_p)


@dataclass
class Setting:
    krylov: str
    lumped: bool  # PFMG gets a 7-point copy of the matrix
    pfmg: dict[str, int | float]


JACOBI: dict[str, int | float] = {"RelaxType": 1, "NumPreRelax": 1, "NumPostRelax": 1, "SkipRelax": 0}
SETTINGS = {
    "gmres": Setting("GMRES", False, JACOBI),
    "gmres-lumped": Setting("GMRES", True, JACOBI),
    "bicgstab-lumped": Setting("BiCGSTAB", True, JACOBI | {"RAPType": 1, "JacobiWeight": 0.8}),
    "bicgstab-lumped-5": Setting("BiCGSTAB", True, JACOBI | {"RAPType": 1, "JacobiWeight": 0.8, "MaxLevels": 5}),
}


def lump(stencil: Stencil) -> Stencil:
    """Adds each diagonal neighbour to the two direct ones beside it and takes it from the centre, keeping row sums."""
    seven = {offset: values.copy() for offset, values in stencil.items() if np.count_nonzero(offset) < 2}
    for (di, dj, dk), values in stencil.items():
        if (di, dj, dk) not in seven:
            seven[0, 0, 0] -= values
            for direct in {(di, 0, 0), (0, dj, 0), (0, 0, dk)} - {(0, 0, 0)}:
                seven[direct] += values
    return seven


class Hypre:
    """The Struct interface on one rank, for a closed box."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        mpi = ctypes.CDLL("libmpi.so", ctypes.RTLD_GLOBAL)
        mpi.MPI_Init(None, None)
        self.finish = mpi.MPI_Finalize
        self.world = byref(c_int.in_dll(mpi, "ompi_mpi_comm_world"))
        self.library = ctypes.CDLL("libHYPRE.so")
        self.library.HYPRE_Init()
        self.box = (c_int * 3)(0, 0, 0), (c_int * 3)(*(size - 1 for size in reversed(shape)))
        self.grid = self.create("Grid", self.world, 3)
        self("GridSetExtents", self.grid, *self.box)
        self("GridAssemble", self.grid)

    def __call__(self, name: str, *arguments: object) -> int:
        converted = [c_double(a) if isinstance(a, float) else a for a in arguments]
        return int(getattr(self.library, f"HYPRE_Struct{name}")(*converted))

    def create(self, kind: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self(f"{kind}Create", *arguments, byref(handle))
        return handle

    def matrix(self, points: Stencil) -> c_void_p:
        stencil = self.create("Stencil", 3, len(points))
        for n, offset in enumerate(points):
            self("StencilSetElement", stencil, n, (c_int * 3)(*offset))
        matrix = self.create("Matrix", self.world, self.grid, stencil)
        self("MatrixInitialize", matrix)
        for n, values in enumerate(points.values()):
            self("MatrixSetBoxValues", matrix, *self.box, 1, byref(c_int(n)), values.ctypes)
        self("MatrixAssemble", matrix)
        return matrix

    def vector(self, values: NDArray[np.float64]) -> c_void_p:
        vector = self.create("Vector", self.world, self.grid)
        self("VectorInitialize", vector)
        self("VectorSetBoxValues", vector, *self.box, values.ctypes)
        self("VectorAssemble", vector)
        return vector


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def true_residual(stencil: Stencil, b: NDArray[np.float64], x: NDArray[np.float64]) -> float:
    r = b - sum(values * np.roll(x, (-dk, -dj, -di), (0, 1, 2)) for (di, dj, dk), values in stencil.items())
    return float(np.linalg.norm(r) / np.linalg.norm(b))


def solve(hypre: Hypre, setting: Setting, stencil: Stencil, rhs: NDArray[np.float64]) -> dict[str, float]:
    a, b, x = hypre.matrix(stencil), hypre.vector(rhs), hypre.vector(np.zeros_like(rhs))
    simpler = hypre.matrix(lump(stencil)) if setting.lumped else a
    pfmg, krylov = hypre.create("PFMG", hypre.world), hypre.create(setting.krylov, hypre.world)
    for name, value in (setting.pfmg | {"MaxIter": 1, "Tol": 0.0}).items():
        hypre(f"PFMGSet{name}", pfmg, value)
    hypre("PFMGSetZeroGuess", pfmg)
    hypre(f"{setting.krylov}SetTol", krylov, TOLERANCE)
    hypre(f"{setting.krylov}SetMaxIter", krylov, 100)
    if setting.krylov == "GMRES":
        hypre("GMRESSetKDim", krylov, 10)

    def on_simpler(name: str) -> object:
        return PRECONDITIONER(lambda _, __, r, z: hypre(name, pfmg, simpler, c_void_p(r), c_void_p(z)))

    callbacks = on_simpler("PFMGSolve"), on_simpler("PFMGSetup")
    hypre(f"{setting.krylov}SetPrecond", krylov, *callbacks, pfmg)
    setup = seconds(lambda: hypre(f"{setting.krylov}Setup", krylov, a, b, x))
    times = []
    for _ in range(2):
        hypre("VectorSetConstantValues", x, 0.0)
        times.append(seconds(lambda: hypre(f"{setting.krylov}Solve", krylov, a, b, x)))
    iterations, solution = c_int(), np.empty_like(rhs)
    hypre(f"{setting.krylov}GetNumIterations", krylov, byref(iterations))
    hypre("VectorGetBoxValues", x, *hypre.box, solution.ctypes)
    for kind, handle in [(setting.krylov, krylov), ("PFMG", pfmg), ("Vector", b), ("Vector", x), ("Matrix", a)]:
        hypre(f"{kind}Destroy", handle)
    if setting.lumped:
        hypre("MatrixDestroy", simpler)
    residual = true_residual(stencil, rhs, solution)
    return {"solve": min(times), "setup": setup, "iterations": iterations.value, "residual": residual}


def bench(command: list[str], scratch: Path) -> dict[str, Any]:
    subprocess.run([*command, "--json", scratch / "results.json"], check=True, stdout=subprocess.DEVNULL)
    result = json.loads((scratch / "results.json").read_text())["results"][0]
    return {**result, "solve": result["seconds"]["min"], "setup": result["setup_seconds"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `grapes bench`.")
    parser.add_argument("grapes", help="the program to compare with")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS), help="of hypre")
    parser.add_argument("--json", type=Path, help="a file for the best times")
    options, rest = parser.parse_known_args()
    command = [options.grapes, "bench", "--module", "helmholtz", *rest]

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        bench([*command, "--repeat", "1", "--save-system", f"{folder}/system.h5"], scratch)
        with h5py.File(scratch / "system.h5") as file:
            if file.attrs["periodic_x"] or file.attrs["periodic_y"]:
                parser.error("PFMG needs a power of two in a periodic direction; choose a closed case")
            points = [file[f"c{s}"] for s in range(19)]
            stencil: Stencil = {}
            for point in points:
                di, dj, dk = (int(point.attrs[name].item()) for name in ("di", "dj", "dk"))
                stencil[di, dj, dk] = point[...]
            rhs = file["rhs"][...]
        hypre = Hypre(rhs.shape)
        runs: dict[str, list[dict[str, Any]]] = {}
        for _ in range(options.rounds):
            for name in options.settings:
                runs.setdefault(f"hypre {name}", []).append(solve(hypre, SETTINGS[name], stencil, rhs))
                runs.setdefault("grapes", []).append(bench(command, scratch))
            runs.setdefault("grapes --stored", []).append(bench([*command, "--stored"], scratch))
        hypre.finish()

    print(f"{'seconds for a million cells':28}{'solve':>8}{'set-up':>8}{'iterations':>12}{'true residual':>15}")
    times = {}
    for name, results in sorted(runs.items()):
        best, setup = (min(result[key] for result in results) / rhs.size * 1e6 for key in ("solve", "setup"))
        print(f"{name:28}{best:8.3f}{setup:8.3f}{results[0]['iterations']:12}{results[0]['residual']:15.1e}")
        times[name] = {"solve": best, "setup": setup, **{key: results[0][key] for key in ("iterations", "residual")}}
    if options.json:
        save(options.json, {"grid": rhs.shape[::-1], "seconds_a_million_cells": times})


if __name__ == "__main__":
    main()
