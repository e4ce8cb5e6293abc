"""Draws the pictures of docs/ladder.md from files that `grapes bench --json` wrote. Needs matplotlib."""

import argparse
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

MODULES = {"helmholtz": "Helmholtz", "microphysics": "WSM6", "radiation": "RRTM", "step": "Whole step"}
VARIANTS = ["direct", "resident", "fused", "tuned"]
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"]
GREY = "#bbbbbb"


@dataclass
class Result:
    platform: str
    on_cpu: bool
    threads: int
    fields: dict[str, Any]

    def __getitem__(self, key: str) -> Any:  # noqa: ANN401
        return self.fields[key]

    @property
    def seconds(self) -> float:
        return float(self["seconds"]["median"])

    @property
    def columns(self) -> int:
        return int(self["grid"][0] * self["grid"][1])

    @property
    def size(self) -> str:
        return "x".join(map(str, self["grid"]))

    @property
    def work(self) -> tuple[str, ...]:
        return self["module"], self.size, self.fields.get("work", ""), self.fields.get("solver", "")


def read(path: Path) -> list[Result]:
    file = json.loads(path.read_text(encoding="utf-8-sig"))
    if file.get("format") != 1:
        raise ValueError("it is not a results file of format 1")
    on_cpu = file["build"]["backend"] in ("serial", "openmp", "threads")
    device = file["machine"]["device"].replace("(R)", "").replace("$", r"\$")
    results = []
    for fields in file["results"]:
        threads = fields.get("threads", file["machine"]["threads"])
        platform = f"{device}, {threads} thread{'s' * (threads > 1)}" if on_cpu else device
        results.append(Result(platform, on_cpu, threads, fields))
    return results


def group(results: Iterable[Result], key: Callable[[Result], Any]) -> dict[Any, list[Result]]:
    groups: dict[Any, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def largest(results: list[Result]) -> list[Result]:
    """Those that share their work with the first result on the largest grid."""
    work = max(results, key=lambda r: r.columns).work
    return [r for r in results if r.work == work]


def three_figures(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def time_of(seconds: float) -> str:
    return f"{three_figures(seconds)} s" if seconds >= 1 else f"{three_figures(seconds * 1e3)} ms"


def panels(rows: int, columns: int, title: str, height: float) -> tuple[Figure, Any]:
    figure = Figure(figsize=(max(4.2 * columns, 7), height * rows + 0.5), layout="constrained")
    figure.suptitle(title)
    axes = figure.subplots(rows, columns, squeeze=False)
    for ax in axes.flat:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def legend_below(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=3, frameon=False)


def plain_log(axis: Any) -> None:  # noqa: ANN401
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def speedups(results: list[Result], colour: dict[str, str]) -> Figure | None:
    by_module = group((r for r in results if r["variant"] == "tuned"), lambda r: r["module"])
    sets = {m: group(largest(by_module[m]), lambda r: r.platform) for m in MODULES if m in by_module}
    sets = {module: platforms for module, platforms in sets.items() if len(platforms) > 1}
    if not sets:
        return None
    figure, axes = panels(
        1, len(sets), f"Speed-up over the slowest platform, in {results[0]['precision']} precision", 3.3
    )
    for ax, (module, platforms) in zip(axes.flat, sets.items(), strict=True):
        best = sorted((min(rs, key=lambda r: r.seconds) for rs in platforms.values()), key=lambda r: -r.seconds)
        for n, r in enumerate(best):
            bar = ax.bar(n, best[0].seconds / r.seconds, color=colour[r.platform], label=r.platform)
            ax.bar_label(bar, [f"{three_figures(best[0].seconds / r.seconds)}x\n{time_of(r.seconds)}"])
        ax.set(title=f"{MODULES[module]}, {best[0].size}", xticks=[], yscale="log")
        ax.set_ylim(0.5, 5 * best[0].seconds / best[-1].seconds)
        plain_log(ax.yaxis)
    return figure


def ladder(results: list[Result], colour: dict[str, str]) -> Figure | None:
    works = group(results, lambda r: (r.platform, r.work))
    ladders = [r for rs in works.values() if len({r["variant"] for r in rs}) > 1 for r in rs]
    platforms, modules = group(ladders, lambda r: r.platform), list(group(ladders, lambda r: r["module"]))
    if not ladders:
        return None
    title = f"Time for a call on each rung of the ladder, in {results[0]['precision']} precision"
    figure, axes = panels(len(platforms), len(modules), title, 2.1)
    for row, (platform, own) in zip(axes, platforms.items(), strict=True):
        for module, rs in group(own, lambda r: r["module"]).items():
            ax, rungs = row[modules.index(module)], {r["variant"]: r for r in largest(rs)}
            for n, r in enumerate(rungs[v] for v in VARIANTS if v in rungs):
                copies = r["transfer_seconds"] if r["variant"] == "direct" else 0
                ax.barh(n, r.seconds - copies, color=colour[platform], label=platform)
                if copies:
                    ax.barh(n, copies, left=r.seconds - copies, color=GREY, label="copies to and from the GPU")
                ax.annotate(time_of(r.seconds), (r.seconds, n), (4, 0), textcoords="offset points", va="center")
            ax.set_yticks(range(len(rungs)), [v for v in VARIANTS if v in rungs])
            ax.set(
                title=f"{MODULES[module]}, {r.size}", xticks=[], xlim=(0, 1.3 * max(r.seconds for r in rungs.values()))
            )
            ax.spines["bottom"].set_visible(False)
            ax.invert_yaxis()
    return figure


def sizes(results: list[Result], colour: dict[str, str]) -> Figure | None:
    curves = group(
        (r for r in results if r["variant"] == "tuned"), lambda r: (r.platform, r.work[0], r.work[2:], r["grid"][2])
    )
    swept = [rs for rs in curves.values() if len({r.columns for r in rs}) > 1]
    modules = list(dict.fromkeys(rs[0]["module"] for rs in swept))
    if not swept:
        return None
    figure, axes = panels(1, len(modules), f"Speed against grid size, in {results[0]['precision']} precision", 3.4)
    for rs in swept:
        ax, first = axes[0][modules.index(rs[0]["module"])], rs[0]
        best = [min(same, key=lambda r: r.seconds) for _, same in sorted(group(rs, lambda r: r.columns).items())]
        x, style = [r.columns for r in best], {"color": colour[first.platform], "marker": "o", "markersize": 4}
        ax.loglog(x, [r.columns / r.seconds / 1e6 for r in best], label=first.platform, **style)
        if not first.on_cpu:
            loaded = [r.columns / (r.seconds + r["transfer_seconds"]) / 1e6 for r in best]
            ax.loglog(x, loaded, linestyle="--", label=f"{first.platform}, with pageable copies", **style)
        ax.set(title=f"{MODULES[first['module']]}, {first['grid'][2]} levels", xlabel="columns")
        ax.grid(color="#eeeeee")
        plain_log(ax.xaxis)
        plain_log(ax.yaxis)
    axes[0][0].set_ylabel("million columns a second")
    return figure


def roofline(results: list[Result], colour: dict[str, str]) -> Figure | None:
    profiled = group((r for r in results if r["variant"] == "tuned" and r.fields.get("kernels")), lambda r: r.platform)
    if not profiled:
        return None
    # The two platforms that are fastest at moving memory.
    chosen = sorted(profiled.values(), key=lambda rs: -rs[0]["triad_bandwidth"])[:2]
    title = f"Distance from the memory roof, in {results[0]['precision']} precision, with shares of a call in brackets"
    figure, axes = panels(1, len(chosen), title, 5.5)
    figure.set_figwidth(max(6.3 * len(chosen), 10))
    for ax, own in zip(axes.flat, chosen, strict=True):
        names: list[str] = []
        for rs in group((r for r in own if r["module"] != "step"), lambda r: r["module"]).values():
            r = min(largest(rs), key=lambda r: r.seconds)
            total = sum(kernel["seconds"] for kernel in r["kernels"])
            for kernel in (k for k in r["kernels"] if k["bytes"] > 0 and k["seconds"] > 0.03 * total):
                share = 100 * kernel["bytes"] / kernel["seconds"] / r["triad_bandwidth"]
                ax.bar_label(ax.barh(len(names), share, color=colour[r.platform]), fmt="%.0f", padding=2)
                names.append(f"{kernel['name']} ({100 * kernel['seconds'] / total:.0f} %)")
        ax.axvline(100, color="black", linewidth=1)
        ax.set_yticks(range(len(names)), names)
        ax.set(
            title=own[0].platform,
            xlabel=f"% of the triad's {own[0]['triad_bandwidth'] / 1e9:.0f} GB/s",
        )
        ax.invert_yaxis()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.json")
    parser.add_argument("--precision", choices=["single", "double"], help="default: that of the first result")
    parser.add_argument("--output", type=Path, default=Path(), metavar="FOLDER")
    options = parser.parse_args()
    results: list[Result] = []
    for path in options.files:
        try:
            results += read(path)
        except (OSError, ValueError, KeyError, AttributeError) as error:
            parser.error(f"{path}: {error}")
    results = [r for r in results if r["precision"] == (options.precision or results[0]["precision"])]
    if not results:
        parser.error("the files hold no results in that precision")
    platforms = sorted(group(results, lambda r: r.platform).values(), key=lambda rs: (rs[0].on_cpu, -rs[0].threads))
    results = [r for rs in platforms for r in rs]
    colour = {rs[0].platform: COLOURS[n % len(COLOURS)] for n, rs in enumerate(platforms)}

    options.output.mkdir(parents=True, exist_ok=True)
    needs = {speedups: "two platforms", ladder: "two variants", sizes: "two grids", roofline: "kernel profiles"}
    for draw, need in needs.items():
        path = options.output / f"{draw.__name__}.png"
        if figure := draw(results, colour):
            legend_below(figure)
            figure.savefig(path, dpi=90)
        print(f"wrote {path}" if figure else f"no {path.name}: that needs {need}")


if __name__ == "__main__":
    main()
