"""One round of measurements of Apache Storm."""

import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Mapping

from processes import cpu_percent, peak_megabytes
from storm_cluster import ROOT, StormCluster, build_jar, wait_for

WARM_UP_SECONDS = 14
MEASURED_SECONDS = 6

# The best of five tunings that were tried for word count on two cores.
TUNED = {
    "topology.max.spout.pending": 5000,
    "topology.producer.batch.size": 500,
    "topology.executor.receive.buffer.size": 65536,
    "topology.transfer.batch.size": 400,
    "topology.transfer.buffer.size": 8192,
    "topology.batch.flush.interval.millis": 5,
    "topology.stats.sample.rate": 0.001,
    "topology.disable.loadaware.messaging": True,
    "topology.bolt.wait.strategy": "org.apache.storm.policy.WaitStrategyPark",
    "topology.worker.childopts": ["-XX:+UseParallelGC", "-Xms3g", "-Xmx3g"],
}
TWO_WORKERS = {"topology.workers": 2}


def measure_topology(
    cluster: StormCluster, jar: Path, config: Mapping[str, object], *shape: str
) -> dict[str, float]:
    folder = Path(tempfile.mkdtemp(prefix="run", dir=cluster.folder))
    submitted = time.monotonic_ns()
    cluster.client("Shapes", folder.name, str(folder), json.dumps(config), *shape, jar=jar)
    wait_for((folder / "first-ack").exists, "Storm's first ack")
    time.sleep(WARM_UP_SECONDS)
    warm = time.monotonic_ns()
    time.sleep(MEASURED_SECONDS)

    sinks = []
    for file in folder.glob("sink-*"):
        rows = [[int(word) for word in line.split()] for line in file.read_text().splitlines()]
        sinks.append([row for row in rows if row[0] >= warm])
    figures = {
        "rate": sum((s[-1][1] - s[0][1]) / (s[-1][0] - s[0][0]) * 1e9 for s in sinks),
        "p50": statistics.median(row[2] for row in sinks[0]),
        "p99": statistics.median(row[3] for row in sinks[0]),
        "memory": max(map(peak_megabytes, cluster.workers())),
        "first ack": (int((folder / "first-ack").read_text()) - submitted) / 1e9,
    }
    cluster.kill(folder.name)
    return figures


def measure_storm(text: Path) -> dict[str, float]:
    words = ("words", str(text))
    runs: dict[str, tuple[Mapping[str, object], tuple[str, ...]]] = {
        "words 1": ({}, words),
        "words 1 tuned": (TUNED, words),
        "words 2": (TWO_WORKERS, words),
        "words 2 tuned": ({**TUNED, **TWO_WORKERS, "topology.producer.batch.size": 200}, words),
        "one field tuned": (TUNED, ("rate",)),
        "latency 1": ({}, ("latency", "10000")),
        "latency 2": (TWO_WORKERS, ("latency", "10000")),
    }
    figures = {}
    with tempfile.TemporaryDirectory() as folder, StormCluster(Path(folder)) as cluster:
        jar = build_jar([ROOT / "bench/storm/Shapes.java"], Path(folder, "shapes.jar"))
        for name, (config, shape) in runs.items():
            for figure, value in measure_topology(cluster, jar, config, *shape).items():
                figures[f"storm {name} {figure}"] = value
        figures["storm idle"] = cpu_percent(cluster.daemons())
    return figures
