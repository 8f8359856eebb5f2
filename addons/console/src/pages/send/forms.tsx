import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useCatalog } from "../../api/catalog";
import { call, type Variables } from "../../api/client";
import { parseJson } from "../../api/json";
import { useGet } from "../../api/live";
import { useLatestModels } from "../../diagram/model";
import { oneOf, type Query } from "../../route";
import { Checkbox, SelectField, TextArea, TextField, useFields } from "../../ui/fields";
import { readDuration } from "../../ui/format";
import { Empty, Loading } from "../../ui/states";
import { entriesOf, readEntries, VariablesEditor, type Entry } from "../../ui/VariablesEditor";
import { EventFields, readFields, textsOf } from "../../ui/EventFields";
import { Composer } from "./Composer";

export interface FormProps {
  /** What a link filled in. */
  given: Query;
  tabs: ComponentChildren;
}

/** Names from the models, and some that are waited for now. */
function useNames(kind: "message" | "signal"): string[] {
  const waits = useGet("/api/waits", { query: { kind, limit: 200 } }, { every: Infinity }).data;
  const declared = useLatestModels().data?.flatMap((model) => model.names[kind]);
  return [...(declared ?? []), ...(waits ?? []).map((wait) => wait.name)];
}

const optionalDuration = (text: string) => (text ? readDuration(text) : undefined);
const timeToLiveField = {
  label: "Buffer for",
  placeholder: "15 min",
  hint: "If nothing waits yet",
};
const requestIdField = { label: "Request id", hint: "A repeat with this id has no effect" };

export function MessageForm({ given, tabs }: FormProps) {
  const [fields, bind] = useFields({
    name: given.name ?? "",
    businessKey: given.businessKey ?? "",
    correlationKey: given.correlationKey ?? "",
    instance: given.instance ?? "",
    versionTag: "",
    timeToLive: "",
    messageId: "",
    reach: "",
    all: "",
  });
  const [variables, setVariables] = useState<Entry[]>([]);
  const [filters, setFilters] = useState(() => entriesOf(givenFields(given.fields)));
  const compose = () => {
    if (!fields.name) return undefined;
    return {
      ...fields,
      businessKey: fields.businessKey || undefined,
      correlationKey: fields.correlationKey || undefined,
      versionTag: fields.versionTag || undefined,
      instance: fields.instance.replace(/^#/, "") || undefined,
      timeToLive: optionalDuration(fields.timeToLive),
      reach: oneOf(["waits_only", "start_only"], fields.reach),
      all: fields.all !== "",
      variables: readEntries(variables),
      variablesEqual: filters.some(({ name, text }) => name || text)
        ? readEntries(filters)
        : undefined,
    };
  };
  return (
    <Composer
      noun="message"
      tabs={tabs}
      compose={compose}
      explain={(body, signal) => call("post", "/api/messages/explain", { body }, signal)}
      send={(body) => call("post", "/api/messages", { body })}
    >
      <TextField label="Name" suggestions={useNames("message")} {...bind("name")} />
      <div class="fields">
        <TextField label="Business key" {...bind("businessKey")} />
        <TextField label="Version tag" suggestions={useCatalog().tags} {...bind("versionTag")} />
        <TextField label="Correlation key" {...bind("correlationKey")} />
        <TextField label="Instance id" {...bind("instance")} />
      </div>
      <VariablesEditor label="Only where variables equal" entries={filters} onChange={setFilters} />
      <VariablesEditor label="Variables to set" entries={variables} onChange={setVariables} />
      <div class="fields">
        <TextField {...timeToLiveField} {...bind("timeToLive")} />
        <TextField {...requestIdField} label="Message id" {...bind("messageId")} />
        <SelectField
          label="May reach"
          choices={[
            ["", "A wait, or else a start event"],
            ["waits_only", "Only waits"],
            ["start_only", "Only a start event"],
          ]}
          {...bind("reach")}
        />
        <Checkbox label="Deliver to every match" {...bind("all")} />
      </div>
    </Composer>
  );
}

export function SignalForm({ given, tabs }: FormProps) {
  const [fields, bind] = useFields({ name: given.name ?? "", requestId: "" });
  const [variables, setVariables] = useState<Entry[]>([]);
  return (
    <Composer
      noun="signal"
      tabs={tabs}
      compose={() => (fields.name ? { ...fields, variables: readEntries(variables) } : undefined)}
      explain={(body, signal) => call("post", "/api/signals/explain", { body }, signal)}
      send={(body) => call("post", "/api/signals", { body })}
    >
      <TextField
        label="Name"
        hint="It reaches every wait and start event of this name."
        suggestions={useNames("signal")}
        {...bind("name")}
      />
      <VariablesEditor label="Variables to set" entries={variables} onChange={setVariables} />
      <TextField {...requestIdField} {...bind("requestId")} />
    </Composer>
  );
}

function givenFields(json = "{}"): Variables {
  try {
    return { ...(parseJson(json) as Variables) };
  } catch {
    return {};
  }
}

export function EventForm({ given, tabs }: FormProps) {
  const events = useGet("/api/event-definitions", { query: { limit: 1000 } }).data;
  const channels = useGet("/api/channels", { query: { limit: 1000 } }).data ?? [];
  const inbound = channels.filter(({ direction }) => direction === "inbound");
  const [fields, bind] = useFields({
    key: given.name ?? "",
    channel: "",
    body: "",
    timeToLive: "",
    requestId: "",
  });
  const [texts, setTexts] = useState(() => textsOf(givenFields(given.fields)));
  const event = events?.find(({ key }) => key === fields.key) ?? events?.[0];
  const compose = () => {
    const { channel, body, requestId } = fields;
    const options = { requestId, timeToLive: optionalDuration(fields.timeToLive) };
    if (channel) return body ? { channel, body, ...options } : undefined;
    return event && { key: event.key, payload: readFields(event.fields, texts), ...options };
  };
  return (
    <Composer
      noun="event"
      tabs={tabs}
      compose={compose}
      explain={(body, signal) => call("post", "/api/events/explain", { body }, signal)}
      send={(body) => call("post", "/api/events", { body })}
    >
      {!events && <Loading />}
      {events?.length === 0 && (
        <Empty title="No event is defined">Deploy an .event file to define one.</Empty>
      )}
      <div class="fields">
        {event && !fields.channel && (
          <SelectField
            label="Event"
            choices={events?.map(({ key }) => [key, key]) ?? []}
            {...bind("key")}
            value={event.key}
          />
        )}
        {inbound.length > 0 && (
          <SelectField
            label="Given as"
            choices={[
              ["", "Fields"],
              ...inbound.map(({ key }) => [key, `A raw body for the channel ${key}`] as const),
            ]}
            {...bind("channel")}
          />
        )}
      </div>
      {fields.channel && <TextArea label="Body" {...bind("body")} />}
      {event && !fields.channel && (
        <EventFields fields={event.fields} texts={texts} onChange={setTexts} />
      )}
      <div class="fields">
        <TextField {...timeToLiveField} {...bind("timeToLive")} />
        <TextField {...requestIdField} {...bind("requestId")} />
      </div>
    </Composer>
  );
}
