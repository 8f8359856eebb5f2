// The parts of diagram-js that bpmn-js and cmmn-js have in common, in their different versions.

import type { Box, Point } from "../layout/geometry";
import type { Model } from "./model";

export interface Shape extends Box {
  id: string;
  hidden?: boolean;
  parent?: Shape;
  labelTarget?: Shape;
}

export interface Viewbox extends Box {
  scale: number;
  inner: Box;
  outer: Box;
}

export interface Canvas {
  viewbox(box?: Box): Viewbox;
  zoom(scale?: number, centre?: Point): number;
  scroll(by: { dx: number; dy: number }): void;
  resized(): void;
  getRootElement(): Shape;
}

interface Services {
  canvas: Canvas;
  elementRegistry: { get(id: string): Shape | undefined; getGraphics(shape: Shape): SVGElement };
}

export interface Viewer {
  get<Name extends keyof Services>(name: Name): Services[Name];
  on(event: string, listener: (event: { element: Shape }) => void): void;
  destroy(): void;
}

export interface Opened {
  viewer: Viewer;
  /** The file has no diagram, and was laid out here. */
  automatic: boolean;
}

export const viewerOptions = { canvas: { deferUpdate: false } };

/** Each notation's library is fetched when it is first needed. */
export async function openViewer(container: HTMLElement, model: Model): Promise<Opened> {
  const { open } = await (model.definition.kind === "case" ? import("./cmmn") : import("./bpmn"));
  return open(container, model.parse());
}

/** The shape, unless it is inside something that is collapsed. */
export function visibleShape(viewer: Viewer, id: string): Shape | undefined {
  const shape = viewer.get("elementRegistry").get(id);
  let root = shape;
  while (root?.parent) root = root.parent;
  const shown = root !== shape && root === viewer.get("canvas").getRootElement();
  return shown && !shape?.hidden ? shape : undefined;
}

export const margin = 32;

/** Centres the whole diagram, at no more than its natural size. */
export function fit(canvas: Canvas): void {
  canvas.resized();
  const { inner, outer } = canvas.viewbox();
  if (outer.width === 0) return;
  const room = (side: "width" | "height") => (outer[side] - 2 * margin) / inner[side];
  const scale = Math.min(1, room("width"), room("height"));
  const [width, height] = [outer.width / scale, outer.height / scale];
  const [x, y] = [inner.x + (inner.width - width) / 2, inner.y + (inner.height - height) / 2];
  canvas.viewbox({ x, y, width, height });
}

export function zoomBy(canvas: Canvas, factor: number, centre?: Point): void {
  canvas.zoom(Math.min(4, Math.max(0.02, canvas.zoom() * factor)), centre);
}
