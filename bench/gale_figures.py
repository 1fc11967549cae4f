"""One round of measurements of Gale, with default settings, and of the plain loop."""

import gzip
import hashlib
import re
import subprocess
import time
from pathlib import Path

from processes import cpu_percent

BUILD = Path(__file__).resolve().parent.parent / "build"
BIN = BUILD / "release" / "bin"
TEXT_BYTES = 300_000_000

Command = list[str | Path]


def make_text(name: str, sample: bytes) -> Path:
    path = BUILD / "bench" / f"{name}.txt"
    if not path.exists() or path.stat().st_size != TEXT_BYTES:
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".sample").write_bytes(sample)
        path.write_bytes((sample * (TEXT_BYTES // len(sample) + 1))[:TEXT_BYTES])
    return path


def make_texts() -> dict[str, Path]:
    """Prose whose vocabulary fits the cache, and a dictionary whose vocabulary does not."""
    licences = sorted(Path("/usr/share/common-licenses").iterdir())
    dictionary = gzip.decompress(Path("/usr/share/dictd/gcide.dict.dz").read_bytes())
    return {
        "prose": make_text("prose", b"".join(file.read_bytes() for file in licences)),
        "dictionary": make_text("dictionary", dictionary),
    }


def on_workers(workers: int, program: Command) -> Command:
    setting = f"topology.workers={workers}"
    return [BIN / "gale", "run", "-c", setting, program[0], "--", *program[1:]]


def output_of(command: Command) -> list[float]:
    result = subprocess.run(command, check=True, capture_output=True)
    return [float(word) for word in result.stdout.split()]


def measure_word_count(name: str, text: Path) -> dict[str, float]:
    example: Command = [BIN / "word-count", text]
    standard_map: Command = [BIN / "bench-word-count", "gale", text]
    variants: dict[str, Command] = {
        "loop": [BIN / "bench-word-count", "loop", text],
        "example 1": example,
        "standard map 1": standard_map,
        "example 2": on_workers(2, example),
        "standard map 2": on_workers(2, standard_map),
        "piped 2": ["bash", "-c", 'cat "$0" | "$@"', text, *on_workers(2, [example[0], "-"])],
        "flat loop": [BIN / "bench-word-count", "flat-loop", text],
    }
    figures = {}
    results = set()
    for variant, command in variants.items():
        start = time.monotonic()
        result = subprocess.run(command, check=True, capture_output=True)
        seconds = time.monotonic() - start
        results.add(hashlib.sha256(result.stdout).digest())
        words = sum(int(line.rpartition(b"\t")[2]) for line in result.stdout.splitlines())
        figures[f"{name} {variant}"] = words / seconds
        for mebibytes in re.findall(rb"peaked at ([\d.]+) MiB", result.stderr):
            figures[f"{name} {variant} memory"] = float(mebibytes) * 2**20 / 1e6
    if len(results) != 1:
        raise AssertionError(f"the word counts of {text} differ")
    return figures


def measure_idle() -> float:
    """Word count waits for standard input: gale and both its workers."""
    command = on_workers(2, [BIN / "word-count", "-"])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as gale:
        time.sleep(1)
        workers = Path(f"/proc/{gale.pid}/task/{gale.pid}/children").read_text().split()
        return cpu_percent([gale.pid, *map(int, workers)])


def measure_gale(texts: dict[str, Path]) -> dict[str, float]:
    figures = {"idle": measure_idle()}
    for name, text in texts.items():
        figures |= measure_word_count(name, text)

    shapes = BIN / "bench-shapes"
    for workers in (1, 2):
        (figures[f"one field {workers}"],) = output_of(on_workers(workers, [shapes, "rate", "2"]))
        for rate in ("10000", "1000000"):
            p50, p99 = output_of(on_workers(workers, [shapes, "latency", "3", rate]))
            figures |= {f"latency {workers} {rate} p50": p50, f"latency {workers} {rate} p99": p99}

    start = time.monotonic_ns()
    figures["first ack"] = (output_of(on_workers(2, [shapes, "first-ack"]))[0] - start) / 1e9
    return figures
