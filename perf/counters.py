"""Runs `grapes bench` under Nsight Compute, and saves the counters of one call of each module and variant."""

import argparse
import csv
import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

METRICS = {
    "dram__bytes.sum": "dram_bytes",
    "gpu__time_duration.sum": "nanoseconds",
    "smsp__inst_executed.sum": "warp_instructions",
    "smsp__thread_inst_executed.sum": "thread_instructions",
}
CALL = re.compile(r":(helmholtz|microphysics|radiation) (single|double) (\w+):")
KERNEL = re.compile(r":(\w+::\w+):")

Calls = dict[tuple[str, ...], dict[str, Counter[str]]]


def read_log(log: Path) -> Calls:
    """Adds up the metrics by the NVTX ranges that each launch lay in."""
    calls: Calls = defaultdict(lambda: defaultdict(Counter))
    for row in csv.reader(log.read_text().splitlines()):
        ranges = " ".join(row[:5])
        call, labels = CALL.search(ranges), KERNEL.findall(ranges)
        if call and labels and not labels[-1].startswith("profile::") and row[-3] in METRICS:
            calls[call.groups()][labels[-1]][METRICS[row[-3]]] += round(float(row[-1].replace(",", "")))
    return calls


def save(calls: Calls, path: Path) -> None:
    results = [
        {"module": module, "precision": precision, "variant": variant, "kernels": kernels}
        for (module, precision, variant), kernels in calls.items()
    ]
    path.write_text(json.dumps({"counters_format": 1, "results": results}, indent=1) + "\n")
    print(f"{'':32}{'DRAM GB':>9}{'GB/s':>7}{'threads a warp':>16}")
    for call, kernels in calls.items():
        total = sum(kernels.values(), Counter[str]())
        rate, active = (
            total["dram_bytes"] / total["nanoseconds"],
            total["thread_instructions"] / total["warp_instructions"],
        )
        print(f"{' '.join(call):32}{total['dram_bytes'] / 1e9:9.2f}{rate:7.0f}{active:16.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `grapes bench`; give one grid.")
    parser.add_argument("grapes", help="a CUDA build")
    parser.add_argument("output", type=Path, help="a JSON file; Nsight's own log is kept beside it, as .csv")
    options, rest = parser.parse_known_args()
    log = options.output.with_suffix(".csv")
    ncu = [
        "ncu",
        "--nvtx",
        "--nvtx-include",
        "profile/",
        "--metrics",
        ",".join(METRICS),
        "--csv",
        "--log-file",
        str(log),
    ]
    ncu += ["--print-units", "base", "--clock-control", "none", "--cache-control", "none"]
    subprocess.run([*ncu, options.grapes, "bench", "--repeat", "1", *rest], check=True, stdout=subprocess.DEVNULL)
    calls = read_log(log)
    if not calls:
        parser.error(f"{log} holds no counters of a module's call")
    save(calls, options.output)


if __name__ == "__main__":
    main()
