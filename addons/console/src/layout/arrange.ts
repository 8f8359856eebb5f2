// Turns a graph into boxes and right-angled routes.

import { around, bottom, centre, corners, emptyDrawing, paste, right } from "./geometry";
import type { Box, Drawing, Point, Size } from "./geometry";
import { placeOnGrid, type Cell, type Link } from "./grid";

export interface Node extends Size {
  id: string;
  /** Branches leave and join it from below, as with a gateway. */
  junction?: boolean;
  /** Small nodes on its lower border. */
  ports?: string[];
  /** What is drawn inside it. */
  inner?: Drawing;
}

const gap = { column: 60, row: 50 };
const padding = { side: 40, top: 50, bottom: 50 };
const portSize = { width: 36, height: 36 };
const portPitch = 90;

/** The size of a node that holds `inner`. */
export function frameFor(inner: Drawing): Size {
  return {
    width: Math.max(200, inner.width + 2 * padding.side),
    height: inner.height + padding.top + padding.bottom,
  };
}

/** The width that a node needs for its ports and their labels. */
export const widthFor = (ports: string[]): number => ports.length * portPitch - 30;

/** Rows or columns, each as large as its largest node. */
class Tracks {
  private readonly starts = [0];

  constructor(
    nodes: [track: number, size: number][],
    private readonly gap: number,
  ) {
    const sizes: (number | undefined)[] = [];
    for (const [track, size] of nodes) sizes[track] = Math.max(sizes[track] ?? 0, size);
    for (const size of sizes) this.starts.push((this.starts.at(-1) ?? 0) + (size ?? 0) + gap);
  }

  get end(): number {
    return (this.starts.at(-1) ?? 0) - this.gap;
  }

  /** The middle of the gap before a track. */
  before(track: number): number {
    return (this.starts[track] ?? 0) - this.gap / 2;
  }

  middle(track: number): number {
    return (this.before(track) + this.before(track + 1)) / 2;
  }
}

type Placed = Node & Cell & Box;

function drawConnected(nodes: Node[], links: Link[]): Drawing {
  const grid = placeOnGrid(
    nodes.map((node) => node.id),
    links,
  );
  const inCells = nodes.map((node) => ({ row: 0, column: 0, ...node, ...grid.cells.get(node.id) }));
  const columns = new Tracks(
    inCells.map((node) => [node.column, node.width]),
    gap.column,
  );
  const rows = new Tracks(
    [
      ...inCells.map((node): [number, number] => [node.row, node.height]),
      ...[...grid.lanes.values()].map((row): [number, number] => [row, 0]),
    ],
    gap.row,
  );
  const placed = new Map<string, Placed>();
  const drawing = { ...emptyDrawing(), width: columns.end, height: rows.end };
  for (const node of inCells) {
    const box = around({ x: columns.middle(node.column), y: rows.middle(node.row) }, node);
    placed.set(node.id, { ...node, ...box });
    drawNode(drawing, node, box);
  }

  const clearBelow = (node: Cell, lane: number) =>
    !inCells.some(({ row, column }) => column === node.column && row > node.row && row < lane);

  function leave(node: Placed, lane: number, port: Box | undefined, loops: boolean): Point[] {
    const [y, beside] = [rows.middle(lane), columns.before(node.column + 1)];
    const turn = (from: Point, x: number) => [from, { x, y: from.y }, { x, y }];
    const below = { x: centre(port ?? node).x, y: bottom(port ?? node) };
    const drops = port ?? (lane !== node.row && (node.junction === true || loops));
    if (drops && clearBelow(node, lane)) return turn(below, below.x);
    if (port) return [below, ...turn({ x: below.x, y: below.y + 10 }, beside)];
    return turn({ x: right(node), y: centre(node).y }, beside);
  }

  function enter(node: Placed, lane: number): Point[] {
    const [y, middle] = [rows.middle(lane), centre(node)];
    const rises = lane > node.row && node.junction === true && clearBelow(node, lane);
    const x = rises ? middle.x : columns.before(node.column);
    const end = rises ? { x, y: bottom(node) } : { x: node.x, y: middle.y };
    return [{ x, y }, { x, y: end.y }, end];
  }

  for (const [link, lane] of grid.lanes) {
    const [from, to] = [placed.get(link.from), placed.get(link.to)];
    if (!from || !to) continue;
    const port = drawing.boxes.get(link.port ?? "");
    const route = [...leave(from, lane, port, to.column <= from.column), ...enter(to, lane)];
    drawing.routes.set(link.id, corners(route));
  }
  return drawing;
}

function drawNode(drawing: Drawing, node: Node, box: Box) {
  drawing.boxes.set(node.id, box);
  if (node.inner) {
    paste(drawing, node.inner, { x: centre(box).x - node.inner.width / 2, y: box.y + padding.top });
  }
  node.ports?.forEach((port, index) => {
    const x = right(box) - 30 - index * portPitch;
    drawing.boxes.set(port, around({ x, y: bottom(box) }, portSize));
  });
}

function connectedParts(nodes: Node[], links: Link[]): { nodes: Node[]; links: Link[] }[] {
  const neighbours = new Map(nodes.map((node) => [node.id, [] as string[]]));
  const inside = links.filter((link) => neighbours.has(link.from) && neighbours.has(link.to));
  for (const { from, to } of inside) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  const parts: ReturnType<typeof connectedParts> = [];
  const partOf = new Map<string, number>();
  for (const node of nodes) {
    if (!partOf.has(node.id)) {
      const reached = new Set([node.id]);
      for (const id of reached) {
        partOf.set(id, parts.length);
        for (const next of neighbours.get(id) ?? []) reached.add(next);
      }
      parts.push({ nodes: [], links: [] });
    }
    parts[partOf.get(node.id) ?? 0]?.nodes.push(node);
  }
  for (const link of inside) parts[partOf.get(link.from) ?? 0]?.links.push(link);
  return parts;
}

/** Parts that no link joins are set on shelves, in a shape that suits a wide screen. */
export function arrange(nodes: Node[], links: Link[]): Drawing {
  const parts = connectedParts(nodes, links).map((part) => drawConnected(part.nodes, part.links));
  const area = parts.reduce((sum, p) => sum + (p.width + gap.column) * (p.height + gap.row), 0);
  const shelfWidth = Math.max(Math.sqrt(area * 3), ...parts.map((part) => part.width));
  const whole = emptyDrawing();
  let at = { x: 0, y: 0 };
  for (const part of parts) {
    if (at.x + part.width > shelfWidth) at = { x: 0, y: whole.height + gap.row };
    paste(whole, part, at);
    at = { x: at.x + part.width + gap.column, y: at.y };
  }
  return whole;
}
