"""Builds and runs the programs that measure: signalbox-bench, and the Java driver of the peers."""

import json
import os
import statistics
import subprocess
import sys
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from pathlib import Path

import postgres
from results import PEERS, Result

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"

# By default each H2 session keeps only 8 parsed statements, fewer than one operation uses.
H2 = "jdbc:h2:mem:peers;QUERY_CACHE_SIZE=256;LOCK_TIMEOUT=10000"
JVM = ["-XX:+UseParallelGC", "-Xms2g", "-Xmx2g", "-Xmn1g", "-XX:+AlwaysPreTouch"]

SIGNALBOX_MODES = {
    "async": ["--no-floor"],
    "blocking": ["--no-floor", "--threads=64"],
    "history": ["--no-floor", "--history=instances"],
    "alone": ["--threads=1"],
}


def prepare(options: Namespace) -> None:
    if "signalbox" in options.engines and not options.bench:
        subprocess.run([ROOT / "scripts/build", "signalbox-bench"], check=True)
    if set(PEERS) & set(options.engines):
        packages = ["default-jdk-headless", "maven"]
        packages += ["postgresql"] if "postgres" in options.databases else []
        subprocess.run([ROOT / "scripts/install-packages", *packages], check=True)
        maven = ["mvn", "--batch-mode", "--quiet", "compile"]
        subprocess.run(maven, cwd=ROOT / "bench/peers", check=True)


def lines_of(command: list[str], environment: dict[str, str]) -> Iterator[str]:
    """What a program prints, as it comes. The program does not outlive the reading."""
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield from process.stdout or ()
            status = process.wait()
        finally:
            process.kill()
    if status != 0:
        raise RuntimeError(f"expected {command[0]} to succeed, found exit status {status}")


def run_signalbox(options: Namespace, mode: str) -> Generator[Result, None, None]:
    everywhere = mode in ("async", "blocking")
    workloads = [name for name in options.workloads if everywhere or name == "order"]
    if not workloads:
        return
    command = [str(options.bench or BUILD / "bin/signalbox-bench"), *workloads, "--json"]
    command += SIGNALBOX_MODES[mode]
    for name in ("standing", "seconds", "repeats", "folder"):
        command.append(f"--{name}={vars(options)[name]}")
    for row in json.loads("".join(lines_of(command, {}))):
        if row["workload"] == "floor":
            yield Result("order", "signalbox", "floor", row["rate"], row["spread"])
        else:
            yield Result(row["workload"], "signalbox", mode, row["rate"], row["spread"])


def java_command(options: Namespace, engine: str, url: str) -> list[str]:
    properties = {"engine": engine, "url": url, "workloads": ",".join(options.workloads)}
    for name in ("standing", "seconds", "repeats", "warm_up", "jvm_warm_up"):
        properties[name.replace("_", "-")] = vars(options)[name]
    classpath = f"{BUILD / 'peers/classes'}:{(BUILD / 'peers/classpath').read_text()}"
    settings = [f"-D{name}={value}" for name, value in properties.items()]
    return ["java", *JVM, *settings, "-cp", classpath, "signalbox.peers.Main"]


def run_peer(options: Namespace, engine: str, database: str) -> Generator[Result, None, None]:
    server = postgres.serve(options.folder) if database == "postgres" else nullcontext((H2, ""))
    with server as (url, password):
        for line in lines_of(java_command(options, engine, url), {"DATABASE_PASSWORD": password}):
            row = json.loads(line)
            rates = row["rates"]
            runs = ", ".join(f"{rate:,.0f}" for rate in rates)
            print(f"  {row['workload']}: {runs}; JIT busy {row['jit']:.0%}", file=sys.stderr)
            rate = statistics.median(rates)
            spread = (max(rates) - min(rates)) / rate
            yield Result(
                row["workload"], engine, database, rate, spread, row["title"], row["threads"]
            )
