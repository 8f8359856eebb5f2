// What the console reads from a definition's file.

import { useCatalog } from "../api/catalog";
import { call, type Schema } from "../api/client";
import { useLive, type Live } from "../api/live";
import { attribute, descendants, flowNode, reference } from "../layout/interchange";

export interface ModelElement {
  /** As the engine knows it. */
  id: string;
  name: string;
  type: string;
  /** The id under which it is drawn. In a case, that is its plan item's. */
  shape: string;
  /** The shape of the sub-process or stage around it. */
  parent?: string;
  /** The kind of its waits, where its type leaves no doubt. */
  waitsAs?: "task" | "job";
}

const drawnInCase = /([tT]ask|[lL]istener|^stage|^milestone|^casePlanModel)$/;

function waitKindOf(element: Element): ModelElement["waitsAs"] {
  const has = (name: string) => descendants(element, name).length > 0;
  if (/^(user|human)Task$/.test(element.localName)) return has("signalId") ? undefined : "task";
  const serves = element.localName === "serviceTask" && !has("signalId") && !has("eventType");
  return serves ? "job" : undefined;
}

export class Model {
  readonly elements: ModelElement[];
  /** The names of its messages and signals that hold no expression. */
  readonly names: Record<"message" | "signal", string[]>;
  /** The key of the event that starts it by manual subscription. */
  readonly subscribableEvent?: string;
  private readonly byId = new Map<string, ModelElement>();

  constructor(
    readonly definition: Schema<"Definition">,
    readonly text: string,
  ) {
    const root = this.parse();
    const items = descendants(root, "planItem");
    const itemOf = new Map(items.map((item) => [reference(item, "definitionRef"), item]));
    const shapeOf = (element: Element) => itemOf.get(element.id) ?? element;
    const drawn = definition.kind === "case" ? drawnInCase : flowNode;
    this.elements = descendants(root, "*")
      .filter((element) => element.id && drawn.test(element.localName))
      .map((element) => {
        const shape = shapeOf(element);
        return {
          id: element.id,
          name: attribute(shape, "name") || attribute(element, "name") || element.id,
          type: element.localName,
          shape: shape.id,
          waitsAs: waitKindOf(element),
          parent: shape.parentElement ? shapeOf(shape.parentElement).id : undefined,
        };
      });
    for (const element of this.elements) this.byId.set(element.id, element);
    for (const item of items) {
      const element = this.byId.get(reference(item, "definitionRef"));
      if (element) this.byId.set(item.id, { ...element, shape: item.id });
    }

    const literalNames = (type: string) =>
      descendants(root.ownerDocument, type)
        .map((element) => attribute(element, "name"))
        .filter((name) => name && !/[$#][{<]|^=/.test(name));
    this.names = { message: literalNames("message"), signal: literalNames("signal") };

    const manual = descendants(root, "startEventCorrelationConfiguration").find(
      (setting) => setting.textContent.trim() === "manualSubscription",
    )?.parentElement;
    if (manual) this.subscribableEvent = descendants(manual, "eventType")[0]?.textContent.trim();
  }

  /** The `process` or `case` element, in a copy of the file that the caller may change. */
  parse(): Element {
    const { kind, key, file } = this.definition;
    const parsed = new DOMParser().parseFromString(this.text.trimStart(), "application/xml");
    const root = descendants(parsed, kind).find((element) => element.id === key);
    if (!root) throw new Error(`Expected ${file} to be well-formed XML with the ${kind} ${key}.`);
    return root;
  }

  /** By its id, or by its shape's. */
  element(id: string): ModelElement | undefined {
    return this.byId.get(id);
  }

  nameOf(id: string): string {
    return this.element(id)?.name ?? id;
  }
}

const models = new Map<string, Promise<Model>>();

/** A definition's file never changes, so it is fetched once. */
export function loadModel(definition: Schema<"Definition">): Promise<Model> {
  const { id } = definition;
  const known = models.get(id);
  if (known) return known;
  const source = call("get", "/api/definitions/{id}/source", { path: { id } });
  const model = source.then(({ text }) => new Model(definition, text));
  models.set(id, model);
  source.catch(() => models.delete(id));
  return model;
}

export function useModel(id: string): Live<Model | undefined> {
  const definition = useCatalog().get(id);
  const load = async () => definition && (await loadModel(definition));
  const live = useLive(definition?.id, load, { every: Infinity });
  return live.pending ? { pending: true } : live;
}

/** The models of the latest versions, but for those that cannot be read. */
export function useLatestModels(): Live<Model[]> {
  const { latest } = useCatalog();
  const load = async () => {
    const outcomes = await Promise.allSettled(latest.map(loadModel));
    return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  };
  const ids = latest.map((definition) => definition.id);
  return useLive(ids, load, { every: Infinity });
}
