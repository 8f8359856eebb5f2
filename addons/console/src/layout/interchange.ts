// Reads a model's XML, and writes diagram interchange into it.

import type { Box, Point } from "./geometry";

/** The names of the BPMN elements that tokens pass. */
export const flowNode = /(Event|Gateway|[tT]ask|[sS]ubProcess|^transaction|^callActivity)$/;

export const attribute = (element: Element, name: string): string =>
  element.getAttribute(name) ?? "";

/** A reference may carry a namespace prefix, which an id never has. */
export const reference = (element: Element, name: string): string =>
  attribute(element, name).replace(/^.*:/, "");

export function children(parent: Element, name: RegExp): Element[] {
  return [...parent.children].filter(
    (child) => child.namespaceURI === parent.namespaceURI && name.test(child.localName),
  );
}

export function descendants(root: Document | Element, name: string): Element[] {
  return [...root.getElementsByTagNameNS("*", name)];
}

let idsMade = 0;

/** The element's id. One that has none is given one, so that a shape can refer to it. */
export function idOf(element: Element): string {
  element.id ||= `signalbox-${String(++idsMade)}`;
  return element.id;
}

const namespaces = {
  bpmn: {
    bpmndi: "http://www.omg.org/spec/BPMN/20100524/DI",
    dc: "http://www.omg.org/spec/DD/20100524/DC",
    di: "http://www.omg.org/spec/DD/20100524/DI",
  },
  cmmn: {
    cmmndi: "http://www.omg.org/spec/CMMN/20151109/CMMNDI",
    dc: "http://www.omg.org/spec/CMMN/20151109/DC",
    di: "http://www.omg.org/spec/CMMN/20151109/DI",
  },
};

export class InterchangeWriter {
  private readonly prefixes: Record<string, string>;

  constructor(notation: keyof typeof namespaces) {
    this.prefixes = namespaces[notation];
  }

  add(parent: Element, name: string, attributes: Record<string, string | number> = {}): Element {
    const namespace = this.prefixes[name.split(":")[0] ?? ""] ?? null;
    const element = parent.ownerDocument.createElementNS(namespace, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
    return parent.appendChild(element);
  }

  bounds(parent: Element, { x, y, width, height }: Box): void {
    this.add(parent, "dc:Bounds", { x, y, width, height });
  }

  waypoints(edge: Element, route: Point[]): void {
    for (const { x, y } of route) this.add(edge, "di:waypoint", { x, y });
  }
}
