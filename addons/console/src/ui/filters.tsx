// Filters above a list. Each is bound to a parameter of the URL.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { titleOf, useCatalog } from "../api/catalog";
import { href, setQuery, useRoute, type Query } from "../route";
import { Select, type Choices } from "./fields";
import { Empty } from "./states";

const isFiltered = (query: Query) => Object.keys(query).some((name) => name !== "tab");

export function Filters({ children }: { children: ComponentChildren }) {
  const { section, query } = useRoute();
  return (
    <div class="filters" role="search">
      {children}
      {isFiltered(query) && <a href={href(section, { tab: query.tab })}>Clear</a>}
    </div>
  );
}

/** Applies on Enter or on leaving it, since a search can be costly; `eager` on each keystroke. */
export function TextFilter(props: { name: string; label: string; eager?: boolean }) {
  const { name, label, eager } = props;
  const applied = useRoute().query[name] ?? "";
  const [draft, setDraft] = useState(applied);
  useEffect(() => setDraft(applied), [applied]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={draft}
      onInput={({ currentTarget: { value } }) => {
        setDraft(value);
        if (eager || !value) setQuery({ [name]: value });
      }}
      onChange={(event) => setQuery({ [name]: event.currentTarget.value })}
    />
  );
}

export function ChoiceFilter(props: { name: string; label: string; choices: Choices }) {
  return (
    <Select
      aria-label={props.label}
      choices={props.choices}
      value={useRoute().query[props.name] ?? ""}
      onChange={(value) => setQuery({ [props.name]: value })}
    />
  );
}

export function DefinitionFilter() {
  const keys: Choices = useCatalog().latest.map((latest) => [latest.key, titleOf(latest)]);
  return <ChoiceFilter name="key" label="Definition" choices={[["", "Any definition"], ...keys]} />;
}

/** The filters that all lists of instances and their parts have. See `instanceFilter`. */
export function InstanceFilters() {
  const { tags } = useCatalog();
  return (
    <>
      <TextFilter name="businessKey" label="Business key" />
      <DefinitionFilter />
      <ChoiceFilter
        name="tag"
        label="Version tag"
        choices={[["", "Any tag"], ...tags.map((tag) => [tag, tag] as const)]}
      />
    </>
  );
}

export function instanceFilter({ businessKey, key, tag }: Query) {
  return { businessKey, definitionKey: key, versionTag: tag };
}

/** Tells a list that is empty from one whose filters match nothing. */
export function Nothing({ title, children }: { title: string; children?: ComponentChildren }) {
  const { id, query } = useRoute();
  if (id && query.element) return <Empty title={`${title} at this element`} />;
  if (id || !isFiltered(query)) return <Empty title={title}>{children}</Empty>;
  return <Empty title="Nothing matches these filters">Names and keys must match exactly.</Empty>;
}
