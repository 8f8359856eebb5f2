// Puts a connected graph on a grid. A node's column is its longest distance from a start. A path
// stays in its row, and each branch or loop takes the first row below that is free for its length.

export interface Link {
  id: string;
  from: string;
  to: string;
  /** A node on the border of `from` at which the link begins, such as a boundary event. */
  port?: string;
}

export interface Cell {
  row: number;
  column: number;
}

export interface Grid {
  cells: Map<string, Cell>;
  /** The row along which each link runs. */
  lanes: Map<Link, number>;
}

type Outgoing = (node: string) => Link[];

/** Each node comes after those that lead to it, but for loops. */
function flowOrder(starts: string[], outgoing: Outgoing): string[] {
  const seen = new Set<string>();
  const finished: string[] = [];
  const visit = (node: string) => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const link of outgoing(node)) visit(link.to);
    finished.push(node);
  };
  starts.forEach(visit);
  return finished.reverse();
}

function columnsOf(order: string[], outgoing: Outgoing): (node: string) => number {
  const columns = new Map<string, number>();
  const column = (node: string) => columns.get(node) ?? 0;
  const passed = new Set<string>();
  for (const node of order) {
    passed.add(node);
    for (const { to } of outgoing(node)) {
      if (!passed.has(to)) columns.set(to, Math.max(column(to), column(node) + 1));
    }
  }
  return column;
}

export function placeOnGrid(nodes: string[], links: Link[]): Grid {
  const linksFrom = new Map(nodes.map((node) => [node, [] as Link[]]));
  for (const link of links) linksFrom.get(link.from)?.push(link);
  const outgoing: Outgoing = (node) => linksFrom.get(node) ?? [];
  const targets = new Set(links.map((link) => link.to));
  const starts = [...nodes.filter((node) => !targets.has(node)), ...nodes];
  const column = columnsOf(flowOrder(starts, outgoing), outgoing);

  const grid: Grid = { cells: new Map(), lanes: new Map() };
  const rowsTaken: number[] = [];

  function takeRow(spanned: string[]): number {
    const columns = spanned.map(column);
    const [first, last] = [Math.min(...columns), Math.max(...columns)];
    while (rowsTaken.length <= last) rowsTaken.push(0);
    const row = Math.max(...rowsTaken.slice(first, last + 1));
    rowsTaken.fill(row + 1, first, last + 1);
    return row;
  }

  /** The links that lead on from a node, until they end or join what is placed. */
  function pathFrom(node: string): Link[] {
    const path: Link[] = [];
    for (let at = node; !grid.cells.has(at);) {
      const onward = outgoing(at).filter((link) => !link.port && column(link.to) > column(at));
      const next = onward.find((link) => outgoing(link.to).length > 0) ?? onward[0];
      if (!next) break;
      path.push(next);
      at = next.to;
    }
    return path;
  }

  function placePath(first: string, branch?: Link) {
    const path = pathFrom(first);
    const along = [first, ...path.map((link) => link.to)];
    const row = takeRow(branch ? [branch.from, ...along] : along);
    for (const link of branch ? [branch, ...path] : path) grid.lanes.set(link, row);
    const fresh = along.filter((node) => !grid.cells.has(node));
    for (const node of fresh) grid.cells.set(node, { row, column: column(node) });
    // From the end backwards, so that inner branches lie nearer than those around them.
    for (const link of fresh.reverse().flatMap(outgoing)) {
      if (grid.lanes.has(link)) continue;
      const loops = column(link.to) <= column(link.from);
      if (loops && !grid.cells.has(link.to)) placePath(link.to);
      placePath(link.to, link);
    }
  }

  for (const node of starts) if (!grid.cells.has(node)) placePath(node);
  return grid;
}
