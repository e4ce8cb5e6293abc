"""The RRTMG_LW in climt 0.31 on one CPU core, in double. It is a generic build, with an older cloud overlap."""

import sys

import numpy as np
from harness import Array, Peer, Workload, compare

BANDS = 16
INPUTS = "p_lay p_lev t_lay t_lev t_sfc h2o o3 co2 ch4 n2o o2 cfc11 cfc12 cfc22 ccl4 emissivity cloud_fraction"
COLUMNS_PER_CALL = 32  # it strides over the columns of a call, so it is fastest with few


def load(work: Workload) -> Peer:
    sys.path.insert(0, str(work.package))
    from climt import RRTMGLongwave
    from climt._components.rrtmg.lw import _rrtmg_lw

    RRTMGLongwave(cloud_overlap_method="maximum_random", cloud_ice_properties="fu")  # sets the Fortran's options
    air = [work.field(f"input/{name}", np.float64) for name in INPUTS.split()]
    water = [work.field(f"input/{name}", np.float64) for name in ("iwp", "lwp", "d_ice", "r_liq")]
    count, layers = air[0].shape

    def batch(first: int) -> tuple[int, list[Array], Array]:
        """The number of columns, the arguments, and among them the clear-sky upward flux."""
        n = min(COLUMNS_PER_CALL, count - first)
        given, clouds = ([np.ascontiguousarray(a[first : first + n].T) for a in arrays] for arrays in (air, water))
        outputs = [np.zeros((layers + extra, n)) for extra in (1, 1, 0, 1, 1, 0)]
        return n, [*given, np.zeros((BANDS, layers, n)), *outputs, np.zeros((layers, n, BANDS)), *clouds], outputs[3]

    batches = [batch(first) for first in range(0, count, COLUMNS_PER_CALL)]

    def call() -> None:
        for n, arguments, _ in batches:
            _rrtmg_lw.rrtm_calculate_longwave_fluxes(n, layers, *arguments)

    def error() -> str:
        difference = np.abs(np.hstack([up for _, _, up in batches]).T - work.field("exact/clear/flux_up")).max()
        return f"the peer's clear-sky flux is off by up to {difference:.2g} W/m2"

    return Peer(call, error)


compare(__doc__, load)
