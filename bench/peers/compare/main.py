"""Runs the same workloads on Signalbox, Camunda 7 and Flowable, one after another.

Prints medians, spreads and ratios, and writes compare.txt, compare.json and compare.svg. A missed
target is not an error; a failed run is, after the other runs have been made. What is missing of a
JDK, Maven and PostgreSQL is installed from Debian. The server that is measured is a private one.

Signalbox runs with syncs on. The peers run on PostgreSQL with fsync and synchronous_commit on, and
on in-memory H2, which keeps nothing. They have their own schemas with no index added, history off,
a connection pool and fresh statistics before each run. They start definitions by id, and share one
transaction between a query and the call that follows it. Flowable finds a message's target by a
native query. Camunda 7 has no event registry, so only Flowable runs `event`. Each run checks that
exactly the standing instances remain.

The defaults fit into about 13 minutes on 2 cores, so they are short. One JVM for each engine and
database runs all the workloads in turn, and stays warm from one to the next. The second half of
each warm-up tries thread counts (1, 2, 4 and 8 a core on PostgreSQL; one, and 1 and 2 a core on
H2), and the runs use the best. "JIT busy" is the time spent compiling, as a part of the runs' time.
Where it is high, or a peer's runs still rise, the peer has more to give: raise --warm-up.
"""

import math
import os
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import chart
import engines
import tables
from results import DATABASES, PEERS, WORKLOADS, Result, Results


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"expected a time above 0, found {text}")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError(f"expected at least 1, found {text}")
    return int(text)


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise ArgumentTypeError(f"expected a folder that exists, found {text}")
    return Path(text).resolve()


def read_options() -> Namespace:
    parser = ArgumentParser(
        "scripts/compare", description=__doc__, formatter_class=RawDescriptionHelpFormatter
    )
    lists = {"workloads": WORKLOADS, "engines": ["signalbox", *PEERS], "databases": [*DATABASES]}
    for name, choices in lists.items():
        about = f"any of {', '.join(choices)} (all)"
        parser.add_argument(
            f"--{name}", nargs="+", choices=choices, default=choices, metavar="NAME", help=about
        )
    for name, kind, default, about in [
        ("seconds", seconds, "2", "of each run"),
        ("repeats", count, "3", "runs of each workload"),
        ("warm-up", seconds, "8", "seconds before a peer's runs of each workload"),
        ("jvm-warm-up", seconds, "15", "further seconds before a JVM's first workload"),
        ("standing", count, "10000", "instances or subscriptions that wait meanwhile"),
        ("folder", folder, "/var/tmp", "holds Signalbox's stores and PostgreSQL's data"),
    ]:
        parser.add_argument(f"--{name}", type=kind, default=default, help=f"{about} ({default})")
    parser.add_argument("--output", type=folder, help="the folder for the results (build)")
    parser.add_argument("--bench", type=Path, help="a signalbox-bench to use instead of building")
    return parser.parse_args()


def runs(options: Namespace) -> Iterator[tuple[str, Generator[Result, None, None]]]:
    if "signalbox" in options.engines:
        for mode in engines.SIGNALBOX_MODES:
            yield f"signalbox, {tables.MODES[mode]}", engines.run_signalbox(options, mode)
    for database in (name for name in DATABASES if name in options.databases):
        for peer in (name for name in PEERS if name in options.engines):
            yield f"{peer}, {DATABASES[database]}", engines.run_peer(options, peer, database)


def write(results: Results, options: Namespace, complete: bool) -> str:
    """Writes the files, and returns the tables."""
    method = (
        f"{len(os.sched_getaffinity(0))} cores, {options.standing:,} standing, history off, "
        f"median of {options.repeats} x {options.seconds:g} s"
    )
    if not complete:
        method += ". INCOMPLETE: the better peer may be missing"
    report = f"{method}\n\n{tables.rates_table(results)}\n\n{tables.targets_table(results)}\n"
    output = options.output or engines.BUILD
    output.mkdir(exist_ok=True)
    (output / "compare.txt").write_text(report, "utf-8")
    (output / "compare.json").write_text(results.to_json(), "utf-8")
    (output / "compare.svg").write_text(chart.draw(results, method), "utf-8")
    return report


def compare(options: Namespace) -> None:
    engines.prepare(options)
    results = Results()
    failed = []
    began = time.monotonic()
    for name, run in runs(options):
        print(f"[{time.monotonic() - began:4.0f} s] {name}", file=sys.stderr)
        try:
            with closing(run):
                for result in run:
                    results.append(result)
                    # An interrupted comparison keeps what it has.
                    write(results, options, complete=False)
        except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
            print(f"compare: {error}", file=sys.stderr)
            failed.append(name)
    print(f"[{time.monotonic() - began:4.0f} s] done\n", file=sys.stderr)
    print(write(results, options, complete=not failed), end="")
    if failed:
        sys.exit(f"compare: the results are incomplete, as these failed: {'; '.join(failed)}")


if __name__ == "__main__":
    # Each of these unwinds as Ctrl-C does, which stops the JVM and the server.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        compare(read_options())
    except KeyboardInterrupt:
        sys.exit("compare: interrupted")
    except (OSError, subprocess.CalledProcessError) as failure:
        sys.exit(f"compare: {failure}")
