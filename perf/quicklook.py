"""Draws one time of a file that `grapes run --output` wrote. Needs h5py and matplotlib."""

import argparse
from pathlib import Path

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

Values = NDArray[np.float64]
WATER = ["qc", "qi", "qr", "qs", "qg"]


class Output:
    """One time of a file. Lengths are in kilometres."""

    def __init__(self, file: h5py.File, time: int) -> None:
        self.file = file
        self.time = time
        self.x: Values = file["x"][:] / 1000
        self.y: Values = file["y"][:] / 1000

    def map(self, name: str) -> Values:
        return np.asarray(self.file[name][self.time], dtype=float)

    def column_extreme(self, name: str) -> Values:
        """The largest value in each column. It reads a level at a time, so the file can be of any size."""
        variable = self.file[name]
        largest = np.full(variable.shape[2:], -np.inf)
        for level in range(variable.shape[1]):
            np.maximum(largest, variable[self.time, level], out=largest)
        return largest

    def section(self, name: str, row: int) -> Values:
        variable = self.file[name]
        return np.asarray(variable[self.time, :, row] if variable.ndim == 4 else variable[:, row], dtype=float)

    def perturbation(self, row: int) -> Values:
        return self.section("theta", row) - self.section("restart/theta_ref", row)


def shade(
    axes: Axes, x: Values, y: Values, values: Values, title: str, colours: str, floor: float | None = None
) -> None:
    """A signed field has a scale that is even about 0. Values under `floor` are left white."""
    low, high = float(values.min()), float(values.max())
    reach = max(-low, high) or 1
    limits = (-reach, reach) if colours == "RdBu_r" else (low if floor is None else floor, max(high, floor or low))
    shown = values if floor is None else np.ma.masked_less(values, floor)
    mesh = axes.pcolormesh(
        x, y, shown, cmap=colours, vmin=limits[0], vmax=limits[1], shading="gouraud" if x.ndim == 2 else "nearest"
    )
    axes.figure.colorbar(mesh, ax=axes, pad=0.01)
    axes.set_title(f"{title}: {low:.3g} to {high:.3g}", fontsize=10)


def draw_section(
    axes: Axes, output: Output, row: int, values: Values, title: str, colours: str, floor: float | None = None
) -> None:
    height = output.section("height", row) / 1000
    shade(axes, np.broadcast_to(output.x, height.shape), height, values, title, colours, floor)
    axes.fill_between(output.x, output.file["terrain"][row] / 1000, color="0.3", linewidth=0)
    axes.set(xlabel="x (km)", ylabel="height (km)", ylim=(0, None))


def draw_dry(output: Output) -> Figure:
    row = len(output.y) // 2
    figure = Figure(figsize=(8, 6.5), layout="constrained")
    u = output.section("u", row)
    fields = {
        "θ less the reference (K)": output.perturbation(row),
        "w (m/s)": output.section("w", row),
        "u less its mean (m/s)": u - u.mean(),
    }
    for axes, (title, values) in zip(figure.subplots(3), fields.items(), strict=True):
        draw_section(axes, output, row, values, title, "RdBu_r")
    return figure


def draw_moist(output: Output) -> Figure:
    figure = Figure(figsize=(11, 10), layout="constrained")
    panels = figure.subplots(3, 2, height_ratios=[3, 3, 2]).ravel()
    updraught = output.column_extreme("w")
    maps = [
        (updraught, "Strongest updraught (m/s)", "magma_r", None),
        (output.map("rainfall"), "Rain since the start (mm)", "YlGnBu", 0.1),
        (output.map("olr"), "Outgoing longwave (W/m²)", "Greys", None),
    ]
    if "reflectivity" in output.file:  # format 1 has none
        maps.insert(0, (output.column_extreme("reflectivity"), "Strongest reflectivity (dBZ)", "turbo", 5))
    for axes, (values, title, colours, floor) in zip(panels, maps, strict=False):
        shade(axes, output.x, output.y, values, title, colours, floor)
        axes.set(xlabel="x (km)", ylabel="y (km)")

    row = int(updraught.max(axis=1).argmax())
    condensate = 1000 * np.sum([output.section(name, row) for name in WATER], axis=0)
    place = f"at y = {output.y[row]:.0f} km"
    draw_section(panels[4], output, row, condensate, f"Condensate (g/kg) {place}", "viridis_r", 0.01)
    draw_section(panels[5], output, row, output.section("w", row), f"w (m/s) {place}", "RdBu_r")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--time", type=int, default=-1, help="the record, counted from 0; default: the last")
    parser.add_argument("--output", type=Path, help="default: the file's name, ending in .png")
    arguments = parser.parse_args()
    picture = arguments.output or arguments.file.with_suffix(".png")
    if picture.resolve() == arguments.file.resolve():
        parser.error(f"{picture}: is the input, and would be overwritten")
    try:
        with h5py.File(arguments.file, "r") as file:
            if "grapes_format" not in file.attrs:
                parser.error(f"{arguments.file}: is not an output of grapes")
            seconds = file["time"][:]
            if not -len(seconds) <= arguments.time < len(seconds):
                parser.error(f"{arguments.file}: has the times 0 to {len(seconds) - 1}, not {arguments.time}")
            output = Output(file, arguments.time % len(seconds))
            figure = draw_moist(output) if output.column_extreme("qv").any() else draw_dry(output)
            title = file.attrs["title"].decode(errors="replace")
            figure.suptitle(f"{title}, after {seconds[output.time]:g} s", parse_math=False)
        figure.savefig(picture, dpi=80)
    except OSError as error:
        parser.error(f"{arguments.file}: {error}")
    print(f"wrote {picture}")


if __name__ == "__main__":
    main()
