const palette = [1, 2, 3, 4, 5, 6].map((number) => `var(--series-${number})`);

/**
 * A plot from 0 to `right` seconds and from 0 to `top`, with its axes.
 * @param {{width: number, right: number, top: number, format: Format, label: string}} range
 */
function plot({ width, right, top, format, label }) {
  const [height, left, above, below] = [220, 52, 24, 26];
  const levels = ticksUpTo(top, 4);
  const x = (/** @type {number} */ value) => left + ((width - left - 16) * value) / (right || 1);
  const y = (/** @type {number} */ value) =>
    height - below - ((height - above - below) * value) / levels[levels.length - 1];
  const [size, unit] = unitFor(right);
  const times = ticksUpTo(right / size, width / 110).filter((tick) => tick * size <= right * 1.001);
  const canvas = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    levels.map((level) => [
      svg("line", {
        x1: left,
        x2: x(right || 1),
        y1: y(level),
        y2: y(level),
        class: level ? "grid" : "axis",
      }),
      svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, format(level)),
    ]),
    times.map((tick) =>
      svg(
        "text",
        { x: x(tick * size), y: height - 7, "text-anchor": "middle" },
        `${digits(tick, 2)} ${unit}`,
      ),
    ),
  );
  /** @param {number} at @param {string} text @param {string} colour */
  const mark = (at, text, colour, lower = 0) =>
    canvas.append(
      svg("line", {
        x1: x(at),
        x2: x(at),
        y1: 4 + lower,
        y2: y(0),
        class: "mark",
        style: `stroke: ${colour}`,
      }),
      svg(
        "text",
        {
          x: x(at) + (at > 0.8 * right ? -5 : 5),
          y: 13 + lower,
          "text-anchor": at > 0.8 * right ? "end" : "start",
          class: "halo",
        },
        text,
      ),
    );
  const timeAt = (/** @type {number} */ across) =>
    Math.max(0, ((across * width - left) / (width - left - 16)) * right);
  return { canvas, x, y, mark, timeAt };
}

/** The run's cycle times as shares of all, in bins of that width. @param {Run} run @param {number} step @param {number} bins */
function binned(run, step, bins) {
  const { from, to, count } = run.charts.cycle_times;
  const total = count.reduce((sum, one) => sum + one, 0);
  const shares = Array.from({ length: bins }, () => 0);
  count.forEach((cases, at) => {
    for (let bin = Math.floor(from[at] / step); bin < bins && bin * step < to[at]; bin += 1) {
      const overlap = Math.min(to[at], (bin + 1) * step) - Math.max(from[at], bin * step);
      shares[bin] += (cases / total) * (overlap / (to[at] - from[at]));
    }
  });
  return shares;
}

/** @param {Run[]} runs @param {number} width */
function cycleTimeChart(runs, width) {
  const reach = greatest(runs.map((run) => run.cycle_time.p99)) * 1.08 || 1;
  const [size] = unitFor(reach);
  const edges = ticksUpTo(reach / size, Math.min(90, width / 12)).map((edge) => edge * size);
  const [step, bins] = [edges[1], edges.length - 1];
  const shares = runs.map((run) => binned(run, step, bins));
  const { canvas, x, y, mark, timeAt } = plot({
    width,
    right: step * bins,
    top: greatest(shares.flat()),
    format: asShare,
    label: "The spread of cycle times",
  });
  const bar = (x(step) - x(0) - 1.5) / runs.length;
  shares.forEach((values, run) => {
    const bars = values.map((share, bin) =>
      svg("rect", {
        x: x(bin * step) + 0.75 + run * bar,
        y: y(share),
        width: bar,
        height: y(0) - y(share),
        fill: palette[run],
      }),
    );
    canvas.append(...bars);
  });
  runs.forEach((run, at) => {
    const { median, p90 } = run.cycle_time;
    if (median === null || p90 === null) return;
    const letter = runs.length > 1 ? `${"AB"[at]}: ` : "";
    const colour = runs.length > 1 ? palette[at] : "var(--ink)";
    mark(median, `${letter}median ${asTime(median)}`, colour, 14 * at);
    if (x(p90) - x(median) > 130) mark(p90, `${letter}90% within ${asTime(p90)}`, colour, 14 * at);
  });
  return explain(canvas, (across) => {
    const bin = Math.min(bins - 1, Math.floor(timeAt(across) / step));
    const upTo = (/** @type {number[]} */ values) =>
      values.slice(0, bin + 1).reduce((sum, one) => sum + one, 0);
    return [
      `${asTime(bin * step)} to ${asTime((bin + 1) * step)}`,
      shares.map((values, at) => [
        [swatch(palette[at]), `${asShare(values[bin])} of cases`],
        `${asShare(upTo(values))} by then`,
      ]),
    ];
  });
}

/**
 * @param {Line[]} lines @param {Run[]} runs The first gives the dates.
 * @param {{width: number, right: number, top: number, format: Format, label: string}} range
 */
function timeChart(lines, runs, range) {
  const { canvas, x, y, mark, timeAt } = plot(range);
  for (const { values, step, colour } of lines) {
    // A stretch with no value, such as a night, is bridged.
    const points = values.flatMap((value, bin) =>
      value === null ? [] : [[x(Math.min((bin + 0.5) * step, range.right)), y(value)]],
    );
    canvas.append(
      svg("polyline", { points: points.join(" "), class: "line", style: `stroke: ${colour}` }),
    );
  }
  for (const run of runs) {
    run.timeline.forEach(
      ({ at }, index) => at > 0 && at <= range.right && mark(at, String(index + 1), "var(--faint)"),
    );
  }
  const cursor = canvas.appendChild(svg("line", { y1: 20, y2: y(0), class: "cursor" }));
  return explain(canvas, (across) => {
    const time = Math.min(timeAt(across), range.right);
    fill(cursor, { x1: x(time), x2: x(time) }, []);
    return [
      asDate(runs[0], time, runs[0].charts.step < 86400),
      lines.map(({ name, values, step, colour }) => {
        const value = values[Math.floor(time / step)] ?? null;
        return [[swatch(colour), name], value === null ? "–" : range.format(value)];
      }),
    ];
  });
}

/** @param {number} share @param {string} colour */
function meter(share, colour) {
  return html(
    "span",
    { class: "meter" },
    html("i", { style: `width: ${Math.min(share, 1) * 100}%; background: ${colour}` }),
  );
}

const fates = [
  { id: "delivered", name: "Delivered", colour: "var(--good)" },
  { id: "started", name: "Started an instance", colour: "var(--series-6)" },
  { id: "buffered", name: "Buffered until its wait opened", colour: "var(--series-1)" },
  { id: "expired", name: "Expired", colour: "var(--series-2)" },
  { id: "duplicate", name: "Duplicate", colour: "var(--series-4)" },
  { id: "unmatched", name: "Unmatched", colour: "var(--bad)" },
  { id: "lost", name: "Lost on the way", colour: "var(--faint)" },
];

/** @param {Stream} stream */
function fateBar(stream) {
  const total = (stream.sent ?? 0) + (stream.lost ?? 0);
  const met = fates.filter(({ id }) => stream[id]);
  return [
    html(
      "div",
      { class: "fates" },
      met.map(({ id, colour }) =>
        html("i", { style: `flex: ${(1000 * (stream[id] ?? 0)) / total}; background: ${colour}` }),
      ),
    ),
    html(
      "table",
      { class: "tally" },
      met.flatMap(({ id, name, colour }) => [
        html(
          "tr",
          {},
          html("td", {}, swatch(colour), name),
          html("td", {}, figure(stream, id, asCount)),
          html("td", { class: "faint" }, asShare((stream[id] ?? 0) / total)),
        ),
        ...Object.entries(id === "unmatched" ? stream.unmatched_because : {}).map(([why, count]) =>
          html(
            "tr",
            { class: "reason" },
            html("td", {}, why),
            html("td", {}, asCount(count)),
            html("td"),
          ),
        ),
      ]),
    ),
  ];
}
