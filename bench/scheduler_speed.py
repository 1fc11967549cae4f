"""How long each scheduler takes to place a large cluster, beside Storm's own class."""

import json
import math
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Sequence

from gale_figures import BIN
from storm_cluster import HOME, LIBRARIES, ROOT, build_jar
from tables import print_table, show

STORM_CLASSES = {
    "traffic": None,
    "storm": "DefaultScheduler",
    "even": "EvenScheduler",
    "isolation": "IsolationScheduler",
    "resource-aware": "resource.ResourceAwareScheduler",
    "jstorm": None,
}
COMPONENTS = 10


def make_snapshot(nodes: int, topologies: int, isolates: bool) -> bytes:
    """Ten executors and one worker for each node. A topology is a chain of uneven components."""
    workers = nodes // topologies
    shares = [0.6, 1.4, 1, 0.8, 1.2, 1.4, 0.6, 1, 1.2, 0.8]
    groupings = ["shuffle", "shuffle", "fields"]
    names = [f"t{number}" for number in range(topologies)]
    components = [
        {"id": f"c{i}", "kind": "bolt" if i else "spout",
         "executors": round(workers * shares[i]), "load": 1 + i % 3}
        for i in range(COMPONENTS)
    ]
    edges = [
        {"from": f"c{i}", "to": f"c{i + 1}", "grouping": groupings[i % 3], "rate": 10 - i}
        for i in range(COMPONENTS - 1)
    ]
    isolated = {name: workers // 2 for name in names[::2]}
    return json.dumps({
        "supervisors": [{"id": f"n{n}", "ports": [6700, 6701, 6702, 6703]} for n in range(nodes)],
        "config": {"isolation.scheduler.machines": isolated} if isolates else {},
        "topologies": [
            {"id": name, "workers": workers, "components": components, "edges": edges}
            for name in names
        ],
    }).encode()


def reported_seconds(command: Sequence[str | Path], snapshot: bytes) -> float:
    return float(subprocess.run(command, input=snapshot, check=True, capture_output=True).stdout)


def measure(name: str, topologies: int, jar: Path | None) -> list[str]:
    usual = make_snapshot(1000, topologies, name == "isolation")
    tenfold = make_snapshot(10_000, topologies * 10 if topologies > 1 else 1, name == "isolation")
    own = reported_seconds([BIN / "bench-schedulers", name], usual)
    growth = reported_seconds([BIN / "bench-schedulers", name], tenfold) / own

    start = time.monotonic()
    plan = [str(BIN / "gale"), "plan", "--scheduler", name, "--json", "-"]
    subprocess.run(plan, input=usual, check=True, capture_output=True)
    whole = time.monotonic() - start

    storms = math.nan
    if jar and STORM_CLASSES[name]:
        java = ["java", f"-Dlog4j.configurationFile={HOME}/log4j2/cluster.xml",
                "-cp", f"{LIBRARIES}:{jar}", "SchedulerTimer"]
        storms = reported_seconds(
            [*java, f"org.apache.storm.scheduler.{STORM_CLASSES[name]}"], usual)
    return [f"`{name}`", str(topologies), show(own * 1000), show(storms * 1000),
            show(storms / own, "x", 2), show(growth, "x", 2), show(whole * 1000, "", 2)]


def print_scheduler_speed(with_storm: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = ROOT / "bench/storm/SchedulerTimer.java"
        jar = build_jar([source], Path(folder, "timer.jar")) if with_storm else None
        print_table(
            ["Scheduler", "Topologies", "ms", "Storm's class, ms", "Faster by",
             "Time at ten times the size", "`gale plan --json`, ms"],
            [measure(name, topologies, jar) for topologies in (1, 100) for name in STORM_CLASSES],
        )
