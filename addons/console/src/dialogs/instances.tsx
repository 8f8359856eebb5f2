import { call, type Schema } from "../api/client";
import type { Model } from "../diagram/model";
import { SelectField, TextField, useFields, type Choices } from "../ui/fields";
import { Dialog } from "../ui/overlays";

type Instance = Schema<"Instance">;

export function CancelInstance({ instance }: { instance: Instance }) {
  const [query, bind] = useFields({ reason: "" });
  const cancel = async () => {
    await call("delete", "/api/instances/{id}", { path: instance, query });
    return "The instance is cancelled.";
  };
  const name = instance.businessKey || `#${instance.id}`;
  return (
    <Dialog title={`Cancel ${name}?`} verb="Cancel the instance" danger command={cancel}>
      <p>It ends for good, with the processes and cases that it has called and waits for.</p>
      <TextField label="Reason" {...bind("reason")} />
    </Dialog>
  );
}

export function elementChoices(model: Model, ids = model.elements.map(({ id }) => id)): Choices {
  return [...new Set(ids)].map((id) => {
    const name = model.nameOf(id);
    return [id, name === id ? id : `${name} (${id})`];
  });
}

export function MoveToken(props: { instance: Instance; model: Model; active: string[] }) {
  const { instance, model, active } = props;
  const [{ from, to }, bind] = useFields({ from: active.at(-1) ?? "", to: "" });
  const move = async () => {
    if (!from && !to) throw new Error("Expected an element to cancel or to start, found neither.");
    const body = { cancel: from ? [from] : [], startBefore: to ? [to] : [] };
    await call("post", "/api/instances/{id}/move", { path: instance, body });
    return "The token has moved.";
  };
  const nothing = ["", "Nothing"] as const;
  return (
    <Dialog title="Move a token" verb="Move" command={move}>
      <SelectField
        label="Cancel what is at"
        choices={[nothing, ...elementChoices(model, active)]}
        {...bind("from")}
      />
      <SelectField
        label="Start before"
        choices={[nothing, ...elementChoices(model)]}
        {...bind("to")}
      />
    </Dialog>
  );
}
