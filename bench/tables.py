"""Figures as Markdown."""

import math
from typing import Sequence


def show(value: float, unit: str = "", digits: int = 3) -> str:
    if math.isnan(value):
        return "-"
    return f"{float(f'{value:.{digits}g}'):,g}{unit}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")
    print(flush=True)
