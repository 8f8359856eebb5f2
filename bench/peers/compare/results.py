"""What a comparison has measured."""

import json
from dataclasses import dataclass

WORKLOADS = ["order", "variable", "signal", "task", "case", "event", "straight", "call"]
PEERS = ["camunda", "flowable"]
DATABASES = {"postgres": "PostgreSQL", "h2": "H2"}


@dataclass(frozen=True)
class Result:
    workload: str
    engine: str
    mode: str
    rate: float  # the median, in operations a second
    spread: float  # from the least to the most, as a part of the median
    title: str = "Signalbox"
    threads: int | None = None  # a peer's best count


class Results(list[Result]):
    def best(self, workload: str, mode: str) -> Result | None:
        """Signalbox's result in one of its modes, or the better peer's on a database."""
        found = [result for result in self if (result.workload, result.mode) == (workload, mode)]
        return max(found, key=lambda result: result.rate, default=None)

    def workloads(self) -> list[str]:
        return [name for name in WORKLOADS if any(result.workload == name for result in self)]

    def to_json(self) -> str:
        rows = [
            {"workload": it.workload, "engine": it.engine, "mode": it.mode, "rate": it.rate}
            for it in self
            if it.mode in ("async", "blocking", *DATABASES)
        ]
        return json.dumps(rows, indent=2) + "\n"
