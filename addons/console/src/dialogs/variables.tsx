import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call, type Variables } from "../api/client";
import { readValue, writeValue } from "../api/json";
import { TextArea, TextField, useFields } from "../ui/fields";
import { Dialog } from "../ui/overlays";
import { readEntries, typeOfText, VariablesEditor, type Entry } from "../ui/VariablesEditor";

interface Props {
  title: string;
  verb: string;
  command: (variables: Variables) => Promise<ComponentChildren>;
  children?: ComponentChildren;
}

/** For a command that carries variables. */
export function DialogWithVariables({ command, children, ...dialog }: Props) {
  const [entries, setEntries] = useState<Entry[]>([]);
  return (
    <Dialog {...dialog} command={() => command(readEntries(entries))}>
      {children}
      <VariablesEditor label="Variables" entries={entries} onChange={setEntries} />
    </Dialog>
  );
}

const change = (id: string, body: { variables?: Variables; remove?: string[] }) =>
  call("patch", "/api/instances/{id}/variables", { path: { id }, body });

/** With no name, it adds a variable. */
export function SetVariable(props: { instance: string; name?: string; value?: unknown }) {
  const [{ name, text }, bind] = useFields({
    name: props.name ?? "",
    text: props.name === undefined ? "" : writeValue(props.value, 2),
  });
  const save = async () => {
    await change(props.instance, { variables: { [name]: readValue(text) } });
    return `${name} is set.`;
  };
  return (
    <Dialog title={props.name ? `Change ${name}` : "Add a variable"} verb="Save" command={save}>
      {props.name === undefined && <TextField label="Name" required {...bind("name")} />}
      <TextArea label="Value" hint={`Text or JSON. Type: ${typeOfText(text)}`} {...bind("text")} />
    </Dialog>
  );
}

export function RemoveVariable({ instance, name }: { instance: string; name: string }) {
  const remove = () => change(instance, { remove: [name] }).then(() => `${name} is removed.`);
  return (
    <Dialog title={`Remove ${name}?`} verb="Remove" danger command={remove}>
      <p>An expression that needs it will cause an incident.</p>
    </Dialog>
  );
}
