import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";

interface Bound {
  value: string;
  onChange: (value: string) => void;
}

/** The texts of a form, and a function that binds a field to one of them. */
export function useFields<Name extends string>(
  initial: Record<Name, string>,
): [Record<Name, string>, (name: Name) => Bound] {
  const [values, setValues] = useState(initial);
  const bind = (name: Name): Bound => ({
    value: values[name],
    onChange: (value) => setValues((old) => ({ ...old, [name]: value })),
  });
  return [values, bind];
}

interface Labelled {
  label: string;
  hint?: string;
}

function Field(props: Labelled & { children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.children(id)}
      {props.hint && <small id={`${id}-hint`}>{props.hint}</small>}
    </div>
  );
}

interface TextProps extends Labelled, Bound {
  placeholder?: string;
  required?: boolean;
  suggestions?: string[];
}

export function TextField(props: TextProps & { type?: "datetime-local" }) {
  const { label, hint, onChange, suggestions, ...input } = props;
  return (
    <Field label={label} hint={hint}>
      {(id) => (
        <>
          <input
            {...input}
            id={id}
            list={suggestions && `${id}-list`}
            aria-describedby={hint && `${id}-hint`}
            autocomplete="off"
            spellcheck={false}
            onInput={(event) => onChange(event.currentTarget.value)}
          />
          <datalist id={`${id}-list`}>
            {[...new Set(suggestions)].map((text) => (
              <option key={text} value={text} />
            ))}
          </datalist>
        </>
      )}
    </Field>
  );
}

export function TextArea({ label, hint, value, onChange }: Labelled & Bound) {
  return (
    <Field label={label} hint={hint}>
      {(id) => (
        <textarea
          id={id}
          rows={Math.min(16, Math.max(3, value.split("\n").length))}
          spellcheck={false}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export type Choices = (readonly [value: string, label: string])[];

interface SelectProps extends Bound {
  choices: Choices;
  id?: string;
  "aria-label"?: string;
}

export function Select({ choices, onChange, ...select }: SelectProps) {
  return (
    <select {...select} onChange={(event) => onChange(event.currentTarget.value)}>
      {choices.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ label, hint, ...select }: Labelled & SelectProps) {
  return (
    <Field label={label} hint={hint}>
      {(id) => <Select id={id} {...select} />}
    </Field>
  );
}

/** Its value is "yes" or empty. */
export function Checkbox({ label, value, onChange }: Bound & { label: string }) {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={value !== ""}
        onChange={(event) => onChange(event.currentTarget.checked ? "yes" : "")}
      />
      {label}
    </label>
  );
}
