import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { asError } from "../api/live";
import { compact, counted } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Failure, Loading } from "../ui/states";
import { marksByShape, type Mark } from "./marks";
import { useModel, type Model } from "./model";
import { navigate, zoomStep } from "./navigation";
import { fit, margin, openViewer, visibleShape, zoomBy } from "./viewer";
import type { Opened, Viewer } from "./viewer";

interface Props {
  definition: string;
  marks: Mark[];
  selected?: string;
  /** Gets the empty string when the selection is cleared. */
  onSelect: (element: string) => void;
}

/** A definition's diagram, with counts and incidents on its elements. */
export function Diagram({ definition, ...props }: Props) {
  const { data: model, error } = useModel(definition);
  const frame = useRef<HTMLDivElement>(null);
  const surface = useRef<HTMLDivElement>(null);
  const [opened, setOpened] = useState<Opened & { height: number }>();
  const [enlarged, setEnlarged] = useState(false);
  const [failure, setFailure] = useState<Error>();

  useEffect(() => {
    const [outer, container] = [frame.current, surface.current];
    if (!model || !outer || !container) return;
    const closing = new AbortController();
    const opening = openViewer(container, model).then((result) => {
      const canvas = result.viewer.get("canvas");
      if (!closing.signal.aborted) {
        const { inner } = canvas.viewbox();
        const scale = Math.min(1, (outer.clientWidth - 2 * margin) / inner.width);
        navigate(outer, canvas, closing.signal);
        setOpened({ ...result, height: inner.height * scale + 2 * margin });
      }
      return result.viewer;
    });
    opening.catch((thrown: unknown) => setFailure(asError(thrown)));
    return () => {
      closing.abort();
      opening.then((viewer) => viewer.destroy(), asError);
    };
  }, [model]);

  const problem = error ?? failure;
  return (
    <div
      class={enlarged ? "diagram card enlarged" : "diagram card"}
      onKeyDown={({ key }) => setEnlarged(enlarged && key !== "Escape")}
      ref={frame}
      role="group"
      tabIndex={0}
      aria-label="Diagram. Arrow keys pan, plus and minus zoom, and 0 fits."
      style={opened && { "--natural-height": `${opened.height}px` }}
    >
      <div class="surface" ref={surface} />
      {problem && <Failure error={problem} title="The diagram cannot be shown" />}
      {!problem && !opened && <Loading />}
      {opened && model && <Marks viewer={opened.viewer} model={model} {...props} />}
      {opened && (
        <Controls {...opened}>
          <IconButton
            icon={enlarged ? "close" : "enlarge"}
            label={enlarged ? "Back to the page" : "Fill the window"}
            onClick={() => setEnlarged(!enlarged)}
          />
        </Controls>
      )}
    </div>
  );
}

function Controls({ viewer, automatic, children }: Opened & { children: ComponentChildren }) {
  const canvas = viewer.get("canvas");
  return (
    <>
      <div class="controls">
        <IconButton icon="minus" label="Zoom out" onClick={() => zoomBy(canvas, 1 / zoomStep)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(canvas, zoomStep)} />
        <IconButton icon="fit" label="Fit the diagram" onClick={() => fit(canvas)} />
        {children}
      </div>
      {automatic && <small class="caption">Laid out automatically</small>}
    </>
  );
}

function Marks(props: Omit<Props, "definition"> & { viewer: Viewer; model: Model }) {
  const { viewer, model, selected, onSelect } = props;
  const [view, setView] = useState(() => viewer.get("canvas").viewbox());
  const marks = marksByShape(props.marks, model, (id) => !!visibleShape(viewer, id));
  const toggle = (element = "") => onSelect(element === selected ? "" : element);
  const latestToggle = useRef(toggle);
  latestToggle.current = toggle;

  useLayoutEffect(() => {
    const follow = () => setView({ ...viewer.get("canvas").viewbox() });
    viewer.on("canvas.viewbox.changed", follow);
    // On entering a collapsed sub-process, after bpmn-js has chosen its own view of it.
    viewer.on("root.set", () => queueMicrotask(() => fit(viewer.get("canvas"))));
    viewer.on("element.click", ({ element }) => {
      latestToggle.current(model.element((element.labelTarget ?? element).id)?.id);
    });
  }, [viewer, model]);

  useLayoutEffect(() => {
    for (const { id, shape, type } of model.elements) {
      const drawn = visibleShape(viewer, shape);
      if (!drawn) continue;
      Object.assign(viewer.get("elementRegistry").getGraphics(drawn).dataset, {
        type,
        tone: marks.get(shape)?.tone ?? "none",
        selected: String(id === selected),
      });
    }
  });

  return (
    <>
      {[...marks].map(([id, { element, active = 0, available = 0, incidents = 0 }]) => {
        const shape = visibleShape(viewer, id);
        if (!shape || active + available + incidents === 0) return null;
        const counts = [
          active > 0 && `${active.toLocaleString()} active`,
          available > 0 && `${available.toLocaleString()} available`,
          incidents > 0 && counted(incidents, "incident"),
        ];
        const label = `${model.nameOf(element)}: ${counts.filter(Boolean).join(", ")}`;
        const x = shape.x + shape.width - (shape.width > 60 ? 14 : -2);
        return (
          <button
            key={id}
            class="badges"
            style={{ left: (x - view.x) * view.scale, top: (shape.y - view.y) * view.scale }}
            title={label}
            aria-label={label}
            aria-pressed={element === selected}
            onClick={() => toggle(element)}
          >
            {active > 0 && <span class="badge">{compact(active)}</span>}
            {available > 0 && <span class="badge hollow">{compact(available)}</span>}
            {incidents > 0 && <span class="badge danger">! {compact(incidents)}</span>}
          </button>
        );
      })}
    </>
  );
}
