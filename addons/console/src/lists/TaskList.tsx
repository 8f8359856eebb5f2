import type { Input, Schema } from "../api/client";
import { AssignTask, CompleteTask } from "../dialogs/waits";
import { Nothing } from "../ui/filters";
import { DialogButton } from "../ui/overlays";
import { afterInstance, PagedTable } from "../ui/Table";
import { None, Status, Time } from "../ui/values";
import { keyById, placeColumns, sinceColumn } from "./columns";

type Task = Schema<"Task">;

function Assignee({ assignee, candidateUsers, candidateGroups }: Task) {
  const candidates = [...candidateUsers, ...candidateGroups].join(", ");
  if (assignee) return <>{assignee}</>;
  return candidates ? <span class="faint">offered to {candidates}</span> : <None />;
}

function Actions({ task }: { task: Task }) {
  if (task.suspended) return <Status is="suspended" />;
  return (
    <>
      <DialogButton opens={<AssignTask task={task} />}>Assign…</DialogButton>
      <DialogButton opens={<CompleteTask task={task} />}>Complete…</DialogButton>
    </>
  );
}

export function TaskList({ filter = {} }: { filter: Input<"get", "/api/tasks">["query"] }) {
  return (
    <PagedTable
      label="Tasks"
      from="/api/tasks"
      input={{ query: filter }}
      next={afterInstance}
      keyOf={keyById}
      columns={[
        { title: "Task", cell: (task) => task.name || task.element },
        ...placeColumns(filter),
        { title: "Assignee", cell: (task) => <Assignee {...task} /> },
        sinceColumn,
        { title: "Due", cell: (task) => <Time at={task.due} /> },
        { title: "Actions", look: "actions", cell: (task) => <Actions task={task} /> },
      ]}
      empty={
        <Nothing title="No open tasks">User and human tasks show here until completed.</Nothing>
      }
    />
  );
}
