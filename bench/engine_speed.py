"""Takes turns between the engine and its yardsticks, and prints the medians."""

import math
import statistics
import sys
from collections import defaultdict

from gale_figures import make_texts, measure_gale
from storm_figures import measure_storm
from tables import print_table, show

Figures = defaultdict[str, float]
WORKERS = {1: "one worker", 2: "two workers"}


def print_word_count(f: Figures) -> None:
    def row(title: str, variant: str, target: str = "", tuned: float = math.nan) -> list[str]:
        cells = [title]
        for text in ("prose", "dictionary"):
            rate = f[f"{text} {variant}"]
            cells += [show(rate / 1e6), show(rate / f[f"{text} loop"], "x", 2)]
        return [*cells, target, show(f[f"prose {variant}"] / tuned, "x", 2)]

    for workers in WORKERS:
        for tuning in ("", " tuned"):
            f[f"prose storm {workers}{tuning}"] = f[f"storm words {workers}{tuning} rate"]
    one, two = f["prose storm 1 tuned"], f["prose storm 2 tuned"]
    print_table(
        ["Word count", "Prose, M words/s", "of the loop", "Dictionary, M words/s", "of the loop",
         "Target", "Of tuned Storm"],
        [
            row("The loop", "loop"),
            row("The loop with the flat map", "flat loop"),
            row("`word-count`, one process", "example 1", "0.8x", one),
            row("The same with `std::unordered_map`", "standard map 1", "", one),
            row("`word-count`, two workers", "example 2", "0.45x", two),
            row("The same with `std::unordered_map`", "standard map 2", "", two),
            row("The same as `word-count`, from a pipe", "piped 2", "", two),
            row("Storm, one worker, defaults", "storm 1"),
            row("Storm, one worker, tuned", "storm 1 tuned"),
            row("Storm, two workers, defaults", "storm 2"),
            row("Storm, two workers, tuned", "storm 2 tuned"),
        ],
    )


def print_latency(f: Figures) -> None:
    def pair(name: str) -> str:
        return f"{show(f[f'{name} p50'])} / {show(f[f'{name} p99'])}"

    print_table(
        ["Two hops, p50 / p99 in µs", "10,000/s", "1M/s", "Storm's defaults, 10,000/s"],
        [
            [title, pair(f"latency {n} 10000"), pair(f"latency {n} 1000000"),
             pair(f"storm latency {n}")]
            for n, title in WORKERS.items()
        ],
    )


def print_the_rest(f: Figures) -> None:
    tuned = f["storm one field tuned rate"]
    print_table(
        ["", "Gale", "Target", "Storm"],
        [
            ["Spout to bolt, one field",
             f"{show(f['one field 1'] / 1e6, ' M/s')}, {show(f['one field 1'] / tuned, 'x', 2)}",
             "20x", show(tuned / 1e6, " M/s, tuned")],
            ["The same between two workers", show(f["one field 2"] / 1e6, " M/s"), "", ""],
            ["Peak memory, word count of prose, one process",
             show(f["prose example 1 memory"], " MB"), "30 MB",
             show(f["storm words 1 memory"], " MB")],
            ["The same, the larger of two workers", show(f["prose example 2 memory"], " MB"),
             "30 MB", show(f["storm words 2 memory"], " MB")],
            ["Peak memory, word count of the dictionary, one process",
             show(f["dictionary example 1 memory"], " MB"), "", ""],
            ["Idle, share of a core", show(f["idle"], "%", 2), "1%",
             show(f["storm idle"], "%, with no topology", 2)],
            ["Start to first ack, two workers", show(f["first ack"], " s", 2), "0.3 s",
             show(f["storm words 2 first ack"], " s", 2)],
        ],
    )


def print_engine_speed(rounds: int, with_storm: bool) -> None:
    texts = make_texts()
    samples = defaultdict(list)
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        measured = [measure_gale(texts)]
        if with_storm:
            measured += [measure_storm(texts["prose"].with_suffix(".sample")), measure_gale(texts)]
        for figures in measured:
            for name, value in figures.items():
                samples[name].append(value)

    medians: Figures = defaultdict(lambda: math.nan)
    medians.update({name: statistics.median(values) for name, values in samples.items()})
    print_word_count(medians)
    print_latency(medians)
    print_the_rest(medians)
