"""WRF's older RRTM, from the wheel of gpuwm 2.9.13, on one CPU core, in float, with fast-math."""

import contextlib
import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np
from harness import Peer, Workload, compare


def load(work: Workload) -> Peer:
    folder, library = work.package / "gpuwm/data/wrf_radiation", work.scratch / "rrtm.so"
    flags = "-O3 -march=native -ffast-math -shared -fPIC -fno-semantic-interposition -w -ffree-line-length-none"
    flags += " -fallow-argument-mismatch -DIWORDSIZE=4 -DRWORDSIZE=4"
    driver = Path(__file__).resolve().with_name("wrf_rrtm.F90")
    subprocess.run(["gfortran", *flags.split(), f"-I{folder}", driver, "-o", library], cwd=work.scratch, check=True)
    os.environ["GFORTRAN_CONVERT_UNIT"] = "big_endian"  # for RRTM_DATA
    run = ctypes.CDLL(str(library)).run

    f = {name: work.field(f"input/{name}").T for name in work.group["input"]}
    p_lev, p_lay, cover = 100 * f["p_lev"], 100 * f["p_lay"], f["cloud_fraction"]
    mass, rho = -np.diff(p_lev, axis=0) / 9.81, p_lay / (287 * f["t_lay"])
    water = f["h2o"] / 1.607793, f["lwp"] * cover / (1000 * mass), f["iwp"] * cover / (1000 * mass)
    air = np.zeros((10, *p_lev.shape), np.float32)
    for row, values in zip(air, (p_lev, p_lay, mass / rho, f["t_lay"], f["t_lev"], rho, *water, cover), strict=True):
        row[: len(values)] = values
    layers, count = p_lay.shape
    olr = np.zeros(count, np.float32)
    arrays = air, f["t_sfc"], f["emissivity"].mean(axis=0), olr

    def call() -> None:
        with contextlib.chdir(folder):  # where it finds RRTM_DATA
            run(count, layers, *(array.ctypes for array in arrays))

    def error() -> str:
        difference = np.median(np.abs(olr - work.field("exact/maxran/flux_up")[:, -1]))
        return f"it fixes its gases and makes cloud overcast, so its outgoing flux differs by {difference:.2g} W/m2"

    return Peer(call, error)


compare(__doc__, load)
