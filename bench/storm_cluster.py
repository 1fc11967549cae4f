"""A real Apache Storm cluster on loopback. Use it under bench/storm/isolated."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterable, Mapping, Sequence

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / "build" / "storm"
LIBRARIES = f"{HOME}/lib/*"


def wait_for(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def build_jar(sources: Iterable[Path], jar: Path) -> Path:
    with tempfile.TemporaryDirectory() as classes:
        flags = ["-Xlint:all,-path,-options,-classfile", "-Werror", "-proc:none"]
        subprocess.run(["javac", *flags, "-cp", LIBRARIES, "-d", classes, *sources], check=True)
        subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
    return jar


class StormCluster:
    """ZooKeeper, a nimbus, and supervisors with two slots each."""

    def __init__(
        self, folder: Path, supervisors: int = 1, settings: Mapping[str, object] = {},
        nimbus_jars: Sequence[Path] = (),
    ) -> None:
        self.folder = folder
        self._settings = settings
        self._daemons: dict[str, subprocess.Popen[bytes]] = {}
        self._start("zookeeper", "command.DevZookeeper", 2181, {})
        self._start("nimbus", "daemon.nimbus.Nimbus", 6627, {}, nimbus_jars)
        for index in range(supervisors):
            own = {
                "supervisor.slots.ports": [6700 + 10 * index, 6701 + 10 * index],
                "supervisor.thrift.port": 6640 + index,
            }
            self._start(f"supervisor-{index}", "daemon.supervisor.Supervisor", 6640 + index, own)

    def __enter__(self) -> "StormCluster":
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(self._daemons):
            self._kill(name)

    def kill_supervisor(self, index: int) -> None:
        """With its workers, as when a machine is lost."""
        self._kill(f"supervisor-{index}")

    def _kill(self, name: str) -> None:
        daemon = self._daemons.pop(name)
        os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()

    def client(self, main: str, *arguments: str, jar: Path | None = None) -> str:
        command = self._java("nimbus", [jar] if jar else [])
        command += [f"-Dstorm.jar={jar}", main, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def kill(self, topology: str) -> None:
        self.client("org.apache.storm.command.KillTopology", topology, "-w", "0")
        wait_for(lambda: not self.workers(), "Storm's workers to end")

    def daemons(self) -> list[int]:
        return [daemon.pid for daemon in self._daemons.values()]

    def workers(self) -> list[int]:
        pid_files = self.folder.glob("supervisor-*/data/workers/*/pids/*")
        return [int(file.name) for file in pid_files if Path("/proc", file.name).exists()]

    def _java(self, name: str, jars: Sequence[Path]) -> list[str]:
        path = ":".join(map(str, [LIBRARIES, self.folder / name, *jars]))
        logging = f"-Dlog4j.configurationFile={HOME}/log4j2/cluster.xml"
        return ["java", f"-Dstorm.home={HOME}", logging, "-cp", path]

    def _start(
        self, name: str, main: str, port: int, own: Mapping[str, object], jars: Sequence[Path] = ()
    ) -> None:
        home = self.folder / name
        home.mkdir()
        settings = {
            "storm.zookeeper.servers": ["127.0.0.1"],
            "nimbus.seeds": ["127.0.0.1"],
            "storm.local.hostname": "127.0.0.1",
            "storm.local.dir": str(home / "data"),
            "storm.log.dir": str(home / "logs"),
            "storm.metricstore.rocksdb.location": str(home / "metrics"),
            "dev.zookeeper.path": str(home / "data"),
        }
        (home / "storm.yaml").write_text(json.dumps({**settings, **self._settings, **own}))
        command = [*self._java(name, jars), f"-Ddaemon.name={name}", f"org.apache.storm.{main}"]
        with open(home / "output", "wb") as output:
            self._daemons[name] = subprocess.Popen(
                command, stdout=output, stderr=output, start_new_session=True,
                env={**os.environ, "STORM_CONF_DIR": str(home)},
            )
        wait_for(lambda: is_listening(port), f"Storm's {name}")
