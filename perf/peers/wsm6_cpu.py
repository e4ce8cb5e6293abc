"""gpuwm 1.8.6's WSM6 compiled for one CPU core, in float, with fast-math."""

import ctypes
import subprocess

import gpuwm_wsm6
from harness import Peer, Workload, compare


def load(work: Workload) -> Peer:
    arrays = gpuwm_wsm6.arrays(work)
    initial = [array.copy() for array in arrays[: gpuwm_wsm6.UPDATED]]
    levels, count = arrays[0].shape
    arguments = ", ".join(f"a[{n}]" for n in range(len(arrays)))
    driver = f"""
        #include "{gpuwm_wsm6.source(work)}"
        extern "C" void run(float** a, float dt, int hail) {{
          for (int i = 0; i < {count}; ++i) wsm6_column_impl({arguments}, dt, hail, {levels}, {count}, i);
        }}"""
    library = work.scratch / "wsm6.so"
    flags = ["-O3", "-march=native", "-ffast-math", "-shared", "-fPIC", "-DWSM6_CPU_MIRROR", f"-DWSM6_KMAX={levels}"]
    subprocess.run(["g++", *flags, "-xc++", "-", "-o", str(library)], input=driver, text=True, check=True)
    run = ctypes.CDLL(str(library)).run
    pointers = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))

    def restore() -> None:
        for array, values in zip(arrays, initial, strict=False):
            array[...] = values

    return Peer(
        lambda: run(pointers, ctypes.c_float(work.group.attrs["dt"]), int(work.group.attrs["hail"])),
        lambda: gpuwm_wsm6.error(work, arrays[0], arrays[gpuwm_wsm6.PRECIPITATION]),
        restore,
    )


compare(__doc__, load)
