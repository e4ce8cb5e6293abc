"""Draws one time of a file that `grapes run --output` wrote. Needs h5py and matplotlib."""

import argparse
from pathlib import Path

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

Values = NDArray[np.float64]
WATER = ["qc", "qi", "qr", "qs", "qg"]


class Output:
    """One time of a file."""

    def __init__(self, file: h5py.File, time: int) -> None:
        self.file = file
        self.time = time
        on_earth = "longitude" in file
        self.x: Values = file["longitude"][:] if on_earth else file["x"][:] / 1000
        self.y: Values = file["latitude"][:] if on_earth else file["y"][:] / 1000
        self.x_label, self.y_label = ("longitude (°E)", "latitude (°N)") if on_earth else ("x (km)", "y (km)")

    def map(self, name: str) -> Values:
        return np.asarray(self.file[name][self.time], dtype=float)

    def column_extreme(self, *names: str) -> Values:
        """The largest sum of the variables in each column. It reads a level at a time, to spare memory."""
        _, levels, *columns = self.file[names[0]].shape
        largest = np.full(columns, -np.inf)
        for level in range(levels):
            np.maximum(largest, sum(self.file[name][self.time, level] for name in names), out=largest)
        return largest

    def section(self, name: str, row: int) -> Values:
        variable = self.file[name]
        return np.asarray(variable[self.time, :, row] if variable.ndim == 4 else variable[:, row], dtype=float)

    def perturbation(self, row: int) -> Values:
        return self.section("theta", row) - self.section("restart/theta_ref", row)


def shade(
    axes: Axes, x: Values, y: Values, values: Values, title: str, colours: str, floor: float | None = None
) -> None:
    """A signed field has a scale that is even about 0. Values under `floor` are left white, and an amount, whose floor
    is small, has a logarithmic scale."""
    low, high = float(values.min()), float(values.max())
    if floor is not None:
        scale = (LogNorm if floor < 1 else Normalize)(floor, max(high, 2 * floor))
    else:
        scale = CenteredNorm(halfrange=max(-low, high) or 1) if colours == "RdBu_r" else Normalize()
    shown = values if floor is None else np.ma.masked_less(values, floor)
    mesh = axes.pcolormesh(x, y, shown, cmap=colours, norm=scale, shading="gouraud" if x.ndim == 2 else "nearest")
    axes.figure.colorbar(mesh, ax=axes, pad=0.01)
    axes.set_title(f"{title}: {low:.3g} to {high:.3g}", fontsize=10)


def draw_section(axes: Axes, output: Output, row: int, values: Values, title: str) -> None:
    height = output.section("height", row) / 1000
    shade(axes, np.broadcast_to(output.x, height.shape), height, values, title, "RdBu_r")
    axes.fill_between(output.x, output.file["terrain"][row] / 1000, color="0.3", linewidth=0)
    axes.set(xlabel=output.x_label, ylabel="height (km)", ylim=(0, None))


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
        draw_section(axes, output, row, values, title)
    return figure


def draw_moist(output: Output) -> Figure:
    figure = Figure(figsize=(11, 10), layout="constrained")
    panels = figure.subplots(3, 2).ravel()
    updraught = output.column_extreme("w")
    maps = [
        (1000 * output.column_extreme(*WATER), "Densest cloud (g/kg)", "viridis_r", 0.01),
        (output.map("olr"), "Outgoing longwave (W/m²)", "Greys", None),
        (output.map("rainfall"), "Rain since the start (mm)", "YlGnBu", 0.1),
        (updraught, "Strongest updraught (m/s)", "magma_r", None),
    ]
    if "reflectivity" in output.file:  # format 1 has none
        maps.append((output.column_extreme("reflectivity"), "Strongest reflectivity (dBZ)", "turbo", 5))
    for axes, (values, title, colours, floor) in zip(panels, maps, strict=False):
        shade(axes, output.x, output.y, values, title, colours, floor)
        axes.set(xlabel=output.x_label, ylabel=output.y_label)

    row = int(updraught.max(axis=1).argmax())
    title = f"w (m/s) at {output.y_label} = {output.y[row]:.0f}"
    draw_section(panels[-1], output, row, output.section("w", row), title)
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
