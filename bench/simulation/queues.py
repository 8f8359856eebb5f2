"""M/M/1 and M/M/3 at 80% load against Erlang's formula, and memory against the number of cases."""

import argparse
import csv
import heapq
import json
import math
import statistics
import tempfile
from datetime import datetime
from pathlib import Path

from simulator import MODELS, simulate

LOAD = 0.8
SERVICE_SECONDS = 600.0
REPLAYED_SEEDS = 3
TOLERANCE = 0.03
MOST_GROWTH = 1.15


def erlang_wait(servers: int) -> float:
    offered = LOAD * servers
    queued = offered**servers / math.factorial(servers) / (1 - LOAD)
    served = sum(offered**busy / math.factorial(busy) for busy in range(servers))
    return queued / (served + queued) * SERVICE_SECONDS / (servers - offered)


def exponential(mean: float) -> dict[str, object]:
    return {"distribution_name": "expon", "distribution_params": [{"value": mean}]}


def write_parameters(servers: int, folder: Path) -> Path:
    work = {"resource_id": "server", **exponential(SERVICE_SECONDS)}
    parameters = {
        "arrival_time_distribution": exponential(SERVICE_SECONDS / (LOAD * servers)),
        "resource_profiles": [
            {"id": "desk", "resource_list": [{"id": "server", "amount": servers}]}
        ],
        "task_resource_distribution": [{"task_id": "serve", "resources": [work]}],
    }
    file = folder / "queue.json"
    file.write_text(json.dumps(parameters))
    return file


def replayed_wait(log: Path, servers: int) -> float:
    """The mean wait that the log's own arrivals and durations give, first come, first served."""
    with log.open() as lines:
        tasks = [
            [datetime.fromisoformat(time).timestamp() for time in row[2:5]]
            for row in sorted(list(csv.reader(lines))[1:], key=lambda row: int(row[0]))
        ]
    free = [0.0] * servers
    waited = 0.0
    for arrival, start, end in tasks:
        served = max(arrival, free[0])
        waited += served - arrival
        heapq.heapreplace(free, served + (end - start))
    return waited / len(tasks)


def queue_is_right(servers: int, cases: int, seeds: int, folder: Path) -> bool:
    """Chance alone takes the odd run more than 3% from theory, so that is shown, not failed."""
    parameters, theory = write_parameters(servers, folder), erlang_wait(servers)
    waits, exact = [], True
    for seed in range(1, seeds + 1):
        replays = seed <= REPLAYED_SEEDS
        run = simulate("desk", parameters, cases, seed, "csv" if replays else "none", folder)
        waits.append(wait := run.summary["waiting"])
        replayed = replayed_wait(folder / "log.csv", servers) if replays else wait
        exact = exact and abs(replayed - wait) < 0.01
        error = wait / theory - 1
        verdict = f"{error:+.2%}" + ("" if abs(error) <= TOLERANCE else ", outside 3%")
        replay = f"{replayed:.1f}" if replays else ""
        print(f"| M/M/{servers} | {seed} | {wait:.1f} | {replay} | {theory:.1f} | {verdict} |")
    mean = statistics.mean(waits)
    print(f"| M/M/{servers} | all | {mean:.1f} | | {theory:.1f} | {mean / theory - 1:+.2%} |")
    return exact and abs(mean / theory - 1) <= TOLERANCE


def memory_is_flat(cases: int, folder: Path) -> bool:
    """With both logs on. A million cases write about 3 GB into the temporary folder."""
    print("| cases | peak memory, MB |\n| --- | --- |")
    peaks = []
    for count in (cases // 100, cases // 10, cases):
        run = simulate("mortgage", MODELS / "mortgage.json", count, 1, "all", folder)
        peaks.append(run.peak_megabytes)
        print(f"| {count:,} | {run.peak_megabytes:.1f} |")
    return peaks[-1] <= peaks[-2] * MOST_GROWTH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # First, since a child's peak counts this process's size when it was started.
        passed = [memory_is_flat(options.cases, folder)]
        print("\n| queue | seed | mean wait, s | replayed | theory | error |")
        print("| --- | --- | --- | --- | --- | --- |")
        passed += [queue_is_right(count, options.cases, options.seeds, folder) for count in (1, 3)]
    if not all(passed):
        raise SystemExit("expected flat memory, exact replays, and means within 3% of theory")


if __name__ == "__main__":
    main()
