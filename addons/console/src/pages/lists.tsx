// The pages that list instances, or one kind of their parts, across all definitions.

import { readValue } from "../api/json";
import { IncidentList, RetryAll } from "../lists/IncidentList";
import { InstanceList } from "../lists/InstanceList";
import { TaskList } from "../lists/TaskList";
import { WaitList } from "../lists/WaitList";
import { total, useCatalog } from "../api/catalog";
import { oneOf, type Route } from "../route";
import { ChoiceFilter, Filters, instanceFilter, InstanceFilters, TextFilter } from "../ui/filters";
import { capitalized } from "../ui/format";
import { Page } from "../ui/layout";
import { DialogButton } from "../ui/overlays";
import { Empty } from "../ui/states";
import { typeOfText } from "../ui/VariablesEditor";

/** From `name=value`; null if it is not that. */
function variableFilter(typed = ""): string | undefined | null {
  if (!typed) return undefined;
  const [, name, text = ""] = /^([^=]+?) *= *(.*)$/.exec(typed) ?? [];
  if (!name || typeOfText(text) === "invalid") return null;
  return JSON.stringify({ [name]: readValue(text) });
}

export function InstancesPage({ query }: Route) {
  const variablesEqual = variableFilter(query.variable);
  return (
    <Page title="Instances">
      <div class="card">
        <Filters>
          <InstanceFilters />
          <ChoiceFilter
            name="state"
            label="State"
            choices={[
              ["", "Unfinished"],
              ["suspended", "Suspended"],
              ["ended", "Ended"],
              ["all", "Any state"],
            ]}
          />
          <TextFilter name="variable" label="Variable, as name=value" />
          <ChoiceFilter
            name="order"
            label="Order"
            choices={[
              ["", "Newest first"],
              ["asc", "Oldest first"],
            ]}
          />
        </Filters>
        {variablesEqual === null ? (
          <Empty title="The variable filter needs a name and a value">
            Write <code>orderId=17</code> for a number, or <code>orderId="17"</code> for text.
          </Empty>
        ) : (
          <InstanceList
            filter={{
              ...instanceFilter(query),
              variablesEqual,
              among: oneOf(["ended", "all"], query.state),
              suspended: query.state === "suspended" || undefined,
              order: oneOf(["asc"], query.order) ?? "desc",
            }}
          />
        )}
      </div>
    </Page>
  );
}

const waitKinds = [
  ...(["message", "signal", "event", "timer", "task", "job", "receive"] as const),
  ...(["listener", "enabled", "call", "child", "incident"] as const),
];

export function WaitsPage({ query }: Route) {
  const kinds = waitKinds.map((kind) => [kind, capitalized(kind)] as const);
  const filter = { ...instanceFilter(query), kind: oneOf(waitKinds, query.kind), name: query.name };
  return (
    <Page title="Waits" about="What instances wait for, under the names that they evaluated.">
      <div class="card">
        <Filters>
          <InstanceFilters />
          <ChoiceFilter name="kind" label="Kind" choices={[["", "Any kind"], ...kinds]} />
          <TextFilter name="name" label="Name" />
        </Filters>
        <WaitList filter={filter} />
      </div>
    </Page>
  );
}

export function TasksPage({ query }: Route) {
  const { assignee, candidateGroup } = query;
  return (
    <Page title="Tasks">
      <div class="card">
        <Filters>
          <InstanceFilters />
          <TextFilter name="assignee" label="Assignee" />
          <TextFilter name="candidateGroup" label="Candidate group" />
        </Filters>
        <TaskList filter={{ ...instanceFilter(query), assignee, candidateGroup }} />
      </div>
    </Page>
  );
}

export function IncidentsPage({ query }: Route) {
  const filter = instanceFilter(query);
  const any = total(useCatalog().all, "incidents") > 0;
  return (
    <Page
      title="Incidents"
      about="Each has stopped one element. Mend the cause, then retry."
      actions={any && <DialogButton opens={<RetryAll filter={filter} />}>Retry all…</DialogButton>}
    >
      <div class="card">
        <Filters>
          <InstanceFilters />
        </Filters>
        <IncidentList filter={filter} />
      </div>
    </Page>
  );
}
