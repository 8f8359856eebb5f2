// The top of the page. Each section takes one run, or two to compare.

/** @param {string} title @param {string} hint @param {Child[]} content */
function section(title, hint, ...content) {
  return html(
    "section",
    {},
    html("h2", {}, title),
    hint && html("p", { class: "hint" }, hint),
    content,
  );
}

/** The letter of a run, where there are two. @param {Run[]} runs @param {number} at */
function tag(runs, at) {
  return (
    runs.length > 1 && html("b", { class: "tag", style: `background: ${palette[at]}` }, "AB"[at])
  );
}

/** One piece for each run, side by side. @param {Run[]} runs @param {(run: Run, at: number) => Child} piece */
function columns(runs, piece) {
  return html(
    "div",
    { class: runs.length > 1 ? "pair" : "" },
    runs.map((run, at) => html("div", {}, piece(run, at))),
  );
}

/** A table cell with a line for each run. @param {Run[]} runs @param {(run: Run, at: number) => Child} piece */
function stacked(runs, piece) {
  return runs.map((run, at) => html("div", {}, piece(run, at)));
}

/** @param {Run} run */
function describeRun(run) {
  const replications = run.seeds.length > 1 ? `${run.seeds.length} replications` : "1 replication";
  return [
    `${asCount(run.cases.arrived ?? 0)} cases over ${asTime(run.span ?? 0)}`,
    `from ${asDate(run, 0, false)}`,
    replications,
    `seed ${run.seeds[0]}`,
    run.parameters,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Run[]} runs */
function heading(runs) {
  document.title = `${distinct(runs.map((run) => run.title)).join(" and ")}: simulation`;
  return html(
    "header",
    {},
    html(
      "p",
      { class: "kicker" },
      runs.length > 1 ? "Signalbox · two simulations compared" : "Signalbox · simulation",
    ),
    html("h1", {}, distinct(runs.map((run) => run.title)).join(" and ")),
    runs.map((run, at) =>
      html(
        "p",
        { class: "hint" },
        tag(runs, at),
        runs.length > 1 && html("strong", {}, `${run.label} `),
        describeRun(run),
      ),
    ),
    runs.length > 1 &&
      runs.some((run) => run.seeds.length === 1) &&
      html(
        "p",
        { class: "hint" },
        "With one replication, a small difference may be chance: use --replications.",
      ),
    runs.some((run) => run.seeds.length > 1) &&
      html(
        "p",
        { class: "hint" },
        "Figures are means over the replications, ± a 95% confidence interval. Charts show the first replication.",
      ),
  );
}

/** @param {Run[]} runs */
function warnings(runs) {
  return runs.map((run, at) => [
    run.interrupted &&
      html(
        "div",
        { class: "banner" },
        tag(runs, at),
        html("strong", {}, "Interrupted. "),
        "This is what was done until then.",
      ),
    !!run.cases.never_started &&
      html(
        "div",
        { class: "banner" },
        tag(runs, at),
        html("strong", {}, `${asCount(run.cases.never_started)} cases never started: `),
        "their start message was lost or reached nothing.",
      ),
    !!run.cases.stuck &&
      html(
        "div",
        { class: "banner" },
        tag(runs, at),
        html(
          "strong",
          {},
          `${asCount(run.cases.stuck)} of ${asCount(run.cases.arrived ?? 0)} cases cannot finish.`,
        ),
        html(
          "ul",
          {},
          Object.values(run.stuck)
            .sort((one, other) => other.instances - one.instances)
            .map((one) =>
              html(
                "li",
                {},
                `${asCount(one.instances)} at `,
                html("strong", {}, one.name || one.element),
                ` (${one.model}), which ${one.why}`,
              ),
            ),
        ),
      ),
  ]);
}

/** @param {(Figures | undefined)[]} holders @param {string} name @param {boolean} lessIsBetter */
function change(holders, name, lessIsBetter) {
  const [before, after] = holders.map((holder) => holder?.[name] ?? null);
  if (holders.length < 2 || before === null || after === null) return null;
  if (before === after || before === 0)
    return html("p", { class: "change faint" }, before === after ? "no change" : "up from nothing");
  const noise = Math.hypot(...holders.map((holder) => holder?.[`${name}_margin`] ?? 0));
  const chance = Math.abs(after - before) <= noise;
  const kind = chance ? "faint" : after < before === lessIsBetter ? "good" : "bad";
  const text = `${after > before ? "▲" : "▼"} ${asShare(Math.abs(after / before - 1))}${chance ? ", within chance" : ""}`;
  return html("p", { class: `change ${kind}` }, text);
}

/** @param {Run[]} runs */
function tiles(runs) {
  /** @type {[string, (run: Run) => Figures, string, Format][]} */
  const all = [
    ["Cases completed", (run) => run.cases, "completed", asCount],
    ["Mean cycle time", (run) => run.cycle_time, "mean", asTime],
    ["90% end within", (run) => run.cycle_time, "p90", asTime],
    ["Queueing per case", (run) => run, "waiting", asTime],
    ["Work per case", (run) => run, "working", asTime],
    ["Cost per case", (run) => run, "cost", asMoney],
  ];
  return html(
    "div",
    { class: "tiles" },
    all.map(([label, holder, name, format]) =>
      html(
        "div",
        { class: "tile" },
        html("h3", {}, label),
        runs.map((run, at) =>
          html("p", { class: "big" }, tag(runs, at), figure(holder(run), name, format)),
        ),
        change(runs.map(holder), name, name !== "completed"),
      ),
    ),
  );
}

/** The main model first. @param {Run[]} runs */
function modelTitles(runs) {
  const used = runs.flatMap((run) =>
    Object.entries(run.models).map(([title, model]) => ({
      title,
      model,
      main: model.key === run.charts.main,
    })),
  );
  used.sort(
    (one, other) =>
      Number(other.main) - Number(one.main) ||
      one.model.key.localeCompare(other.model.key) ||
      one.model.version - other.model.version,
  );
  const ran = used.filter(
    ({ model, main }) =>
      main || Object.values(model.elements).some((one) => one.completed) || model.started,
  );
  return distinct(ran.map((one) => one.title));
}

/** @param {Run} run @param {string} title */
function modelCaption(run, title) {
  const {
    name,
    key,
    version,
    version_tag: versionTag,
    started,
    cycle_time: times,
  } = run.models[title];
  const facts = [
    `version ${version}`,
    versionTag && `tag ${versionTag}`,
    `${asCount(started)} started`,
    times.mean !== null && `mean ${asTime(times.mean)}`,
  ];
  return [name || key, html("span", { class: "faint" }, ` · ${facts.filter(Boolean).join(" · ")}`)];
}

/** @param {Run[]} runs */
function heatMaps(runs) {
  const models = runs.flatMap((run) => Object.values(run.models));
  /** @param {Metric} metric */
  const hottest = (metric) =>
    greatest(
      models.flatMap((model) => Object.values(model.elements).map((one) => metric.of(one, model))),
    );
  const offered = metrics.filter((metric) => metric.name === "Count" || hottest(metric) > 0);
  const maps = html("div");
  /** @param {Metric} metric */
  const show = (metric) => {
    const most = hottest(metric);
    buttons.forEach((button, at) =>
      button.setAttribute("aria-pressed", String(offered[at] === metric)),
    );
    const scale = html(
      "span",
      { class: "scale" },
      metric.format(0),
      html("i"),
      metric.format(most),
    );
    const drawn = modelTitles(runs).map((title) =>
      runs.map(
        (run, at) =>
          entry(run.charts.diagrams, title) &&
          entry(run.models, title) && [
            html("h3", {}, tag(runs, at), modelCaption(run, title)),
            heatMap(run, title, metric, most),
          ],
      ),
    );
    maps.replaceChildren(
      html(
        "div",
        {},
        html(
          "p",
          { class: "hint spread" },
          `${metric.hint} Thicker flows are taken more often.`,
          scale,
        ),
        drawn,
      ),
    );
  };
  const buttons = offered.map((metric) => {
    const button = html("button", {}, metric.name);
    button.addEventListener("click", () => show(metric));
    return button;
  });
  show(offered[0]);
  return html(
    "section",
    {},
    html(
      "div",
      { class: "spread" },
      html("h2", {}, "Where the time goes"),
      html("div", { class: "choice" }, buttons),
    ),
    maps,
  );
}
