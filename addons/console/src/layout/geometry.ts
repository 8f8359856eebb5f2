export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

/** Where nodes and links are drawn, by their ids. */
export interface Drawing extends Size {
  boxes: Map<string, Box>;
  routes: Map<string, Point[]>;
}

export const right = (box: Box): number => box.x + box.width;
export const bottom = (box: Box): number => box.y + box.height;
export const centre = (box: Box): Point => ({
  x: box.x + box.width / 2,
  y: box.y + box.height / 2,
});

export function around({ x, y }: Point, { width, height }: Size): Box {
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export function emptyDrawing(): Drawing {
  return { width: 0, height: 0, boxes: new Map(), routes: new Map() };
}

/** Copies `part` into `whole`, with its corner at `at`. */
export function paste(whole: Drawing, part: Drawing, at: Point): void {
  const moved = <T extends Point>(point: T): T => ({
    ...point,
    x: point.x + at.x,
    y: point.y + at.y,
  });
  for (const [id, box] of part.boxes) whole.boxes.set(id, moved(box));
  for (const [id, route] of part.routes) whole.routes.set(id, route.map(moved));
  whole.width = Math.max(whole.width, at.x + part.width);
  whole.height = Math.max(whole.height, at.y + part.height);
}

/** The route without the points at which it does not turn. */
export function corners(route: Point[]): Point[] {
  const same = (a: Point, b?: Point) => a.x === b?.x && a.y === b.y;
  return route
    .filter((point, index) => !same(point, route[index - 1]))
    .filter(({ x, y }, index, points) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      return !(before?.x === x && after?.x === x) && !(before?.y === y && after?.y === y);
    });
}
