#!/usr/bin/env python3
"""A custom scheduler: each component gets a worker of its own.

    gale plan --scheduler examples/schedulers/by_component.py --supervisors 3 \\
        build/release/bin/colours
"""

import json
import sys

snapshot = json.load(sys.stdin)
held = {
    (worker["supervisor"], worker["port"])
    for topology in snapshot["topologies"]
    for worker in topology["assignment"]
}
free = sorted(
    (port, supervisor["id"])
    for supervisor in snapshot["supervisors"]
    for port in supervisor["ports"]
    if supervisor["host"] not in snapshot["blacklist"] and (supervisor["id"], port) not in held
)

decisions = []
for topology in snapshot["topologies"]:
    assignment = topology["assignment"]
    running = [executor for worker in assignment for executor in worker["executors"]]
    for component in topology["components"]:
        missing = [executor for executor in component["executor_list"] if executor not in running]
        if missing and free:
            port, supervisor = free.pop(0)
            assignment.append({"supervisor": supervisor, "port": port, "executors": missing})
    decisions.append({"id": topology["id"], "assignment": assignment})

json.dump({"topologies": decisions}, sys.stdout)
