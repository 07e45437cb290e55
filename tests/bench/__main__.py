"""ops/bench [speed | limits | memory | sharing | team | shapes | soak | EXPERIMENT ...]   also writes bench.json
ops/bench [search | passages | manuals] DATA_FOLDER ..."""

import json
import os
import platform
import resource
import sys
from pathlib import Path

import uvloop
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from . import limits, manuals, memory, passages, search, shapes, sharing, soak, speed, team
from .rig import Rig

SUITES = {
    "speed": speed.EXPERIMENTS,
    "limits": limits.EXPERIMENTS,
    "memory": memory.EXPERIMENTS,
    "sharing": sharing.EXPERIMENTS,
    "team": team.EXPERIMENTS,
    "shapes": shapes.EXPERIMENTS,
    "soak": soak.EXPERIMENTS,
}
ON_DATA = {"search": search.main, "passages": passages.main, "manuals": manuals.main}
CHOICES = {experiment.__name__: [experiment] for suite in SUITES.values() for experiment in suite} | SUITES


def shown(figure):
    if isinstance(figure, dict):
        return f"{shown(figure['median'])} ({shown(figure['least'])} to {shown(figure['most'])})"
    return f"{figure:.{3 if figure < 1000 else 5}g}" if isinstance(figure, float) else str(figure)


async def measure(experiments):
    figures = {}
    with Progress(console=Console(stderr=True), auto_refresh=False) as progress:
        task = progress.add_task("", total=len(experiments))
        for experiment in experiments:
            progress.update(task, description=experiment.__name__, refresh=True)
            async with Rig() as rig:
                async for name, figure in experiment(rig):
                    figures[name] = figure
                    progress.console.print(f"{name}: {shown(figure)}", style="dim", soft_wrap=True)
            progress.update(task, advance=1, refresh=True)
    return figures


def main(names):
    if names[0] in ON_DATA and len(names) > 1:
        return ON_DATA[names[0]](*map(Path, names[1:]))
    if not CHOICES.keys() >= set(names):
        sys.exit(f"{__doc__}\nExperiments: {', '.join(CHOICES)}")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192)), hard))
    figures = uvloop.run(measure([experiment for name in names for experiment in CHOICES[name]]))
    table = Table("Figure", "Median (least to most)")
    for name, figure in figures.items():
        table.add_row(name, shown(figure))
    Console(width=130).print(table)
    machine = {"python": platform.python_version(), "machine": platform.machine(), "cores": os.cpu_count()}
    Path("bench.json").write_text(json.dumps({**machine, "figures": figures}, indent=2) + "\n")
    return None


main(sys.argv[1:] or ["speed"])
