"""Runs three topologies under three schedulers, and sets what crossed workers beside the model."""

import json
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from gale_figures import BIN
from tables import print_table, show

SHAPES = ("pipelines", "funnel", "branches")
SCHEDULERS = ("storm", "jstorm", "traffic")
UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
EDGE = re.compile(r" > \S+ +([\d.]+) (\w+) +([\d.]+) (\w+)$", re.MULTILINE)


def run(shape: str, *options: str) -> tuple[float, float]:
    """Trees per second, and the share of the tuples' bytes that crossed workers."""
    command = [str(BIN / "gale"), "run", *options, str(BIN / "bench-placement"), "--", shape, "2"]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    edges = EDGE.findall(result.stderr)
    sent = sum(float(edge[0]) * UNITS[edge[1]] for edge in edges)
    crossed = sum(float(edge[2]) * UNITS[edge[3]] for edge in edges)
    return sum(map(float, result.stdout.split())), crossed / sent if edges else 0


def predicted_share(saved: Path) -> float:
    """What the model says of a run's own placement and rates."""
    command = [str(BIN / "gale"), "plan", "--scheduler", "even", "--json", str(saved)]
    (decision,) = json.loads(subprocess.check_output(command))["topologies"]
    (topology,) = json.loads(saved.read_text())["topologies"]
    return float(decision["between_workers"] / sum(edge["rate"] for edge in topology["edges"]))


def measure(shape: str, rounds: int, folder: Path) -> list[list[str]]:
    profile, saved = folder / "profile.json", folder / "saved.json"
    run(shape, "--scheduler", "storm", "--save", str(profile))
    samples = defaultdict(list)
    for _ in range(rounds):
        for name in SCHEDULERS:
            rate, crossed = run(
                shape, "--scheduler", name, "--measured", str(profile), "--save", str(saved))
            samples[name].append((predicted_share(saved), crossed, rate))

    medians: dict[str, list[float]] = {
        name: [statistics.median(column) for column in zip(*samples[name])] for name in SCHEDULERS
    }
    return [
        [shape, f"`{name}`", f"{predicted:.0%}", f"{crossed:.0%}", show(rate / 1e6),
         show(rate / medians["storm"][2], "x", 2)]
        for name, (predicted, crossed, rate) in medians.items()
    ]


def print_placement_gain(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Topology", "Scheduler", "Between workers, predicted", "measured", "M trees/s",
             "Of `storm`"],
            [row for shape in SHAPES for row in measure(shape, rounds, Path(folder))],
        )
