import { arrange, frameFor, widthFor, type Node } from "./arrange";
import { around, bottom, centre, type Box, type Drawing, type Point, type Size } from "./geometry";
import type { Link } from "./grid";
import {
  attribute,
  children,
  descendants,
  flowNode,
  idOf,
  InterchangeWriter,
  reference,
} from "./interchange";

const container = /([sS]ubProcess|^transaction)$/;
const writer = new InterchangeWriter("bpmn");

function nodeFor(element: Element, ports: string[]): Node {
  const id = idOf(element);
  if (element.localName.endsWith("Event")) return { id, width: 36, height: 36 };
  if (element.localName.endsWith("Gateway")) return { id, width: 50, height: 50, junction: true };
  const inner = container.test(element.localName) ? drawScope(element) : undefined;
  const { width, height } = inner ? frameFor(inner) : { width: 110, height: 80 };
  return { id, width: Math.max(width, widthFor(ports)), height, ports, inner };
}

function drawScope(scope: Element): Drawing {
  const hostOf = new Map<string, string>();
  const portsOf = new Map<string, string[]>();
  for (const event of children(scope, /^boundaryEvent$/)) {
    const host = reference(event, "attachedToRef");
    hostOf.set(idOf(event), host);
    portsOf.set(host, [...(portsOf.get(host) ?? []), event.id]);
  }
  const nodes = children(scope, flowNode)
    .filter((element) => !hostOf.has(element.id))
    .map((element) => nodeFor(element, portsOf.get(element.id) ?? []));
  const links = children(scope, /^(sequenceFlow|association)$/).map((flow): Link => {
    const [source, to] = [reference(flow, "sourceRef"), reference(flow, "targetRef")];
    const host = hostOf.get(source);
    return { id: idOf(flow), from: host ?? source, to, port: host && source };
  });
  // The rightmost port's branch is placed first, so that branches do not cross.
  const portOrder = (link: Link) => portsOf.get(link.from)?.indexOf(link.port ?? "") ?? -1;
  links.sort((a, b) => portOrder(a) - portOrder(b));
  return arrange(nodes, links);
}

function labelSize(element: Element): Size {
  return { width: 90, height: 14 * Math.ceil(attribute(element, "name").length / 16) };
}

/** Labels keep clear of the branches that leave gateways and boundary events downwards. */
function labelOf(element: Element, box: Box): Box | undefined {
  const size = labelSize(element);
  const { x } = centre(box);
  if (element.localName.endsWith("Gateway")) {
    return around({ x, y: box.y - 6 - size.height / 2 }, size);
  }
  if (element.localName !== "boundaryEvent") return undefined;
  return around({ x: x - 46, y: bottom(box) + size.height / 2 }, size);
}

/** Above the start of the route's longest level stretch. */
function flowLabel(flow: Element, route: Point[]): Box {
  const size = labelSize(flow);
  const stretches = route.slice(1).map((to, index) => ({ from: route[index] ?? to, to }));
  const length = ({ from, to }: { from: Point; to: Point }) => Math.abs(to.x - from.x);
  const { from, to } = stretches.reduce((a, b) => (length(b) > length(a) ? b : a));
  const x = from.x + Math.sign(to.x - from.x) * Math.min(45, length({ from, to }) / 2);
  return around({ x, y: from.y - 4 - size.height / 2 }, size);
}

function addDiagram(process: Element): Element {
  const file = process.ownerDocument;
  for (const diagram of descendants(file, "BPMNDiagram")) diagram.remove();
  const { boxes, routes } = drawScope(process);
  const diagram = writer.add(file.documentElement, "bpmndi:BPMNDiagram");
  const plane = writer.add(diagram, "bpmndi:BPMNPlane", { bpmnElement: process.id });
  for (const element of descendants(process, "*")) {
    const [box, route] = [boxes.get(element.id), routes.get(element.id)];
    if (!box && !route) continue;
    const name = box ? "bpmndi:BPMNShape" : "bpmndi:BPMNEdge";
    const drawn = writer.add(plane, name, { bpmnElement: element.id });
    if (box) {
      drawn.setAttribute("isExpanded", String(container.test(element.localName)));
      drawn.setAttribute("isMarkerVisible", "true");
      writer.bounds(drawn, box);
    }
    if (route) writer.waypoints(drawn, route);
    const label = box ? labelOf(element, box) : route && flowLabel(element, route);
    if (label) writer.bounds(writer.add(drawn, "bpmndi:BPMNLabel"), label);
  }
  return diagram;
}

/** The id of a diagram that shows all of the process. If the file has none, it is given one. */
export function ensureProcessDiagram(process: Element): { id: string; automatic: boolean } {
  const nodes = children(process, flowNode);
  const own = descendants(process.ownerDocument, "BPMNDiagram").find((diagram) => {
    const shapes = descendants(diagram, "BPMNShape");
    const drawn = new Set(shapes.map((shape) => reference(shape, "bpmnElement")));
    return nodes.every((node) => drawn.has(node.id));
  });
  return { id: idOf(own ?? addDiagram(process)), automatic: !own };
}
