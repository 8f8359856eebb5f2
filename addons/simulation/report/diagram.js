// A model as a heat map.

/** @type {Metric[]} */
const metrics = [
  {
    name: "Time per case",
    hint: "The time spent at an element, as a mean over all instances.",
    of: (one, model) =>
      one.duration === null || !model.started
        ? null
        : (one.duration * (one.completed ?? 0)) / model.started,
    format: asTime,
  },
  {
    name: "Time per visit",
    hint: "Mean time from reaching an element to leaving it.",
    of: (one) => one.duration,
    format: asTime,
  },
  {
    name: "Queueing",
    hint: "Mean time until work on a task starts.",
    of: (one) => one.waiting,
    format: asTime,
  },
  { name: "Work", hint: "Mean working time of a task.", of: (one) => one.working, format: asTime },
  {
    name: "Cost",
    hint: "The cost of all work on a task.",
    of: (one) => one.cost || null,
    format: asMoney,
  },
  {
    name: "Count",
    hint: "How often an element was completed.",
    of: (one) => one.completed,
    format: asCount,
  },
];

/** Each is drawn around the origin. @type {Record<string, string>} */
const icons = {
  message: "M-8 -5.5h16v11h-16zM-8 -5.5l8 6.5l8 -6.5",
  timer: "M0 -9a9 9 0 1 0 .01 0zM0 -5.5v5.5h4.5",
  signal: "M0 -9l8 14h-16z",
  error: "M-7 7l4 -14l5 8l5 -8l-4 14l-5 -8z",
  escalation: "M0 -8l6 15l-6 -6l-6 6z",
  conditional: "M-6 -8h12v16h-12zM-3 -4h6M-3 0h6M-3 4h6",
  compensate: "M-1 -5v10l-7 -5zM6 -5v10l-7 -5z",
  link: "M-7 -3h7v-4l7 7l-7 7v-4h-7z",
  terminate: "M0 -8a8 8 0 1 0 .01 0zM0 -4a4 4 0 1 0 .01 0z",
  cancel: "M-6 -6l12 12M6 -6l-12 12",
  userEventListener: "M0 -8a4 4 0 1 0 .01 0zM-7 8a7 7 0 0 1 14 0z",
  exclusiveGateway: "M-8 -8l16 16M8 -8l-16 16",
  parallelGateway: "M-11 0h22M0 -11v22",
  inclusiveGateway: "M0 -10a10 10 0 1 0 .01 0z",
  eventBasedGateway: "M0 -13a13 13 0 1 0 .01 0zM0 -7l7 5l-3 8h-8l-3 -8z",
};

/** @param {number} share */
function heatColour(share) {
  return share < 0.5
    ? `color-mix(in oklab, var(--warm) ${share * 200}%, var(--cool))`
    : `color-mix(in oklab, var(--hot) ${share * 200 - 100}%, var(--warm))`;
}

/** @param {string} text @param {number} width @param {number} most */
function wrap(text, width, most) {
  const letters = Math.max(6, Math.floor(width / 6.3));
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && (joined.length <= letters || lines.length >= most))
      lines.splice(-1, 1, joined);
    else lines.push(word);
  }
  return lines.map((line) => (line.length > letters + 2 ? `${line.slice(0, letters)}…` : line));
}

/** Lines centred on x, from y down. @param {string[]} lines @param {number} x @param {number} y */
function caption(lines, x, y, kind = "name") {
  return lines.map((line, at) => svg("text", { x, y: y + 10 + 14 * at, class: kind }, line));
}

/** @param {Shape} node @param {Box} box @param {string} value @returns {Child} */
function drawSymbol(node, box, value) {
  const [cx, cy] = middleOf(box);
  const [rx, ry] = [box[2] / 2, box[3] / 2];
  const diamond = /Gateway$|Criterion$/.test(node.type);
  const kind = `body ${node.type}${node.interrupts ? "" : " dashed"}`;
  const icon = entry(icons, node.trigger || node.type);
  const lines = wrap(node.name, Math.max(node.label?.[2] ?? 0, 96), 3);
  const above = node.type.endsWith("Gateway")
    ? box[1] - 4 - 14 * lines.length
    : box[1] + box[3] + 4;
  const [x, y] = node.label?.[2]
    ? [middleOf(node.label)[0], node.label[1]]
    : [
        node.host ? cx + 20 + 3.2 * greatest(lines.map((line) => line.length)) : cx,
        node.host ? above - 10 : above,
      ];
  /** @type {Point} */
  const valuePlace = y < cy ? [cx, box[1] + box[3] + 4] : [x, y + 14 * lines.length];
  return [
    diamond
      ? svg("path", { d: `M${cx} ${cy - ry}l${rx} ${ry}l${-rx} ${ry}l${-rx} ${-ry}z`, class: kind })
      : svg("circle", { cx, cy, r: rx, class: kind }),
    !diamond &&
      !/^(start|end)Event$/.test(node.type) &&
      svg("circle", { cx, cy, r: Math.max(rx - 3, 0), class: "ring" }),
    icon &&
      svg("path", { d: icon, class: `icon ${node.type}`, transform: `translate(${cx} ${cy})` }),
    caption(lines, x, y, "name halo"),
    !diamond && value && caption([value], ...valuePlace, "value halo"),
  ];
}

/** @param {Shape} node @param {Box} box @param {string} value @param {boolean} frame @returns {Child} */
function drawBox(node, box, value, frame) {
  const [x, y, width, height] = box;
  const rx = node.type === "milestone" ? height / 2 : 9;
  const body = svg("rect", {
    x,
    y,
    width,
    height,
    rx,
    class: frame ? "frame" : `body ${node.type}`,
  });
  const name = node.name || node.element;
  if (frame)
    return [body, svg("text", { x: x + 12, y: y + 19, class: "title" }, wrap(name, width - 20, 1))];
  const lines = wrap(name, width - 8, Math.max(1, Math.floor(height / 14) - (value ? 2 : 1)));
  const top = y + (height - 14 * lines.length - (value ? 16 : 0)) / 2;
  return [
    body,
    caption(lines, x + width / 2, top),
    value && caption([value], x + width / 2, top + 14 * lines.length + 3, "value"),
    node.repeats && svg("path", { d: `M${x + width - 17} ${y + 6}v8m4 0v-8m4 0v8`, class: "icon" }),
  ];
}

/** @type {[string, string, Format][]} */
const elementColumns = [
  ["Completed", "completed", asCount],
  ["Interrupted", "interrupted", asCount],
  ["Failed tries", "failures", asCount],
  ["Mean time", "duration", asTime],
  ["Queueing", "waiting", asTime],
  ["Longest queueing", "longest_wait", asTime],
  ["Work", "working", asTime],
  ["Cost", "cost", asMoney],
];

/** @param {ElementFigures} figures @returns {Child[][]} */
function elementFacts(figures) {
  return elementColumns
    .filter(([, name]) => name === "completed" || figures[name])
    .map(([label, name, format]) => [label, figure(figures, name, format)]);
}

/** @param {Edge} edge @param {Point[]} points @param {Model} model @param {{most: number, leaving: number}} traffic */
function drawEdge(edge, points, model, traffic) {
  const count = entry(model.flows, edge.id);
  const [[x0, y0], [x1, y1]] = points.slice(-2);
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const width = 1.2 + (2.6 * (count ?? 0)) / (traffic.most || 1);
  const trimmed = [...points.slice(0, -1), [x1 - 7 * Math.cos(angle), y1 - 7 * Math.sin(angle)]];
  const kind = count === undefined ? "edge cue" : count === 0 ? "edge unused" : "edge";
  const group = svg(
    "g",
    { class: kind },
    svg("polyline", { points: trimmed.join(" "), "stroke-width": width }),
    svg("path", {
      d: "M0 0l-10 -5v10z",
      transform: `translate(${x1} ${y1}) rotate(${(angle * 180) / Math.PI})`,
    }),
  );
  if (count === undefined) return { group, share: null };
  explain(group, () => [edge.name || edge.id, [["Taken", asCount(count)]]]);
  if (traffic.leaving === 0) return { group, share: null };
  // Flows may share their first stretch, so the share stands by the last.
  const [from, to] = points.slice(points.length > 3 ? 1 : -2);
  const upright = Math.abs(to[0] - from[0]) < Math.abs(to[1] - from[1]);
  const place = {
    x: (from[0] + to[0]) / 2 + (upright ? 18 : -4),
    y: (from[1] + to[1]) / 2 + (upright ? 4 : 15),
  };
  const text = asShare(
    Math.round((100 * count) / traffic.leaving) / 100 || count / traffic.leaving,
  );
  return { group, share: svg("text", { ...place, class: "share halo" }, text) };
}

/** @param {Diagram} diagram @param {Model} model @returns {Child} */
function drawEdges(diagram, model) {
  const most = greatest(Object.values(model.flows));
  /** @type {Map<string, number>} */
  const exits = new Map();
  for (const edge of diagram.edges) exits.set(edge.from, (exits.get(edge.from) ?? 0) + 1);
  const drawn = diagram.edges.flatMap((edge) => {
    const source = entry(model.elements, edge.from);
    const chooses = (exits.get(edge.from) ?? 0) > 1 && source?.type !== "parallelGateway";
    const leaving = chooses ? (source?.completed ?? 0) : 0;
    return edge.at && edge.at.length > 1 ? [drawEdge(edge, edge.at, model, { most, leaving })] : [];
  });
  const names = diagram.edges.map(
    ({ name, label }) =>
      label &&
      caption(wrap(name, Math.max(label[2], 60), 2), middleOf(label)[0], label[1], "flow halo"),
  );
  return [drawn.map((one) => one.group), names, drawn.map((one) => one.share)];
}

/** @param {Diagram["lanes"][0]} lane @returns {Child} */
function drawLane({ name, at }) {
  if (!at) return null;
  const [x, y, width, height] = at;
  const transform = `translate(${x + 19} ${y + height / 2}) rotate(-90)`;
  return [
    svg("rect", { x, y, width, height, class: "lane" }),
    svg("text", { transform, class: "flow" }, wrap(name, height, 1)),
  ];
}

/** @param {Diagram} diagram @returns {Box} */
function extentOf(diagram) {
  const boxes = [
    ...[...diagram.nodes, ...diagram.lanes].flatMap((one) => (one.at ? [one.at] : [])),
    ...diagram.edges.flatMap((edge) => edge.at ?? []).map(([x, y]) => [x, y, 0, 0]),
  ];
  const least = (/** @type {number[]} */ values) =>
    values.reduce((one, other) => Math.min(one, other), 1e9);
  const [left, top] = [
    least(boxes.map((box) => box[0])) - 36,
    least(boxes.map((box) => box[1])) - 28,
  ];
  const right = -least(boxes.map((box) => -box[0] - box[2])) + 36;
  const bottom = -least(boxes.map((box) => -box[1] - box[3])) + 46;
  return boxes.length > 0 ? [left, top, right - left, bottom - top] : [0, 0, 100, 20];
}

/** @param {Run} run @param {string} title @param {Metric} metric @param {number} most The hottest value. */
function heatMap(run, title, metric, most) {
  const [diagram, model] = [run.charts.diagrams[title], run.models[title]];
  if (!diagram.nodes.some((node) => node.at)) layOut(diagram);
  const frames = new Set(diagram.nodes.filter((node) => node.at).map((node) => node.parent));
  const stuck = Object.values(run.stuck).filter((one) => one.model === title);
  /** @param {Shape} node */
  const draw = (node) => {
    if (!node.at) return null;
    const figures = entry(model.elements, node.element);
    const value = figures && !frames.has(node.id) ? metric.of(figures, model) : null;
    const text = value === null ? "" : metric.format(value);
    const held = stuck
      .filter((one) => one.element === node.element)
      .reduce((sum, one) => sum + one.instances, 0);
    const symbol = /Event$|Gateway$|ventListener$|Criterion$/.test(node.type);
    const group = svg(
      "g",
      {
        style: `--heat: ${value === null ? "var(--card)" : heatColour(Math.sqrt(value / (most || 1)))}`,
      },
      symbol ? drawSymbol(node, node.at, text) : drawBox(node, node.at, text, frames.has(node.id)),
      held > 0 &&
        svg(
          "text",
          { x: middleOf(node.at)[0], y: node.at[1] - 6, class: "held halo" },
          `${asCount(held)} stuck`,
        ),
    );
    if (!figures || frames.has(node.id)) return group;
    return explain(fill(group, { tabindex: 0 }, []), () => [
      node.name || node.element,
      elementFacts(figures),
    ]);
  };
  const layer = (/** @type {Shape} */ node) => (frames.has(node.id) ? 0 : node.host ? 2 : 1);
  const layers = [0, 1, 2].map((level) =>
    diagram.nodes.filter((node) => layer(node) === level).map(draw),
  );
  const extent = extentOf(diagram);
  const size = `max-width: ${extent[2] * 1.15}px; min-width: ${extent[2] * 0.55}px`;
  return html(
    "div",
    { class: "scrolls" },
    svg(
      "svg",
      {
        class: "diagram",
        viewBox: extent.join(" "),
        style: size,
        role: "group",
        "aria-label": `Diagram of ${title}`,
      },
      diagram.lanes.map(drawLane),
      layers[0],
      drawEdges(diagram, model),
      layers[1],
      layers[2],
    ),
  );
}
