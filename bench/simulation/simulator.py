"""Runs `signalbox simulate`, and says what it found and what it cost."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
MODELS = HERE / "models"
PROGRAM = HERE.parent.parent / "build" / "bin" / "signalbox"
START = "2030-01-07T10:00:00+00:00"


@dataclass
class Outcome:
    summary: dict[str, Any]
    cpu_seconds: float
    peak_megabytes: float


def simulate(model: str, parameters: Path, cases: int, seed: int, logs: str, out: Path) -> Outcome:
    command = [PROGRAM, "simulate", MODELS / f"{model}.bpmn", "--parameters", parameters]
    options = ["--cases", cases, "--seed", seed, "--start", START, "--logs", logs, "--out", out]
    child = subprocess.Popen([str(word) for word in command + options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"signalbox simulate failed on {model}")
    summary = json.loads((out / "summary.json").read_text())
    return Outcome(summary, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
