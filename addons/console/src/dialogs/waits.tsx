import { call, type Schema } from "../api/client";
import { TextField, useFields } from "../ui/fields";
import { capitalized } from "../ui/format";
import { Fact } from "../ui/layout";
import { CommandButton, Dialog } from "../ui/overlays";
import { InstanceLink } from "../ui/values";
import { DialogWithVariables } from "./variables";

type Wait = Schema<"Wait">;

const nameOf = (wait: { name: string; element: string }) => wait.name || wait.element;

export function CompleteTask({ task }: { task: Wait & { description?: string } }) {
  return (
    <DialogWithVariables
      title={`Complete “${nameOf(task)}”`}
      verb="Complete"
      command={async (variables) => {
        await call("post", "/api/tasks/{id}/complete", { path: task, body: { variables } });
        return `“${nameOf(task)}” is completed.`;
      }}
    >
      <Fact name="Instance">
        {task.businessKey} #{task.instance}
      </Fact>
      {task.description && <p>{task.description}</p>}
    </DialogWithVariables>
  );
}

export function AssignTask({ task }: { task: Schema<"Task"> }) {
  const [{ assignee }, bind] = useFields({ assignee: task.assignee });
  const assign = async () => {
    await call("post", "/api/tasks/{id}/assign", { path: task, body: { assignee } });
    return `“${nameOf(task)}” is assigned to ${assignee || "no one"}.`;
  };
  return (
    <Dialog title={`Assign “${nameOf(task)}”`} verb="Assign" command={assign}>
      <TextField
        label="Assignee"
        hint="Leave it empty for no one."
        suggestions={task.candidateUsers}
        {...bind("assignee")}
      />
    </Dialog>
  );
}

export function TriggerWait({ wait }: { wait: Wait }) {
  return (
    <DialogWithVariables
      title={`Trigger “${nameOf(wait)}”`}
      verb="Trigger"
      command={async (variables) => {
        await call("post", "/api/waits/{id}/trigger", { path: wait, body: { variables } });
        return (
          <>
            <InstanceLink id={wait.instance} businessKey={wait.businessKey} /> has moved on.
          </>
        );
      }}
    >
      <p>This ends the wait in this instance, and reaches no other.</p>
    </DialogWithVariables>
  );
}

export function Reschedule({ timer }: { timer: Wait }) {
  const [{ time }, bind] = useFields({ time: "" });
  const reschedule = async () => {
    const due = (time ? new Date(time) : new Date()).toISOString();
    await call("post", "/api/waits/{id}/reschedule", { path: timer, body: { due } });
    return time ? "The timer is rescheduled." : "The timer is due now.";
  };
  return (
    <Dialog
      title="Reschedule the timer"
      verb={time ? "Reschedule" : "Fire now"}
      command={reschedule}
    >
      <TextField
        type="datetime-local"
        label="Due"
        hint="In your time zone. Leave it empty to fire the timer now."
        {...bind("time")}
      />
    </Dialog>
  );
}

export function ActOnPlanItem(props: {
  item: Schema<"PlanItem">;
  action: Schema<"PlanItem">["actions"][number];
}) {
  const { item, action } = props;
  const verb = capitalized(action);
  return (
    <DialogWithVariables
      title={`${verb} “${nameOf(item)}”`}
      verb={verb}
      command={async (variables) => {
        await call("post", "/api/plan-items/{id}/act", { path: item, body: { action, variables } });
        return `${verb} “${nameOf(item)}”: done.`;
      }}
    />
  );
}

export const retryIncident = (id: string): Promise<undefined> =>
  call("post", "/api/incidents/{id}/retry", { path: { id } });

export function RetryButton({ incident }: { incident: Wait }) {
  const retry = async () => {
    await retryIncident(incident.id);
    const query = { instance: incident.instance, element: incident.element, limit: 1 };
    const [again] = await call("get", "/api/incidents", { query });
    return again ? `Retried, but the element has an incident: ${again.message}` : "Retried.";
  };
  return <CommandButton command={retry}>Retry</CommandButton>;
}
