import CmmnViewer from "cmmn-js/lib/Viewer";
import { ensureCaseDiagram } from "../layout/cmmn";
import { attribute } from "../layout/interchange";
import { viewerOptions, type Opened } from "./viewer";

// cmmn-js measures text in this. The one that it would make breaks the Content-Security-Policy.
const ruler = document.createElementNS("http://www.w3.org/2000/svg", "svg");
ruler.id = "helper-svg";
ruler.style.cssText = "position: fixed; width: 0; height: 0; visibility: hidden";
document.body.append(ruler);

/** CMMN 1.0 lists sentries in an attribute, where 1.1 has an element for each. */
function spellOutCriteria(model: Element): void {
  for (const kind of ["entry", "exit"]) {
    for (const owner of model.querySelectorAll(`[${kind}CriteriaRefs]`)) {
      for (const sentry of attribute(owner, `${kind}CriteriaRefs`).match(/\S+/g) ?? []) {
        const criterion = model.ownerDocument.createElementNS(
          owner.namespaceURI,
          `${kind}Criterion`,
        );
        owner.appendChild(criterion).setAttribute("sentryRef", sentry);
      }
      owner.removeAttribute(`${kind}CriteriaRefs`);
    }
  }
}

export function open(container: HTMLElement, model: Element): Promise<Opened> {
  spellOutCriteria(model);
  const { automatic } = ensureCaseDiagram(model);
  const xml = new XMLSerializer()
    .serializeToString(model.ownerDocument)
    .replaceAll("/CMMN/20131201/MODEL", "/CMMN/20151109/MODEL");
  const viewer = new CmmnViewer({ ...viewerOptions, container });
  return new Promise((resolve, reject) => {
    viewer.importXML(xml, (error) => {
      if (error) reject(error);
      else resolve({ viewer, automatic });
    });
  });
}
