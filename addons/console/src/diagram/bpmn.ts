import BpmnViewer from "bpmn-js/lib/Viewer";
import { ensureProcessDiagram } from "../layout/bpmn";
import { descendants, reference } from "../layout/interchange";
import { viewerOptions, type Opened } from "./viewer";

/** Here colour shows state, and a modeller's own colours suit only one theme. */
function dropColours(file: Document): void {
  for (const element of descendants(file, "*")) {
    const colours = [...element.attributes].filter(({ localName }) =>
      /^(fill|stroke|(background-|border-)?color)$/.test(localName),
    );
    for (const colour of colours) element.removeAttributeNode(colour);
  }
}

/** Some modellers write references with a namespace prefix, which bpmn-js does not resolve. */
function dropPrefixes(file: Document): void {
  for (const name of ["attachedToRef", "bpmnElement", "processRef", "sourceRef", "targetRef"]) {
    for (const element of file.querySelectorAll(`[${name}*=":"]`)) {
      element.setAttribute(name, reference(element, name));
    }
  }
}

export async function open(container: HTMLElement, process: Element): Promise<Opened> {
  const { id, automatic } = ensureProcessDiagram(process);
  dropColours(process.ownerDocument);
  dropPrefixes(process.ownerDocument);
  const viewer = new BpmnViewer({
    ...viewerOptions,
    container,
    bpmnRenderer: {
      defaultFillColor: "var(--shape)",
      defaultStrokeColor: "var(--line)",
      defaultLabelColor: "var(--text)",
    },
  });
  await viewer.importXML(new XMLSerializer().serializeToString(process.ownerDocument), id);
  return { viewer, automatic };
}
