// Places a model that has no diagram: left to right, each shape after those that lead to it.

const gap = { across: 64, down: 48, inside: 30 };

/** @param {Shape} node @returns {Point} */
function sizeOf(node) {
  if (node.type.endsWith("Criterion")) return [18, 26];
  if (node.type.endsWith("Gateway")) return [50, 50];
  if (/Event$|ventListener$/.test(node.type)) return [36, 36];
  return node.type === "milestone" ? [110, 44] : [110, 76];
}

/**
 * The column of each sibling. A flow that closes a loop does not count.
 * @param {Shape[]} siblings @param {Map<Shape, Shape[]>} next
 */
function rank(siblings, next) {
  const targets = new Set([...next.values()].flat());
  const seen = new Set();
  /** @type {Shape[]} */
  const finished = [];
  for (const root of [...siblings.filter((node) => !targets.has(node)), ...siblings]) {
    const path = seen.has(root) ? [] : [root];
    seen.add(root);
    while (path.length > 0) {
      const fresh = next.get(path[path.length - 1])?.find((node) => !seen.has(node));
      if (fresh) seen.add(fresh);
      if (fresh) path.push(fresh);
      else finished.push(...path.splice(-1));
    }
  }
  const columns = new Map(siblings.map((node) => [node, 0]));
  const placed = new Set();
  for (const node of finished.reverse()) {
    placed.add(node);
    for (const after of next.get(node)?.filter((one) => !placed.has(one)) ?? []) {
      columns.set(after, Math.max(columns.get(after) ?? 0, (columns.get(node) ?? 0) + 1));
    }
  }
  return columns;
}

/**
 * A shape stays in the row of what leads to it, if that is free as far as its flows reach.
 * @param {Map<Shape, number>} columns @param {Map<Shape, Shape[]>} next
 */
function assignRows(columns, next) {
  /** @type {Map<Shape, number>} */
  const wished = new Map();
  /** @type {Map<Shape, number>} */
  const rows = new Map();
  const taken = new Set();
  for (const [node, column] of [...columns].sort((one, other) => one[1] - other[1])) {
    let row = wished.get(node) ?? 0;
    while (taken.has(`${column} ${row}`)) row += 1;
    taken.add(`${column} ${row}`);
    rows.set(node, row);
    const afters = next.get(node) ?? [];
    afters.forEach((after, at) =>
      wished.set(after, Math.min(wished.get(after) ?? Infinity, row + at)),
    );
    const reach = afters.length === 1 ? (columns.get(afters[0]) ?? 0) : 0;
    for (let between = column + 1; between < reach; between += 1) taken.add(`${between} ${row}`);
  }
  return rows;
}

/** The middle of each column or row, and the length of all. @param {number[]} sizes @param {number} space */
function centres(sizes, space) {
  let end = -space;
  const middles = Array.from(sizes, (size = 0) => (end += size + space) - size / 2);
  return { middles, length: Math.max(end, 0) };
}

/**
 * Sets `at` for the content of `parent`, from its corner, and returns the size of it all.
 * @param {Diagram} diagram @param {Map<string, Shape>} byId @param {string} parent @returns {Point}
 */
function arrange(diagram, byId, parent) {
  const siblings = diagram.nodes.filter((node) => node.parent === parent && !node.host);
  /** @param {string} id @returns {Shape | undefined} */
  const holder = (id) => {
    const node = byId.get(id);
    if (!node || (node.parent === parent && !node.host)) return node;
    return holder(node.host || node.parent);
  };
  /** @type {Map<Shape, Shape[]>} */
  const next = new Map();
  const hostedLast = [...diagram.edges].sort(
    (one, other) => Number(!!byId.get(one.from)?.host) - Number(!!byId.get(other.from)?.host),
  );
  for (const edge of siblings.length > 0 ? hostedLast : []) {
    const [from, to] = [holder(edge.from), holder(edge.to)];
    if (from && to && from !== to) next.set(from, [...(next.get(from) ?? []), to]);
  }
  const columns = rank(siblings, next);
  const rows = assignRows(columns, next);
  /** @type {number[][]} */
  const [widths, heights] = [[], []];
  const places = siblings.map((node) => {
    const [width, height] = arrange(diagram, byId, node.id);
    const size = width > 0 ? [width + 2 * gap.inside, height + 3 * gap.inside] : sizeOf(node);
    const [column, row] = [columns.get(node) ?? 0, rows.get(node) ?? 0];
    widths[column] = Math.max(widths[column] ?? 0, size[0]);
    heights[row] = Math.max(heights[row] ?? 0, size[1]);
    return { node, size, column, row };
  });
  const [across, down] = [centres(widths, gap.across), centres(heights, gap.down)];
  for (const { node, size, column, row } of places) {
    node.at = [
      across.middles[column] - size[0] / 2,
      down.middles[row] - size[1] / 2,
      size[0],
      size[1],
    ];
  }
  return [across.length, down.length];
}

/** @param {Box} box @returns {Point} */
function middleOf([x, y, width, height]) {
  return [x + width / 2, y + height / 2];
}

/** @param {Shape} source @param {Shape} target @param {Box[]} others @returns {Point[]} */
function route(source, target, others) {
  const [from, to] = [source.at, target.at];
  if (!from || !to) return [];
  const [[x1, y1], [x2, y2]] = [middleOf(from), middleOf(to)];
  const [right, bottom] = [from[0] + from[2], from[1] + from[3]];
  const blocked = others.some(
    ([x, y, , height]) => x > right && x < to[0] && y < y1 && y + height > y1,
  );
  if (to[0] <= x1 || (Math.abs(y2 - y1) < 1 && blocked) || (source.host && y2 <= y1)) {
    const under = Math.max(bottom, to[1] + to[3], y1 + 38) + gap.down / 2;
    return [
      [x1, bottom],
      [x1, under],
      [x2, under],
      [x2, to[1] + to[3]],
    ];
  }
  if (Math.abs(y2 - y1) < 1)
    return [
      [right, y1],
      [to[0], y2],
    ];
  const clearBelow = !others.some(
    ([x, y, width]) => x < x1 && x + width > x1 && y > bottom && y < y2,
  );
  if (y2 > y1 && (source.host || (source.type.endsWith("Gateway") && clearBelow)))
    return [
      [x1, bottom],
      [x1, y2],
      [to[0], y2],
    ];
  if (y2 < y1 && target.type.endsWith("Gateway"))
    return [
      [right, y1],
      [x2, y1],
      [x2, to[1] + to[3]],
    ];
  const turn = to[0] - gap.across / 2;
  return [
    [right, y1],
    [turn, y1],
    [turn, y2],
    [to[0], y2],
  ];
}

/** @param {Diagram} diagram */
function layOut(diagram) {
  const byId = new Map(diagram.nodes.map((node) => [node.id, node]));
  arrange(diagram, byId, "");
  /** @type {Map<string, number>} */
  const attached = new Map();
  // Parents come before their children.
  for (const node of diagram.nodes.filter((one) => one.parent && !one.host)) {
    const frame = byId.get(node.parent)?.at;
    if (!frame || !node.at) continue;
    node.at[0] += frame[0] + gap.inside;
    node.at[1] += frame[1] + 1.5 * gap.inside;
  }
  for (const node of diagram.nodes.filter((one) => one.host)) {
    const [x, y, width, height] = byId.get(node.host)?.at ?? [0, 0, 0, 0];
    const [w, h] = sizeOf(node);
    const enters = node.type === "entryCriterion";
    const earlier = attached.get(`${enters} ${node.host}`) ?? 0;
    attached.set(`${enters} ${node.host}`, earlier + 1);
    node.at = enters
      ? [x - w / 2, y + height / 2 - h / 2 + earlier * h, w, h]
      : [x + width - w - 4 - earlier * (w + 4), y + height - h / 2, w, h];
  }
  const boxes = diagram.nodes.flatMap((node) => (node.at ? [node.at] : []));
  for (const edge of diagram.edges) {
    const [from, to] = [byId.get(edge.from), byId.get(edge.to)];
    if (from && to) edge.at = route(from, to, boxes);
  }
  diagram.lanes = [];
}
