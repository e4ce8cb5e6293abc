"""gpuwm 1.8.6's WSM6 on a GPU, in float, with fast-math and 64 registers."""

import cupy
import gpuwm_wsm6
import numpy as np
from harness import Peer, Workload, compare


def load(work: Workload) -> Peer:
    arrays = [cupy.asarray(array) for array in gpuwm_wsm6.arrays(work)]
    initial = [array.copy() for array in arrays[: gpuwm_wsm6.UPDATED]]
    levels, count = arrays[0].shape
    flags = ("--use_fast_math", "--maxrregcount=64", f"-DWSM6_KMAX={levels}")
    kernel = cupy.RawKernel(gpuwm_wsm6.source(work).read_text(), "wsm6_column", options=flags)
    scalars = np.float32(work.group.attrs["dt"]), *np.array([work.group.attrs["hail"], levels, 1, count], np.int32)

    def call() -> None:
        kernel(((count + 127) // 128,), (128,), (*arrays, *scalars))
        cupy.cuda.Device().synchronize()

    def restore() -> None:
        for array, values in zip(arrays, initial, strict=False):
            array[...] = values
        cupy.cuda.Device().synchronize()

    return Peer(call, lambda: gpuwm_wsm6.error(work, arrays[0].get(), arrays[gpuwm_wsm6.PRECIPITATION].get()), restore)


compare(__doc__, load)
