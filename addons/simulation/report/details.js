// The sections below the diagrams.

/** @param {Run[]} runs @param {number} width */
function cycleTimes(runs, width) {
  if (runs.every((run) => run.cycle_time.mean === null)) return null;
  const names = ["min", "median", "mean", "p90", "p99", "max"];
  return section(
    "Cycle times",
    "From the start of a case to its end, nights and weekends included.",
    cycleTimeChart(runs, width),
    table(
      ["", "Shortest", "Median", "Mean", "90% within", "99% within", "Longest"],
      runs.map((run, at) => [
        [tag(runs, at), runs.length > 1 ? run.label : "All cases"],
        ...names.map((name) => figure(run.cycle_time, name, asTime)),
      ]),
    ),
  );
}

/**
 * The series with the greatest sums, on one scale for all runs.
 * @param {Run[]} runs @param {number} width @param {string} label @param {Format} format
 * @param {(run: Run) => Record<string, Figure[]>} seriesOf @param {(run: Run, id: string) => string | undefined} nameOf
 */
function seriesCharts(runs, width, label, format, seriesOf, nameOf) {
  const all = runs.flatMap((run) =>
    Object.entries(seriesOf(run)).map(([id, values]) => ({
      id,
      name: nameOf(run, id) || id,
      weight:
        values.reduce((/** @type {number} */ sum, value) => sum + (value ?? 0), 0) / values.length,
    })),
  );
  const ranked = all
    .filter((one) => one.weight > 0)
    .sort((one, other) => other.weight - one.weight);
  const ids = distinct(ranked.map((one) => one.id));
  const keys = ids.slice(0, palette.length).map((id, at) => ({
    id,
    name: all.find((one) => one.id === id)?.name ?? id,
    colour: palette[at],
  }));
  if (keys.length === 0) return null;
  const lines = runs.map((run) =>
    keys
      .map((key) => ({ ...key, step: run.charts.step, values: entry(seriesOf(run), key.id) ?? [] }))
      .reverse(),
  );
  const top = format === asShare ? 1 : greatest(lines.flat().flatMap((line) => line.values));
  const right = greatest(runs.map((run) => run.charts.step * run.charts.cases.length));
  const each = runs.length > 1 && width > 760 ? (width - 28) / 2 : width;
  return [
    html(
      "h3",
      {},
      label,
      ids.length > keys.length &&
        html("span", { class: "faint" }, ` · the ${keys.length} highest of ${ids.length}`),
    ),
    (keys.length > 1 || keys[0].id !== "") && legend(keys),
    columns(runs, (run, at) => [
      tag(runs, at),
      timeChart(lines[at], [run], { width: each, right, top, format, label }),
    ]),
  ];
}

/** @param {Run[]} runs @param {number} width */
function overTime(runs, width) {
  const versions = runs.some((run) => Object.keys(run.charts.running).length > 1);
  const taskName = (/** @type {Run} */ run, /** @type {string} */ id) =>
    Object.values(run.models)
      .map((model) => entry(model.elements, id)?.name)
      .find(Boolean);
  const charts = [
    seriesCharts(
      runs,
      width,
      "Cases under way",
      asCount,
      (run) => ({ "": run.charts.cases }),
      () => "Cases",
    ),
    versions &&
      seriesCharts(
        runs,
        width,
        "Instances of each version",
        asCount,
        (run) => run.charts.running,
        (_, id) => id,
      ),
    seriesCharts(runs, width, "Tasks in each queue", asCount, (run) => run.charts.queues, taskName),
    seriesCharts(
      runs,
      width,
      "Utilisation during working hours",
      asShare,
      (run) => run.charts.utilisation,
      (run, id) => entry(run.resources, id)?.name,
    ),
  ];
  const marks = runs.map(
    (run, at) =>
      run.timeline.length > 0 &&
      html(
        "ol",
        { class: "marks" },
        run.timeline.map((one) =>
          html(
            "li",
            {},
            tag(runs, at),
            html("strong", {}, one.at ? `After ${asTime(one.at)}: ` : "At the start: "),
            one.what,
          ),
        ),
      ),
  );
  const steps = distinct(runs.map((run) => asTime(run.charts.step))).join(" and ");
  return (
    charts.some(Boolean) &&
    section("Over time", `Each point is the mean over ${steps}.`, marks, charts)
  );
}

/** @param {Stream} stream */
function streamRemarks(stream) {
  const remarks = [
    stream.repeated && `${asCount(stream.repeated)} came a second time`,
    stream.out_of_order && `${asCount(stream.out_of_order)} came out of order`,
    stream.strays &&
      `${asCount(stream.strays)} of ${asCount(stream.receivers ?? 0)} deliveries were to another case than its own`,
  ].filter(Boolean);
  return (
    remarks.length > 0 &&
    html("p", { class: stream.strays ? "hint bad" : "hint" }, `${remarks.join("; ")}.`)
  );
}

/** @param {Run[]} runs */
function messages(runs) {
  const ids = distinct(runs.flatMap((run) => Object.keys(run.streams)));
  /** @param {string} id @param {Run} run @param {number} at @returns {Child} */
  const card = (id, run, at) => {
    const stream = entry(run.streams, id);
    if (!stream) return html("h3", { class: "faint" }, tag(runs, at), `No ${id}`);
    const kind = stream.thrown
      ? `${stream.kind} that a model throws`
      : `${stream.kind}${stream.name === id ? "" : ` ${stream.name}`}`;
    return [
      html(
        "h3",
        {},
        tag(runs, at),
        stream.thrown ? stream.name : id,
        html("span", { class: "faint" }, ` · ${kind} · ${asCount(stream.sent ?? 0)} sent`),
      ),
      fateBar(stream),
      streamRemarks(stream),
    ];
  };
  return (
    ids.length > 0 &&
    section(
      "What became of each message",
      "messages.csv has a line for every one.",
      html(
        "div",
        { class: ids.length * runs.length > 1 ? "pair" : "" },
        ids.map((id) => runs.map((run, at) => html("div", {}, card(id, run, at)))),
      ),
    )
  );
}

/** @param {Run[]} runs */
function elementTable(runs) {
  const titles = modelTitles(runs);
  const rows = titles
    .flatMap((title) => {
      const of = (/** @type {Run} */ run) => entry(run.models, title)?.elements;
      return distinct(runs.flatMap((run) => Object.keys(of(run) ?? {}))).map((id) => {
        const each = runs.map((run) => entry(of(run), id));
        return {
          title,
          id,
          each,
          total: greatest(each.map((one) => (one?.duration ?? 0) * (one?.completed ?? 0))),
        };
      });
    })
    .filter(({ each }) => each.some((one) => one && (one.duration ?? one.working) !== null))
    .sort((one, other) => other.total - one.total);
  const shown = elementColumns.filter(([, name]) =>
    rows.some(({ each }) => each.some((one) => one?.[name])),
  );
  return (
    rows.length > 0 &&
    section(
      "Tasks and events",
      "Those that take the most time in all come first.",
      table(
        ["", "", ...shown.map(([label]) => label)],
        rows.map(({ title, id, each }) => [
          [
            each.find(Boolean)?.name || id,
            titles.length > 1 && html("span", { class: "faint" }, ` · ${title}`),
          ],
          stacked(runs, (_, at) => tag(runs, at)),
          ...shown.map(([, name, format]) =>
            stacked(runs, (_, at) => figure(each[at], name, format)),
          ),
        ]),
      ),
    )
  );
}

/** @param {Run[]} runs */
function resourceTable(runs) {
  const rows = distinct(runs.flatMap((run) => Object.keys(run.resources)))
    .map((id) => runs.map((run) => entry(run.resources, id)))
    .sort(
      (one, other) =>
        greatest(other.map((it) => it?.utilisation ?? 0)) -
        greatest(one.map((it) => it?.utilisation ?? 0)),
    );
  return (
    rows.length > 0 &&
    section(
      "Resources",
      "Utilisation is the time worked over the time that the calendar offers.",
      table(
        ["", "", "Amount", "", "Utilisation", "Tasks", "Hours worked", "Cost"],
        rows.map((each) => [
          [
            each.find(Boolean)?.name,
            html("span", { class: "faint" }, ` · ${each.find(Boolean)?.pool}`),
          ],
          stacked(runs, (_, at) => tag(runs, at)),
          stacked(runs, (_, at) => figure(each[at], "amount", asCount)),
          stacked(runs, (_, at) => meter(each[at]?.utilisation ?? 0, palette[at])),
          stacked(runs, (_, at) => figure(each[at], "utilisation", asShare)),
          stacked(runs, (_, at) => figure(each[at], "tasks", asCount)),
          stacked(runs, (_, at) =>
            figure(each[at], "worked", (seconds) => asCount(seconds / 3600)),
          ),
          stacked(runs, (_, at) => figure(each[at], "cost", asMoney)),
        ]),
      ),
    )
  );
}

/** @param {Run[]} runs */
function notes(runs) {
  const all = distinct(runs.flatMap((run) => run.notes));
  return (
    all.length > 0 &&
    section(
      "Notes",
      "",
      html(
        "ul",
        {},
        all.map((note) => html("li", {}, note)),
      ),
    )
  );
}
