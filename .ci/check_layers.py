#!/usr/bin/env python3
"""Checks that each folder includes only from the layers that CMakeLists.txt says it uses, that it
stays away from what it is meant not to know, and that no header shows a third party's."""

import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^#include [<"](.+)[>"]', re.MULTILINE)
THIRD_PARTY = re.compile(r"(boost|CLI|fmt|nlohmann)/|(sqlite3|xxhash)\.h")
# Headers that only the sources of their own folder include, and that may show a library.
PRIVATE_HEADERS = {"net/asio_loop.hpp"}

INPUT_AND_OUTPUT = r"base/(fd|log|process|system)\.hpp|thread|mutex|fstream|iostream|unistd\.h"
FORBIDDEN = {
    "base": r"gale/(?!basics\.hpp).*",
    "net": r"gale/(?!basics\.hpp).*",
    "model": INPUT_AND_OUTPUT,
    "scheduler": INPUT_AND_OUTPUT + r"|base/clock\.hpp",
    "engine": r"sys/socket\.h",
    "transport": r"engine/(?!fabric\.hpp).*",
}


def layers() -> dict[str, set[str]]:
    """The folders that each layer may include from."""
    allowed: dict[str, set[str]] = {}
    declarations = (ROOT / "CMakeLists.txt").read_text()
    for name, uses in re.findall(r"gale_layer\((\w+)(?: USES ([a-z ]+))?", declarations):
        allowed[name] = {name}.union(*(allowed[used] for used in uses.split()))
    return allowed


def complaints(path: Path, layer: str, allowed: dict[str, set[str]]) -> Iterator[str]:
    is_private = any(path.match(header) for header in PRIVATE_HEADERS)
    for included in INCLUDE.findall(path.read_text()):
        folder = included.partition("/")[0]
        if (ROOT / "src" / folder).is_dir() and folder not in allowed.get(layer, ()):
            yield f"{layer} may not include {included}"
        elif included in PRIVATE_HEADERS and (folder != layer or path.suffix != ".cpp"):
            yield f"{included} is private"
        elif layer in FORBIDDEN and re.fullmatch(FORBIDDEN[layer], included):
            yield f"{layer} is to know nothing of {included}"
        elif path.suffix == ".hpp" and THIRD_PARTY.match(included) and not is_private:
            yield f"a header includes {included}"


def main() -> int:
    allowed = layers()
    found = [
        f"{path.relative_to(ROOT)}: {complaint}"
        for top in ("include", "src")
        for path in sorted((ROOT / top).rglob("*.?pp"))
        for complaint in complaints(path, path.relative_to(ROOT / top).parts[0], allowed)
    ]
    print("\n".join(found) or "layers: in order")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
