import { arrange, frameFor, type Node } from "./arrange";
import { around, centre, corners, right, type Box, type Drawing, type Point } from "./geometry";
import { children, descendants, idOf, InterchangeWriter, reference } from "./interchange";

const writer = new InterchangeWriter("cmmn");
const criterionSize = { width: 20, height: 28 };

/** A criterion's dependence on a plan item. */
interface Dependency {
  onPart: string;
  source: string;
  criterion: Element;
}

function byId(root: Element): Map<string, Element> {
  return new Map(descendants(root, "*").map((element) => [element.id, element]));
}

function criteriaOf(model: Element): Element[] {
  return [...descendants(model, "entryCriterion"), ...descendants(model, "exitCriterion")];
}

function dependenciesOf(model: Element): Dependency[] {
  const elements = byId(model);
  return criteriaOf(model).flatMap((criterion) => {
    const sentry = elements.get(reference(criterion, "sentryRef"));
    return (sentry ? children(sentry, /^planItemOnPart$/) : []).map((onPart) => ({
      onPart: idOf(onPart),
      source: reference(onPart, "sourceRef"),
      criterion,
    }));
  });
}

const linkId = ({ onPart, criterion }: Dependency) => `${onPart} ${idOf(criterion)}`;

function drawPlan(plan: Element, dependencies: Dependency[]): Drawing {
  const elements = byId(plan);
  const links = dependencies
    .filter(({ criterion }) => criterion.localName === "entryCriterion")
    .map((dependency) => ({
      id: linkId(dependency),
      from: dependency.source,
      to: dependency.criterion.parentElement?.id ?? "",
    }));

  function nodeFor(item: Element): Node {
    const id = idOf(item);
    const definition = elements.get(reference(item, "definitionRef"));
    const type = definition?.localName ?? "";
    if (/[eE]ventListener$/.test(type)) return { id, width: 36, height: 36 };
    if (type === "milestone") return { id, width: 120, height: 44 };
    if (!definition || !/^(stage|planFragment)$/.test(type)) return { id, width: 130, height: 80 };
    const inner = drawStage(definition);
    return { id, inner, ...frameFor(inner) };
  }
  const drawStage = (stage: Element) => arrange(children(stage, /^planItem$/).map(nodeFor), links);

  const inner = drawStage(plan);
  return arrange([{ id: idOf(plan), inner, ...frameFor(inner) }], []);
}

/** Entry criteria share their owner's left border, and exit criteria sit on its top. */
function criterionBox(criterion: Element, owner: Element, box: Box): Box {
  const siblings = children(owner, new RegExp(`^${criterion.localName}$`));
  const index = siblings.indexOf(criterion);
  const point =
    criterion.localName === "entryCriterion"
      ? { x: box.x, y: centre(box).y + 30 * (index - (siblings.length - 1) / 2) }
      : { x: right(box) - 30 - 26 * index, y: box.y };
  return around(point, criterionSize);
}

function routeTo(dependency: Dependency, { boxes, routes }: Drawing): Point[] | undefined {
  const [source, target] = [boxes.get(dependency.source), boxes.get(dependency.criterion.id)];
  if (!source || !target) return undefined;
  const start = { x: right(source), y: centre(source).y };
  const { x, y } = centre(target);
  if (dependency.criterion.localName === "exitCriterion") {
    const turn = { x: start.x + 20, y: target.y - 14 };
    return corners([start, { ...start, x: turn.x }, turn, { ...turn, x }, { x, y: target.y }]);
  }
  // What comes from another stage passes above the items, and not through them.
  const aside = { x: start.x + 20, y: Math.min(source.y - 16, y - 56) };
  const detour = [start, { ...start, x: aside.x }, aside];
  const approach = routes.get(linkId(dependency))?.slice(0, -1) ?? detour;
  const turn = { x: x - 30, y: (approach.at(-1) ?? start).y };
  return corners([...approach, turn, { ...turn, y }, { x: target.x, y }]);
}

function addDiagram(model: Element, plan: Element): void {
  const file = model.ownerDocument;
  for (const section of descendants(file, "CMMNDI")) section.remove();
  const dependencies = dependenciesOf(model);
  const drawing = drawPlan(plan, dependencies);
  for (const criterion of criteriaOf(model)) {
    const owner = criterion.parentElement;
    const box = owner && drawing.boxes.get(owner.id);
    if (box) drawing.boxes.set(idOf(criterion), criterionBox(criterion, owner, box));
  }

  const diagram = writer.add(
    writer.add(file.documentElement, "cmmndi:CMMNDI"),
    "cmmndi:CMMNDiagram",
  );
  for (const [id, box] of drawing.boxes) {
    writer.bounds(writer.add(diagram, "cmmndi:CMMNShape", { cmmnElementRef: id }), box);
  }
  for (const dependency of dependencies) {
    const route = routeTo(dependency, drawing);
    const ends = {
      cmmnElementRef: dependency.onPart,
      targetCMMNElementRef: dependency.criterion.id,
    };
    if (route) writer.waypoints(writer.add(diagram, "cmmndi:CMMNEdge", ends), route);
  }
}

/** Flowable's edges name the plan item at their source, where the standard's name the on-part. */
function pointEdgesAtOnParts(diagram: Element, model: Element): void {
  const onParts = new Map(
    dependenciesOf(model).map((each) => [`${each.source} ${each.criterion.id}`, each.onPart]),
  );
  for (const edge of descendants(diagram, "CMMNEdge")) {
    const ends = `${reference(edge, "cmmnElementRef")} ${reference(edge, "targetCMMNElementRef")}`;
    const onPart = onParts.get(ends);
    if (onPart) edge.setAttribute("cmmnElementRef", onPart);
  }
}

/** Leaves the file with one diagram, which shows the case. If it has none, it is given one. */
export function ensureCaseDiagram(model: Element): { automatic: boolean } {
  const file = model.ownerDocument;
  const [plan = model] = children(model, /^casePlanModel$/);
  const needed = [plan, ...children(plan, /^planItem$/)];
  const own = descendants(file, "CMMNDiagram").find((diagram) => {
    const shapes = descendants(diagram, "CMMNShape");
    const drawn = new Set(shapes.map((shape) => reference(shape, "cmmnElementRef")));
    return needed.every((element) => drawn.has(element.id));
  });
  if (own) {
    own.parentElement?.replaceChildren(own);
    pointEdgesAtOnParts(own, model);
  } else {
    addDiagram(model, plan);
  }
  // cmmn-js finds what it has drawn by id.
  ["CMMNDiagram", "CMMNEdge"].flatMap((name) => descendants(file, name)).forEach(idOf);
  return { automatic: !own };
}
