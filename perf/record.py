"""Measures each target, interface and wait, for tables.py, on a host with a GPU and 16 cores."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
FULL, SIXTEENTH, CORE = "751x501x50", "188x125x50", "193x151x50"
SMALL = "8x8x50,16x16x50,32x32x50,64x64x50,128x128x50,256x256x50"
WAITS = "32x32x50", FULL, "2375x1584x50"
PRECISIONS = "single", "double"
WORKLOADS = {
    "wsm6-storm": "wsm6.h5:dt060_graupel --columns cloudy",
    "wsm6-clear": "wsm6.h5:dt060_graupel --columns mostly-clear",
    "rrtm-cloudy": "rrtm.h5:sets/L60 --columns cloudy",
    "rrtm-mixed": "rrtm.h5:sets/L60",
}
CORES = sorted(os.sched_getaffinity(0))[:16]
THREADS = f"env OMP_NUM_THREADS={len(CORES)} OMP_PROC_BIND=spread OMP_PLACES=threads"


def on_core(n: int) -> str:
    return f"taskset -c {CORES[n % len(CORES)]} env OMP_NUM_THREADS=1"


def together(jobs: list[Callable[[], object]]) -> None:
    with ThreadPoolExecutor(len(jobs)) as pool:
        for job in [pool.submit(job) for job in jobs]:
            job.result()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Recorder:
    """A command that fails is reported at the end, and does not stop the others."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.gpu, self.cpu = f"{THREADS} {options.gpu}", f"{THREADS} {options.cpu}"
        self.gfs = f"--input {options.data}/real/gfs_global_2p5deg.grib2"
        self.failed: list[str] = []

    def call(self, command: str) -> float:
        start = time.perf_counter()
        done = subprocess.run(command.split(), capture_output=True, text=True, check=False)
        wall = time.perf_counter() - start
        print(f"$ {command}\n{done.stdout}{done.stderr}({wall:.1f} s)\n", flush=True)
        if done.returncode != 0:
            self.failed.append(command)
        return wall

    def path(self, name: str) -> Path:
        path: Path = self.options.output / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def save(self, name: str, command: str) -> float:
        return self.call(f"{command} --json {self.path(name)}")

    def save_together(self, lanes: list[list[tuple[str, str]]]) -> None:
        """Each lane is a list of names and commands that run in turn."""

        def job(lane: list[tuple[str, str]]) -> Callable[[], object]:
            return lambda: [self.save(name, command) for name, command in lane]

        together([job(lane) for lane in lanes])

    def workload(self, name: str) -> str:
        return f"--input {self.options.data}/reference/{WORKLOADS[name]}"

    def peer(self, driver: str, program: str, package: str) -> str:
        return f"{sys.executable} {HERE}/peers/{driver}.py {program} {self.options.peers}/{package}"

    def device(self) -> None:
        bench = f"{self.gpu} bench"
        self.save("h100-ladder", f"{bench} --grid {FULL} --precision all --variant all")
        self.save("h100-step", f"{bench} --grid {FULL} --precision all --module step")
        self.save("h100-sizes", f"{bench} --grid {SMALL} --precision single --repeat 21")
        self.save("interfaces/h100", f"{bench} --grid {FULL} --precision all --interface c,fortran --memory all")
        for case in ("grid-10km", "grid-3km", "flat-100m", "steep-100m", "globe"):
            self.save(
                f"solver/{case}", f"{bench} --case {case} --grid {'1440x720' if case == 'globe' else '751x501'}x40"
            )
        for name in WORKLOADS:
            wsm6 = name.startswith("wsm6")
            work = f"{self.workload(name)} --grid {FULL if wsm6 else '672x160x60'}"
            self.save(f"physics/{name}", f"{bench} {work} --precision all")
            driver, package = ("wsm6_gpu", "gpuwm1") if wsm6 else ("rrtmg_gpu", "gpuwm2")
            self.save(f"peers/gpuwm-{name}", f"{self.peer(driver, self.options.gpu, package)} {work} --rounds 1")

    def threads(self) -> None:
        self.save("xeon-16", f"{self.cpu} bench --grid {FULL} --precision all")
        self.save("xeon-sizes", f"{self.cpu} bench --grid {SMALL} --precision single")
        for precision in PRECISIONS:
            run = f"run --precision {precision} --steps 20 --grid"
            self.save(f"threads/{precision}", f"{self.cpu} {run} {FULL}")
            copy = f"{self.options.cpu} {run} {SIXTEENTH}"
            self.save_together([[(f"threads/{precision}-copy{n}", f"{on_core(n)} {copy}")] for n in range(len(CORES))])

    def core(self) -> None:
        """The operational forecast keeps only the GPU busy, so single cores are timed beside it."""
        cpu = self.options.cpu
        bench, wsm6 = f"{cpu} bench --grid {CORE} --precision all", self.peer("wsm6_cpu", cpu, "gpuwm1")
        rrtm = f"{self.peer('rrtm_cpu', cpu, 'gpuwm2')} {self.workload('rrtm-cloudy')} --grid 192x10x60"
        lanes = [
            [("xeon-1", bench), ("xeon-1-step", f"{bench} --module step --repeat 1")],
            [("interfaces/xeon", f"{bench} --interface c,fortran --repeat 7")],
            [("peers/hypre", f"{sys.executable} {HERE}/peers/hypre_cpu.py {cpu} --grid {CORE}")],
            [(f"peers/gpuwm-cpu-{name}", f"{wsm6} {self.workload(name)}") for name in ("wsm6-storm", "wsm6-clear")],
        ]
        lanes[-1] += [
            ("peers/wrf-rrtm-cloudy", rrtm),
            ("xeon-ladder", f"{cpu} bench --grid 193x40x50 --precision single --variant all --repeat 3"),
        ]
        pinned = [[(name, f"{on_core(2 * n + 2)} {command}") for name, command in lane] for n, lane in enumerate(lanes)]
        region = "--region 70,145,10,60.1 --grid 2501x1671x50 --dt 30 --precision single --hours 3"
        self.save_together([[("operational/h100", f"{self.gpu} run {self.gfs} {region}")], *pinned])

    def host_rates(self) -> dict[str, float]:
        """Bytes a second: to fill new pages on all cores, to write to the disk, and to read from its cache."""
        size, file = 1 << 29, self.scratch / "bytes"
        block = np.ones(4 * size, np.uint8)
        fresh = seconds(lambda: together([lambda: np.ones(size, np.uint8)] * len(CORES)))
        with file.open("w+b", buffering=0) as stream:
            write = seconds(lambda: block.tofile(stream)) + seconds(lambda: os.fdatasync(stream))
            stream.seek(0)
            read = seconds(lambda: [stream.readinto(part.data) for part in np.split(block, 4)])
        file.unlink()
        return {"fresh": size * len(CORES) / fresh, "write": block.size / write, "read": block.size / read}

    def waits(self) -> None:
        walls = {"version": self.call(f"{self.gpu} --version"), "verify": self.call(f"{self.gpu} verify")}
        sizes = {}
        for grid in WAITS:
            run, output = f"{self.gpu} run --precision single", self.scratch / "output.nc"
            files = {name: self.scratch / name for name in ("cf", "grib", "grads", "wrf")}
            runs = {
                "case": f"--case supercell --grid {grid} --steps 1",
                "forecast": f"{self.gfs} --region 235,295,15,55 --grid {grid} --dt 20 --steps 30 --output {output}",
                "restart": f"--restart {output} --steps 1",
            }
            for name, file in files.items():  # WRF is cropped to the grid; the others are read whole
                runs[name] = f"--input {file} --grid {grid if name == 'wrf' else WAITS[0]} --steps 1"
            self.write_inputs(files, grid)
            for name, rest in runs.items():
                walls[f"{name}-{grid}"] = self.save(f"waits/{name}-{grid}", f"{run} {rest}")
            self.save(f"waits/solver-{grid}", f"{self.gpu} bench --case grid-10km --grid {grid} --precision single")
            for file in self.scratch.iterdir():
                sizes[f"{file.name}-{grid}"] = file.stat().st_size
                file.unlink()
        host = {"waits_format": 1, "wall_seconds": walls, "file_bytes": sizes, "bytes_a_second": self.host_rates()}
        self.path("waits/host").write_text(json.dumps(host, indent=1) + "\n")

    def write_inputs(self, files: dict[str, Path], grid: str) -> None:
        nx, ny, _ = grid.split("x")

        def job(name: str) -> Callable[[], object]:
            return lambda: self.call(f"{sys.executable} {HERE}/inputs.py {name} {nx} {ny} {files[name]}")

        together([job(name) for name in files])
        os.sync()


def main() -> None:
    parts = "device", "threads", "core", "waits"
    parser = argparse.ArgumentParser(description=__doc__, epilog="No path may hold a space.")
    parser.add_argument("--gpu", default="build/cuda/bin/grapes")
    parser.add_argument("--cpu", default="build/openmp/bin/grapes")
    parser.add_argument("--data", required=True, help="a folder with the reference and the real files")
    parser.add_argument("--peers", required=True, help="a folder with gpuwm 1.8.6 in gpuwm1, and 2.9.13 in gpuwm2")
    parser.add_argument("--output", type=Path, default=HERE / "results")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        recorder = Recorder(options, Path(scratch))
        for part in options.parts:
            getattr(recorder, part)()
    if recorder.failed:
        sys.exit("\n".join(["These failed:", *recorder.failed]))


if __name__ == "__main__":
    main()
