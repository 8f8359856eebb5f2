import { expect, test } from "@playwright/test";
import { arrange, type Node } from "../src/layout/arrange";
import { bottom, right, type Box, type Point } from "../src/layout/geometry";
import type { Link } from "../src/layout/grid";

function randomGraph(seed: number): { nodes: Node[]; links: Link[] } {
  let state = seed;
  const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
  const size = 1 + below(25);
  const nodes = Array.from({ length: size }, (_, index): Node => {
    const id = `node${index}`;
    if (below(3) === 0) return { id, width: 50, height: 50, junction: true };
    const ports = below(4) === 0 ? [`port${index}`] : [];
    return { id, width: 110 + 200 * below(2), height: 80 + 100 * below(2), ports };
  });
  const links = Array.from({ length: below(2 * size) }, (_, index): Link => {
    const from = below(size);
    const port = below(2) === 0 ? nodes[from]?.ports?.[0] : undefined;
    return { id: `link${index}`, from: `node${from}`, to: `node${below(size)}`, port };
  });
  return { nodes, links };
}

const overlap = (a: Box, b: Box) =>
  a.x < right(b) && b.x < right(a) && a.y < bottom(b) && b.y < bottom(a);

const span = (a: Point, b: Point): Box => ({
  x: Math.min(a.x, b.x),
  y: Math.min(a.y, b.y),
  width: Math.abs(a.x - b.x),
  height: Math.abs(a.y - b.y),
});

const touches = (point?: Point, box?: Box) =>
  point && box && overlap({ x: point.x - 1, y: point.y - 1, width: 2, height: 2 }, box);

function faultsOf({ nodes, links }: ReturnType<typeof randomGraph>): string[] {
  const { boxes, routes } = arrange(nodes, links);
  const hits = (area: Box) =>
    [...boxes].filter(([id, box]) => id.startsWith("node") && overlap(area, box));
  const faults: string[] = [];
  for (const { id } of nodes) {
    const box = boxes.get(id);
    if (!box || hits(box).length !== 1) faults.push(`${id} has no place of its own`);
  }
  for (const { id, from, to, port } of links) {
    const route = routes.get(id) ?? [];
    if (!touches(route[0], boxes.get(port ?? from)) || !touches(route.at(-1), boxes.get(to))) {
      faults.push(`${id} does not join its ends`);
    }
    for (const part of route.slice(1).map((point, index) => span(route[index] ?? point, point))) {
      if (part.width > 0 && part.height > 0) faults.push(`${id} slants`);
      if (hits(part).length > 0) faults.push(`${id} crosses a node`);
    }
  }
  return faults;
}

test("in any graph, nodes lie apart and links join them without crossing one", () => {
  for (let seed = 1; seed <= 500; seed++) {
    expect(faultsOf(randomGraph(seed)), `seed ${seed}`).toEqual([]);
  }
});
