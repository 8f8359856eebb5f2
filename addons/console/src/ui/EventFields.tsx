import type { Schema, Variables } from "../api/client";
import { readValue } from "../api/json";
import { TextField } from "./fields";

type Fields = Schema<"EventField">[];

/** What is typed in each field, by its name. */
export type Texts = ReadonlyMap<string, string>;

export function textsOf(values: Variables): Texts {
  const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  return new Map(Object.entries(values).map(([name, value]) => [name, text(value)]));
}

/** The fields that are filled in. The engine checks each against its declared type. */
export function readFields(fields: Fields, texts: Texts): Variables {
  return Object.fromEntries(
    fields.flatMap(({ name, type }) => {
      const text = texts.get(name);
      return text ? [[name, type === "string" ? text : readValue(text)]] : [];
    }),
  );
}

export function EventFields(props: {
  fields: Fields;
  texts: Texts;
  onChange: (texts: Texts) => void;
}) {
  const { fields, texts, onChange } = props;
  return (
    <div class="fields">
      {fields.map(({ name, type, correlates }) => (
        <TextField
          key={name}
          label={name}
          placeholder={correlates ? `${type}, correlates` : type}
          value={texts.get(name) ?? ""}
          onChange={(text) => onChange(new Map(texts).set(name, text))}
        />
      ))}
    </div>
  );
}
