"""gpuwm 2.9.13's RRTMG on a GPU, in float, without the time of its cloud sampling."""

import sys
from typing import Any

import cupy
import numpy as np
from harness import Peer, Workload, compare

G_POINTS, BANDS = 140, 16
INPUTS = "p_lay p_lev t_lay t_lev t_sfc h2o o3 co2 ch4 n2o o2 cfc11 cfc12 cfc22 ccl4 emissivity"


def load(work: Workload) -> Peer:
    sys.path.insert(0, str(work.package))
    from gpuwm.core import deferred_device_checks, rrtmg_legacy, rrtmg_lw

    def field(name: str) -> Any:  # noqa: ANN401
        return cupy.asarray(work.field(f"input/{name}"))

    air = [field(name) for name in INPUTS.split()]
    count, layers = air[0].shape
    # Each g-point is a sub-column, and the clouds in them overlap maximally.
    cloudy = (field("cloud_fraction")[..., None] > (cupy.arange(G_POINTS) + 0.5) / G_POINTS).astype(np.float32)
    none = cupy.zeros_like(cloudy)
    clouds = cloudy, none, cloudy * field("iwp")[..., None], cloudy * field("lwp")[..., None], none
    sizes = field("d_ice"), field("r_liq"), field("d_ice")
    aerosol = cupy.zeros((count, layers, BANDS), np.float32)
    tables = rrtmg_legacy._lw_coeffs()
    results = {}

    def call() -> None:
        optics = 2, 3, 1  # from water paths; Fu's ice; Hu and Stamnes's liquid
        arguments = count, layers, 2, *air, *optics, *clouds, *sizes, aerosol, tables
        with deferred_device_checks.deferred():
            results.update(rrtmg_lw.gpu_rrtmg_lw_batched_device(*arguments, column_chunk=26880, mcica_layout="column"))
        cupy.cuda.Device().synchronize()

    def error() -> str:
        difference = np.abs(results["uflxc"].get() - work.field("exact/clear/flux_up")).max()
        return f"the peer's clear-sky flux is off by up to {difference:.2g} W/m2"

    return Peer(call, error)


compare(__doc__, load)
