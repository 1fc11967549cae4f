"""Measures Gale beside its yardsticks, and prints the figures as Markdown tables."""

import argparse

from engine_speed import print_engine_speed
from placement_gain import print_placement_gain
from scheduler_speed import print_scheduler_speed

PARTS = ("engine", "schedulers", "placement")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--no-storm", action="store_true")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    parts = options.only or PARTS
    if "engine" in parts:
        print_engine_speed(options.rounds, not options.no_storm)
    if "schedulers" in parts:
        print_scheduler_speed(not options.no_storm)
    if "placement" in parts:
        print_placement_gain(options.rounds)


if __name__ == "__main__":
    main()
