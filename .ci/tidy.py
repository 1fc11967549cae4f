#!/usr/bin/env python3
"""tidy.py BUILD_DIR: runs clang-tidy on every file of a build.

A pass is remembered under a hash of the file, all that it includes, its flags and the checks."""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-19"
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "gale-tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def fingerprint(build: str, entry: dict[str, str]) -> str:
    words = shlex.split(entry["command"])
    flags = words[: words.index("-o")]
    included = shlex.split(output_of(*flags, "-M", entry["file"]).replace("\\\n", " "))[1:]
    parts = [
        output_of(TIDY, "--version").splitlines()[0],
        output_of(TIDY, "-p", build, "--dump-config", entry["file"]),
        entry["command"].replace(str(ROOT), ""),
        *map(digest, included),
    ]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def passes(build: str, entry: dict[str, str]) -> bool:
    marker = PASSES / fingerprint(build, entry)
    if marker.exists():
        return True
    result = subprocess.run(
        [TIDY, "-p", build, "--quiet", entry["file"]], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    marker.touch()
    return True


def main(build: str) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    entries = json.loads((Path(build) / "compile_commands.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(functools.partial(passes, build), entries))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
