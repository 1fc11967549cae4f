"""The plug-in in a real nimbus, with three supervisors. Run it through ./run."""

import json
import tempfile
import unittest
from pathlib import Path

from storm_cluster import ROOT, StormCluster, build_jar, wait_for

HERE = Path(__file__).resolve().parent


class PluginTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.jar = build_jar([HERE / "Pairs.java"], self.folder / "pairs.jar")
        self.set_command("exit 3")
        settings = {
            "storm.scheduler": "gale.storm.GaleScheduler",
            "gale.command": str(self.folder / "gale"),
            "gale.scheduler.timeout.secs": 3,
            "nimbus.monitor.freq.secs": 1,
            "nimbus.task.timeout.secs": 15,
            "nimbus.task.launch.secs": 60,
            "storm.zookeeper.session.timeout": 10_000,
        }
        plugin = ROOT / "build/storm/gale-scheduler.jar"
        self.cluster = self.enterContext(StormCluster(self.folder, 3, settings, [plugin]))

    def set_command(self, body):
        draft = self.folder / "draft"
        draft.write_text(f"#!/bin/sh\n{body}\n")
        draft.chmod(0o700)
        draft.replace(self.folder / "gale")

    def use_real_gale(self):
        self.set_command(
            f"cd {self.folder} && cat > next.json && mv next.json snapshot.json &&"
            f' exec {ROOT}/build/release/bin/gale "$@" < snapshot.json'
        )

    def await_view(self, condition):
        views = []

        def holds():
            output = self.cluster.client("Pairs", "show", jar=self.jar)
            views.append(json.loads(output.splitlines()[-1]))
            return condition(views[-1])

        try:
            wait_for(holds, "nimbus", 240)
        except TimeoutError:
            self.fail(f"nimbus still shows {views[-1]}")
        return views[-1]

    def assert_pairs_are_whole(self, workers):
        self.assertCountEqual(workers.values(), [["__acker", "b1", "s2"], ["__acker", "b2", "s1"]])

    def test_a_topology_through_bad_rounds_and_lost_supervisors(self):
        self.cluster.client("Pairs", "submit", jar=self.jar)
        self.assertEqual(self.await_view(lambda v: "exit status 3" in v["status"])["workers"], {})

        self.use_real_gale()
        view = self.await_view(lambda v: v["bolts at work"] == 2)
        placed = view["workers"]
        self.assert_pairs_are_whole(placed)
        self.assertIn("Gale: scheduled", view["status"])

        text = (self.folder / "snapshot.json").read_text()
        self.assertNotIn("hunter2", text)
        (topology,) = json.loads(text)["topologies"]
        components = {component["id"]: component for component in topology["components"]}
        self.assertEqual(components["s1"]["load"], 0.5)
        self.assertEqual(components["s1"]["config"]["topology.component.cpu.pcore.percent"], 30)
        self.assertEqual((topology["config"], components["s2"]["config"]), ({}, {}))
        self.assertCountEqual(
            [(edge["grouping"], edge["rate"]) for edge in topology["edges"]],
            [("shuffle", 7), ("global", None)],
        )

        for body, status in [("sleep 60", "did not finish"), ("echo {}", "invalid answer")]:
            self.set_command(body)
            self.assertEqual(self.await_view(lambda v: status in v["status"])["workers"], placed)
        self.use_real_gale()

        # Ports 67x0 and 67x1 are those of supervisor x.
        lost, kept = sorted(placed)
        self.cluster.kill_supervisor(int(lost[2]))
        view = self.await_view(lambda v: len(v["workers"]) == 2 and lost not in v["workers"])
        self.assertEqual(view["workers"][kept], placed[kept])
        self.assert_pairs_are_whole(view["workers"])


if __name__ == "__main__":
    unittest.main()
