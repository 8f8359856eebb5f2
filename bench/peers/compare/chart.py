"""The chart of the README: Signalbox beside the better peer on each database, on a linear scale."""

from html import escape

from results import DATABASES, Results

WIDTH, MARGIN, BARS_LEFT = 820, 24, 110
OUR_LONGEST_BAR, THEIR_LONGEST_BAR = 610, 320  # what their labels leave
TOP, BAR_HEIGHT, BAR_PITCH, GROUP_GAP = 104, 13, 16, 14
INK, FAINT = "#1f2328", "#59636e"
SERIES = {
    "async": ("#0b6bcb", "Signalbox, asynchronous, synced"),
    "postgres": ("#d9730d", "Better peer on PostgreSQL, synced"),
    "h2": ("#9aa4af", "Better peer on H2, in memory only"),
}


def text(x: float, y: float, words: str, size: int = 12, fill: str = INK, weight: int = 400) -> str:
    style = f'font-size="{size}" font-weight="{weight}" fill="{fill}"'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def bar(x: float, y: float, length: float, fill: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{length:.1f}" height="{BAR_HEIGHT}" fill="{fill}"/>'


def heading(caption: str) -> list[str]:
    shapes = [text(MARGIN, 34, "Operations a second", 18, weight=600)]
    shapes.append(text(MARGIN, 54, caption, fill=FAINT))
    for x, (colour, label) in zip((MARGIN, 280, 544), SERIES.values(), strict=True):
        shapes += [bar(x, 70, BAR_HEIGHT, colour), text(x + 19, 81, label)]
    return shapes


def group(results: Results, workload: str, top: int, scale: float) -> list[str]:
    shapes = [text(MARGIN, top + 11, workload, 14, weight=600)]
    ours = results.best(workload, "async")
    for row, (mode, (colour, _)) in enumerate(SERIES.items()):
        result = results.best(workload, mode)
        if not result:
            continue
        y, length = top + row * BAR_PITCH, max(result.rate * scale, 1)
        label = f"{result.rate:,.0f}"
        if mode in DATABASES:
            label += f" \N{MIDDLE DOT} {result.title}, {DATABASES[mode]}"
            if ours:
                ratio = ours.rate / result.rate
                label += f" \N{MIDDLE DOT} Signalbox is {ratio:,.{int(ratio < 10)}f}x"
        look = (FAINT, 400) if mode in DATABASES else (INK, 600)
        shapes.append(bar(BARS_LEFT, y, length, colour))
        shapes.append(text(BARS_LEFT + length + 6, y + 11, label, 12, *look))
    return shapes


def draw(results: Results, caption: str) -> str:
    """An SVG with a background of its own, so that it reads on light and dark pages."""
    workloads = results.workloads()
    room = dict.fromkeys(DATABASES, THEIR_LONGEST_BAR) | {"async": OUR_LONGEST_BAR}
    scale = min((room[it.mode] / it.rate for it in results if it.mode in room), default=1)
    pitch = len(SERIES) * BAR_PITCH + GROUP_GAP
    height = TOP + len(workloads) * pitch + 4
    shapes = heading(caption)
    for index, workload in enumerate(workloads):
        shapes += group(results, workload, TOP + index * pitch, scale)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"'
            f' width="{WIDTH}" role="img" font-family="Helvetica, Arial, sans-serif">',
            "<title>Operations a second of Signalbox and its peers, by workload</title>",
            f'<rect width="{WIDTH}" height="{height}" rx="8" fill="#ffffff"/>',
            *shapes,
            "</svg>\n",
        ]
    )
