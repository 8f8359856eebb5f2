import { useRef } from "preact/hooks";
import type { Variables } from "../api/client";
import { readValue, typeName, writeValue } from "../api/json";
import { IconButton } from "./Icon";

export interface Entry {
  name: string;
  text: string;
}

export const entriesOf = (variables: Variables): Entry[] =>
  Object.entries(variables).map(([name, value]) => ({ name, text: writeValue(value) }));

/** Throws for a value that has no name, a name that is used twice, or broken JSON. */
export function readEntries(entries: Entry[]): Variables {
  const variables = new Map<string, unknown>();
  for (const { name, text } of entries) {
    if (!name && text) throw new Error(`Expected a name for the value ${text}, found none.`);
    if (variables.has(name)) throw new Error(`Expected each name once, found ${name} twice.`);
    if (name) variables.set(name, readValue(text));
  }
  return Object.fromEntries(variables);
}

export function typeOfText(text: string): string {
  try {
    return typeName(readValue(text));
  } catch {
    return "invalid";
  }
}

interface Props {
  label: string;
  entries: Entry[];
  onChange: (entries: Entry[]) => void;
}

/** Rows of names and values, with an empty one at the end to type in. */
export function VariablesEditor({ label, entries, onChange }: Props) {
  const group = useRef<HTMLFieldSetElement>(null);
  const rows = [...entries, { name: "", text: "" }];
  const change = (index: number, entry: Entry) =>
    onChange([...entries.slice(0, index), entry, ...entries.slice(index + 1)]);
  const remove = (index: number) => {
    group.current?.querySelectorAll("input")[2 * index]?.focus();
    onChange(entries.filter((_, each) => each !== index));
  };
  return (
    <fieldset class="variables" ref={group}>
      <legend>{label}</legend>
      {rows.map((entry, index) => (
        <div key={index}>
          <input
            aria-label={`${label}: name ${index + 1}`}
            placeholder="Name"
            spellcheck={false}
            value={entry.name}
            onInput={(event) => change(index, { ...entry, name: event.currentTarget.value })}
          />
          <input
            aria-label={`${label}: value ${index + 1}`}
            placeholder="Text or JSON"
            spellcheck={false}
            value={entry.text}
            onInput={(event) => change(index, { ...entry, text: event.currentTarget.value })}
          />
          <small data-type={typeOfText(entry.text)}>{entry.name && typeOfText(entry.text)}</small>
          {index < entries.length && (
            <IconButton icon="close" label={`Remove ${entry.name}`} onClick={() => remove(index)} />
          )}
        </div>
      ))}
    </fieldset>
  );
}
