"""What running processes use."""

import re
import time
from pathlib import Path
from typing import Iterable


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def cpu_percent(pids: Iterable[int], seconds: float = 4) -> float:
    """Of one core, summed over the processes."""
    before = {pid: cpu_seconds(pid) for pid in pids}
    time.sleep(seconds)
    return sum(cpu_seconds(pid) - used for pid, used in before.items()) / seconds * 100


def peak_megabytes(pid: int) -> float:
    (kibibytes,) = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6
