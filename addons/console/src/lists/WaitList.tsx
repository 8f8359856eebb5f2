import type { Input, Schema } from "../api/client";
import { CompleteTask, Reschedule, RetryButton, TriggerWait } from "../dialogs/waits";
import { href } from "../route";
import { Nothing } from "../ui/filters";
import { DialogButton } from "../ui/overlays";
import { afterInstance, PagedTable } from "../ui/Table";
import { InstanceLink, Pairs, Status, Time } from "../ui/values";
import { elementColumn, keyById, placeColumns, sinceColumn } from "./columns";

type Wait = Schema<"Wait">;

function Awaited({ wait }: { wait: Wait }) {
  const { name, correlationKey, correlation, callee, due } = wait;
  const keys = correlationKey ? { correlationKey } : correlation;
  return (
    <span class="row">
      {name && <code>{name}</code>}
      {Object.keys(keys).length > 0 && <Pairs of={keys} />}
      {callee && <InstanceLink id={callee} />}
      {due && (
        <span>
          due <Time at={due} />
        </span>
      )}
    </span>
  );
}

/** The form for sending, filled in so that it reaches this wait. */
function sendLink({ kind, name, instance, correlationKey, correlation }: Wait): string {
  if (kind === "message") return href("send", { kind, name, instance, correlationKey });
  return href("send", { kind, name, fields: kind === "event" ? JSON.stringify(correlation) : "" });
}

function Action({ wait }: { wait: Wait }) {
  if (wait.suspended) return <Status is="suspended" />;
  switch (wait.kind) {
    case "message":
    case "signal":
    case "event":
      return (
        <a class="button" href={sendLink(wait)}>
          Send…
        </a>
      );
    case "task":
      return <DialogButton opens={<CompleteTask task={wait} />}>Complete…</DialogButton>;
    case "receive":
    case "listener":
    case "enabled":
      return <DialogButton opens={<TriggerWait wait={wait} />}>Trigger…</DialogButton>;
    case "timer":
      return <DialogButton opens={<Reschedule timer={wait} />}>Reschedule…</DialogButton>;
    case "incident":
      return <RetryButton incident={wait} />;
    default:
      return null;
  }
}

export function WaitList({ filter = {} }: { filter: Input<"get", "/api/waits">["query"] }) {
  return (
    <PagedTable
      label="Waits"
      from="/api/waits"
      input={{ query: filter }}
      next={afterInstance}
      keyOf={keyById}
      columns={[
        ...placeColumns(filter),
        elementColumn,
        { title: "Kind", cell: (wait) => <Status is={wait.kind} /> },
        { title: "Waits for", look: "wide", cell: (wait) => <Awaited wait={wait} /> },
        sinceColumn,
        { title: "Actions", look: "actions", cell: (wait) => <Action wait={wait} /> },
      ]}
      empty={
        <Nothing title="Nothing waits">
          Messages, signals, events, timers, tasks and jobs show here while they are awaited.
        </Nothing>
      }
    />
  );
}
