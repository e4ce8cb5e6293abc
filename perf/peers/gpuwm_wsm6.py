"""The arguments of gpuwm 1.8.6's WSM6 kernel, for its GPU and CPU drivers."""

from pathlib import Path

import numpy as np
from harness import Array, Workload

UPDATED = 7  # the first arrays, which a call changes
PRECIPITATION = 12  # the place of this call's total


def source(work: Workload) -> Path:
    return work.package / "gpuwm/core/kernels/wsm6.cu"


def arrays(work: Workload) -> list[Array]:
    """The kernel takes potential temperature; with an Exner function of 1 that is the temperature."""
    fields = [work.field(f"in/{name}") for name in ("t", "qv", "qc", "qi", "qr", "qs", "qg", "rho", "p")]
    t = fields[0]
    surface, radii = [np.zeros_like(t[0]) for _ in range(7)], [np.zeros_like(t) for _ in range(3)]
    return [*fields, np.ones_like(t), work.field("in/dz"), *surface, *radii]


def error(work: Workload, t: Array, precipitation: Array) -> str:
    warmth, rain = np.abs(t - work.field("out/t")).max(), np.abs(precipitation - work.field("out/precip")).max()
    return f"the peer is off by up to {warmth:.2g} K and {rain:.2g} mm"
