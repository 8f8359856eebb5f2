import { useState } from "preact/hooks";
import type { Input, Schema } from "../api/client";
import { useGet } from "../api/live";
import { useModel } from "../diagram/model";
import { Nothing } from "../ui/filters";
import { duration } from "../ui/format";
import { afterId, afterInstance, PagedTable } from "../ui/Table";
import { DefinitionLink, InstanceLink, Status, Time } from "../ui/values";
import { elementColumn, keyById, placeColumns, type Scope } from "./columns";

export const lifetime = ({ started, ended }: Schema<"Instance">): string =>
  duration(Math.max(0, (ended ? Date.parse(ended) : Date.now()) - Date.parse(started)));

type Filter = NonNullable<Input<"get", "/api/instances">["query"]>;

/** The waits of a page of instances, in one request: those from its first row onwards. */
function useWaitsFrom(
  top: Schema<"Instance"> | undefined,
  { among, order = "desc", ...filter }: Filter,
) {
  const before = top && BigInt(top.id) + (order === "desc" ? 1n : -1n);
  const query = { ...filter, order, after: before ? String(before) : undefined, limit: 300 };
  return useGet("/api/waits", !!top && among !== "ended" && { query }).data ?? [];
}

/** Boundary events and event sub-processes only listen: the instance is not at them. */
function Position({ definition, waits }: { definition: string; waits: Schema<"Wait">[] }) {
  const model = useModel(definition).data;
  const held = waits.filter(
    ({ kind, element }) =>
      kind === "incident" || !/^(boundary|start)Event$/.test(model?.element(element)?.type ?? ""),
  );
  const elements = new Map(held.map((wait) => [wait.element, wait]));
  return (
    <span class="chips">
      {[...elements.values()].slice(0, 4).map((wait) => (
        <span key={wait.element} class={wait.kind === "incident" ? "status danger" : "chip"}>
          {wait.kind === "incident" && "Incident at "}
          {model?.nameOf(wait.element)}
        </span>
      ))}
      {elements.size > 4 && <span class="faint">and more</span>}
    </span>
  );
}

export function InstanceList({ filter }: { filter: Filter }) {
  const [top, setTop] = useState<Schema<"Instance">>();
  const waits = useWaitsFrom(top, filter);
  return (
    <PagedTable
      label="Instances"
      from="/api/instances"
      input={{ query: { order: "desc", ...filter } }}
      next={afterId}
      onTop={setTop}
      keyOf={keyById}
      columns={[
        { title: "Instance", cell: (row) => <InstanceLink {...row} /> },
        !filter.definition && {
          title: "Definition",
          cell: (row) => <DefinitionLink id={row.definition} />,
        },
        { title: "State", cell: (row) => <Status is={row.state} /> },
        filter.among !== "ended" && {
          title: "Waits at",
          look: "wide",
          cell: ({ id, definition }) => (
            <Position
              definition={definition}
              waits={waits.filter(({ instance }) => instance === id)}
            />
          ),
        },
        { title: "Started", cell: (row) => <Time at={row.started} /> },
        !!filter.among && { title: "Ended", cell: (row) => <Time at={row.ended} /> },
        !!filter.among && { title: "Duration", look: "number", cell: lifetime },
      ]}
      empty={
        <Nothing title="No instances">
          Start one from a definition, or send a message that starts one.
        </Nothing>
      }
    />
  );
}

interface AtElement {
  scope: Scope;
  /** Nothing is there, so the engine is spared the search. */
  vacant: boolean;
  /** Each has a wait of this kind. Waits are indexed by kind and element, and executions are not. */
  kind?: "task" | "job";
}

export function ExecutionList({ scope, vacant, kind }: AtElement) {
  const empty = <Nothing title="No instances" />;
  if (vacant) return empty;
  const query = { ...scope, kind };
  return (
    <PagedTable
      label="Instances"
      from={kind ? "/api/waits" : "/api/executions"}
      input={{ query }}
      next={afterInstance}
      keyOf={keyById}
      columns={[...placeColumns(scope), elementColumn]}
      empty={empty}
    />
  );
}
