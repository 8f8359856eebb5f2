"""The same files, cases and start in Prosimos and in Signalbox: their figures, and their speed.

Each writes its statistics and a CSV log. Speed is in cases for each second of processor time.
Prosimos's leaves out starting Python and importing it; ours is that of the whole program.
"""

import argparse
import csv
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy
import pandas
import pm4py
from prosimos.simulation_engine import run_simulation
from simulator import MODELS, START, simulate

NAMES = ("mortgage", "repair", "support")
CYCLE_TIME = "mean cycle time, h"
SPEED_UP = 20
KEYS = ["case:concept:name", "concept:name", "time:timestamp"]

Figures = dict[str, float]


def read_statistics(file: Path) -> Figures:
    """Prosimos's idle_cycle_time is the time on the clock. It lists each of a kind of resource."""
    rows = list(csv.reader(file.read_text().splitlines()))
    figures = {
        CYCLE_TIME: next(float(row[3]) for row in rows if row[:1] == ["idle_cycle_time"]) / 3600
    }
    first = rows.index(["Resource Utilization"]) + 2
    shares = defaultdict(list)
    for row in rows[first : rows.index([""], first)]:
        shares[row[0].split("_")[0]].append(100 * float(row[2]))
    return figures | {f"{kind}, % busy": statistics.mean(each) for kind, each in shares.items()}


def run_prosimos(name: str, cases: int, seed: int, folder: Path) -> tuple[Figures, float]:
    random.seed(seed)
    numpy.random.seed(seed)
    model, parameters = str(MODELS / f"{name}.bpmn"), str(MODELS / f"{name}.json")
    began = time.process_time()
    run_simulation(model, parameters, cases, folder / "theirs.csv", folder / "their-log.csv", START)
    seconds = time.process_time() - began
    return read_statistics(folder / "theirs.csv"), seconds


def run_signalbox(
    name: str, cases: int, seed: int, logs: str, folder: Path
) -> tuple[Figures, float]:
    run = simulate(name, MODELS / f"{name}.json", cases, seed, logs, folder)
    resources = run.summary["resources"].items()
    figures = {f"{kind}, % busy": 100 * one["utilisation"] for kind, one in resources}
    return figures | {CYCLE_TIME: run.summary["cycle_time"]["mean"] / 3600}, run.cpu_seconds


def check_logs(cases: int, folder: Path) -> None:
    """pm4py finds the same cases, tasks and times in both logs, under Prosimos's columns."""
    table = pandas.read_csv(folder / "log.csv", parse_dates=["start_time", "end_time"])
    their_columns = list(pandas.read_csv(folder / "their-log.csv", nrows=1).columns)
    from_csv = pm4py.format_dataframe(table, "case_id", "activity", "end_time", "start_time")
    from_xes = pm4py.read_xes(str(folder / "log.xes"), show_progress_bar=False)
    completions = from_xes[from_xes["lifecycle:transition"] == "complete"]
    tasks = [sorted(log[KEYS].itertuples(index=False)) for log in (from_csv, completions)]
    if (
        list(table.columns[: len(their_columns)]) != their_columns
        or from_xes["case:concept:name"].nunique() != cases
        or tasks[0] != tasks[1]
    ):
        raise SystemExit("expected pm4py to find the same in log.csv and log.xes")


def compare(name: str, cases: int, runs: int, folder: Path) -> tuple[bool, list[float]]:
    """Whether each of our means lies among Prosimos's runs, and the three speeds."""
    theirs, ours, with_xes = [], [], []
    for seed in range(1, runs + 1):
        theirs.append(run_prosimos(name, cases, seed, folder))
        ours.append(run_signalbox(name, cases, seed, "csv", folder))
        with_xes.append(run_signalbox(name, cases, seed, "all", folder))
    check_logs(cases, folder)
    agree = True
    for figure in theirs[0][0]:
        spread = [figures[figure] for figures, _ in theirs]
        mean = statistics.mean(figures[figure] for figures, _ in ours)
        agree = agree and min(spread) <= mean <= max(spread)
        their_figure = f"{statistics.mean(spread):.2f} ({min(spread):.2f} to {max(spread):.2f})"
        print(f"| {name} | {figure} | {their_figure} | {mean:.2f} |", flush=True)
    sides = (theirs, ours, with_xes)
    return agree, [cases * runs / sum(seconds for _, seconds in side) for side in sides]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=8)
    options = parser.parse_args()
    print("| model | figure | Prosimos (its runs) | Signalbox |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        results = {name: compare(name, options.cases, options.runs, Path(folder)) for name in NAMES}
    print("\n| model | Prosimos, cases/s | Signalbox | with XES too |\n| --- | --- | --- | --- |")
    for name, (_, (theirs, *ours)) in results.items():
        cells = " | ".join(f"{speed:,.0f} ({speed / theirs:.0f}x)" for speed in ours)
        print(f"| {name} | {theirs:,.0f} | {cells} |")
    if not all(agree and speeds[1] >= SPEED_UP * speeds[0] for agree, speeds in results.values()):
        raise SystemExit(f"expected figures within Prosimos's spread, and {SPEED_UP}x its speed")


if __name__ == "__main__":
    main()
