// The cards below an instance's diagram.

import type { Schema } from "../api/client";
import { typeName } from "../api/json";
import { useGet } from "../api/live";
import { RemoveVariable, SetVariable } from "../dialogs/variables";
import { ActOnPlanItem } from "../dialogs/waits";
import { keyById } from "../lists/columns";
import { capitalized, duration, spelledOut } from "../ui/format";
import { IconButton } from "../ui/Icon";
import { Card } from "../ui/layout";
import { DialogButton, openDialog } from "../ui/overlays";
import { Empty } from "../ui/states";
import { afterInstance, given, PagedTable, Table } from "../ui/Table";
import { ElementName, Pairs, Status, Time } from "../ui/values";

interface Props {
  instance: Schema<"Instance">;
}

const inlineLength = 80;

function Value({ of }: { of: unknown }) {
  const text = JSON.stringify(of);
  if (text.length <= inlineLength) return <code title={typeName(of)}>{text}</code>;
  return (
    <details>
      <summary>
        <code>{text.slice(0, inlineLength)}…</code>
      </summary>
      <pre class="long">{typeof of === "string" ? of : JSON.stringify(of, null, 2)}</pre>
    </details>
  );
}

export function VariablesCard({ instance: { id, state } }: Props) {
  const live = useGet("/api/instances/{id}/variables", { path: { id } });
  const rows = live.data && Object.entries(live.data).sort(([a], [b]) => a.localeCompare(b));
  const editable = state === "running";
  return (
    <Card
      title="Variables"
      actions={editable && <DialogButton opens={<SetVariable instance={id} />}>Add…</DialogButton>}
    >
      <Table
        label="Variables"
        rows={{ ...live, data: rows }}
        keyOf={([name]) => name}
        columns={[
          { title: "Name", cell: ([name]) => <span title={name}>{name}</span> },
          { title: "Value", look: "wide", cell: ([, value]) => <Value of={value} /> },
          editable && {
            title: "Actions",
            look: "actions",
            cell: ([name, value]) => (
              <>
                <IconButton
                  icon="edit"
                  label={`Change ${name}`}
                  onClick={() =>
                    openDialog(<SetVariable instance={id} name={name} value={value} />)
                  }
                />
                <IconButton
                  icon="close"
                  label={`Remove ${name}`}
                  onClick={() => openDialog(<RemoveVariable instance={id} name={name} />)}
                />
              </>
            ),
          },
        ]}
        empty={<Empty title="No variables" />}
      />
    </Card>
  );
}

const scopesShown = 20;

/** What the executions at one element see, their local variables included. */
export function ScopesCard({ name, executions }: { name: string; executions: { id: string }[] }) {
  return (
    <Card title={`Variables seen at ${name}`}>
      <Table
        label="Executions"
        rows={given(executions.slice(0, scopesShown))}
        keyOf={keyById}
        columns={[
          { title: "Execution", cell: ({ id }) => id },
          { title: "Variables", look: "wide", cell: ({ id }) => <ScopeVariables id={id} /> },
        ]}
        empty={<Empty title="This element is not active" />}
      />
    </Card>
  );
}

function ScopeVariables({ id }: { id: string }) {
  return <Pairs of={useGet("/api/executions/{id}/variables", { path: { id } }).data ?? {}} />;
}

export function PlanItemsCard({ instance, element }: Props & { element?: string }) {
  const filter = { instance: instance.id, element };
  return (
    <Card title="Plan items">
      <PagedTable
        label="Plan items"
        from="/api/plan-items"
        input={{ query: filter }}
        next={afterInstance}
        keyOf={keyById}
        columns={[
          { title: "Item", cell: (item) => item.name || item.element },
          { title: "Type", cell: (item) => <span class="faint">{spelledOut(item.type)}</span> },
          { title: "State", cell: (item) => <Status is={item.state} /> },
          {
            title: "Actions",
            look: "actions",
            cell: (item) =>
              item.actions.map((action) => (
                <DialogButton key={action} opens={<ActOnPlanItem item={item} action={action} />}>
                  {`${capitalized(action)}…`}
                </DialogButton>
              )),
          },
        ]}
        empty={<Empty title="No plan items" />}
      />
    </Card>
  );
}

function Stay({ entered, left, cancelled }: Schema<"Activity">) {
  if (!left) return <Status is="active" />;
  const stay = duration(Date.parse(left) - Date.parse(entered));
  return <>{cancelled ? `cancelled after ${stay}` : stay}</>;
}

export function HistoryCard({ instance: { id, definition } }: Props) {
  return (
    <Card title="History">
      <PagedTable
        label="History"
        from="/api/instances/{id}/activities"
        input={{ path: { id } }}
        columns={[
          { title: "Element", cell: (row) => <ElementName definition={definition} {...row} /> },
          { title: "Type", cell: (row) => <span class="faint">{spelledOut(row.type)}</span> },
          { title: "Entered", cell: (row) => <Time at={row.entered} /> },
          { title: "Stayed", look: "number", cell: (row) => <Stay {...row} /> },
        ]}
        empty={
          <Empty title="Its path was not recorded">
            The engine records it when its history is set to <code>activities</code>.
          </Empty>
        }
      />
    </Card>
  );
}
