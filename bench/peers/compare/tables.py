"""The results as text: every rate, then the ratios beside their targets."""

from typing import NamedTuple

from results import DATABASES, PEERS, Result, Results


class Target(NamedTuple):
    workload: str
    mode: str
    baseline: str
    ratio: float


TARGETS = [
    Target("order", "async", "postgres", 200),
    *(Target(name, "async", "postgres", 100) for name in ("variable", "signal", "task", "case")),
    Target("event", "async", "postgres", 50),
    Target("straight", "async", "h2", 3),
    Target("call", "async", "h2", 3),
    Target("order", "blocking", "postgres", 30),
    Target("order", "alone", "floor", 0.8),
    Target("order", "history", "async", 0.7),
]

MODES = {
    "async": "asynchronous",
    "blocking": "64 blocking threads",
    "history": "default history",
    "alone": "1 blocking thread",
    "floor": "floor, 1 in flight",
    **DATABASES,
}


def aligned(rows: list[list[str]], alignments: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(alignments, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in rows)


def name_of(result: Result) -> str:
    return f"{result.title}, {MODES[result.mode]}"


def rates_table(results: Results) -> str:
    rows = [["workload", "engine", "operations/s", "spread", "threads", "Signalbox is"]]
    for workload in results.workloads():
        ours = results.best(workload, "async")
        for result in (it for it in results if it.workload == workload):
            rate, spread = f"{result.rate:,.0f}", f"{result.spread:.0%}"
            ratio = f"{ours.rate / result.rate:,.1f}x" if ours and result.engine in PEERS else ""
            rows.append([workload, name_of(result), rate, spread, str(result.threads or ""), ratio])
    return aligned(rows, "<<>>>>")


def targets_table(results: Results) -> str:
    rows = [["workload", "Signalbox", "against", "ratio", "target", ""]]
    for target in TARGETS:
        ours = results.best(target.workload, target.mode)
        theirs = results.best(target.workload, target.baseline)
        if ours and theirs:
            ratio = ours.rate / theirs.rate
            verdict = "met" if ratio >= target.ratio else "MISSED"
            figures = [f"{ratio:,.2f}x", f"{target.ratio:g}x", verdict]
            rows.append([target.workload, MODES[target.mode], name_of(theirs), *figures])
    return aligned(rows, "<<<>><") if len(rows) > 1 else "No target has both of its sides measured."
