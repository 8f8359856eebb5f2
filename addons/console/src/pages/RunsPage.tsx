import { titleOf, useCatalog, versionOf } from "../api/catalog";
import { call, type Schema } from "../api/client";
import { useGet } from "../api/live";
import { DialogWithVariables } from "../dialogs/variables";
import { SelectField, TextField, useFields } from "../ui/fields";
import { Page } from "../ui/layout";
import { CommandButton, Dialog, DialogButton } from "../ui/overlays";
import { Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { Count, DefinitionLink, InstanceLink, None, Status } from "../ui/values";

type Run = Schema<"Run">;

interface Row {
  signalId: string;
  run?: Run;
}

async function control(signalId: string, state: Run["state"], definition?: string) {
  await call("put", "/api/runs/{signalId}", { path: { signalId }, body: { state, definition } });
  return `The run of ${signalId} is ${state}.`;
}

function StartRun({ signalId }: Row) {
  const versions = useCatalog()
    .all.filter((definition) => definition.signalId === signalId)
    .reverse();
  const [{ id }, bind] = useFields({ id: versions[0]?.id ?? "" });
  return (
    <Dialog
      title={`Start a run of ${signalId}`}
      verb="Start"
      command={() => control(signalId, "running", id)}
    >
      <SelectField
        label="Version"
        hint="The run keeps this version until it is stopped."
        choices={versions.map((each) => [each.id, `${titleOf(each)} ${versionOf(each)}`])}
        {...bind("id")}
      />
    </Dialog>
  );
}

function StopRun({ signalId }: Row) {
  return (
    <Dialog
      title={`Stop the run of ${signalId}?`}
      verb="Stop"
      danger
      command={() => control(signalId, "stopped")}
    >
      <p>
        Its records are cancelled, the queued ones too. Callers that wait for them get incidents.
      </p>
    </Dialog>
  );
}

function SendRecord({ signalId }: Row) {
  const [{ businessKey }, bind] = useFields({ businessKey: "" });
  return (
    <DialogWithVariables
      title={`Send a record to ${signalId}`}
      verb="Send"
      command={async (variables) => {
        const input = { path: { signalId }, body: { businessKey, variables } };
        const { receipt } = await call("post", "/api/runs/{signalId}/records", input);
        if (receipt.queued) return "The record is queued until the run resumes.";
        return ["Started ", receipt.started.map(({ instance }) => <InstanceLink id={instance} />)];
      }}
    >
      <TextField label="Business key" {...bind("businessKey")} />
    </DialogWithVariables>
  );
}

function Actions(row: Row) {
  const state = row.run?.state ?? "stopped";
  const paused = state === "paused";
  return (
    <>
      <DialogButton opens={<SendRecord {...row} />}>Send a record…</DialogButton>
      {state === "stopped" ? (
        <DialogButton opens={<StartRun {...row} />}>Start…</DialogButton>
      ) : (
        <>
          <CommandButton command={() => control(row.signalId, paused ? "running" : "paused")}>
            {paused ? "Resume" : "Pause"}
          </CommandButton>
          <DialogButton opens={<StopRun {...row} />}>Stop…</DialogButton>
        </>
      )}
    </>
  );
}

export function RunsPage() {
  const runs = useGet("/api/runs", { query: { limit: 1000 } });
  const signalIds = new Set(useCatalog().all.flatMap(({ signalId }) => signalId || []));
  const rows = [...signalIds].sort().map((signalId): Row => {
    return { signalId, run: runs.data?.find((run) => run.signalId === signalId) };
  });
  return (
    <Page title="Runs" about="The records sent to a signal ID belong to its run, on one version.">
      <div class="card">
        <Table
          label="Runs"
          rows={{ ...runs, data: runs.data && rows }}
          keyOf={(row) => row.signalId}
          columns={[
            { title: "Signal ID", cell: (row) => <code>{row.signalId}</code> },
            {
              title: "Version",
              cell: ({ run }) => (run ? <DefinitionLink id={run.definition} /> : <None />),
            },
            { title: "State", cell: ({ run }) => <Status is={run?.state ?? "never run"} /> },
            {
              title: "Running",
              look: "number",
              cell: ({ run }) => <Count of={run?.records ?? 0} />,
            },
            { title: "Queued", look: "number", cell: ({ run }) => <Count of={run?.queued ?? 0} /> },
            { title: "Actions", look: "actions", cell: (row) => <Actions {...row} /> },
          ]}
          empty={
            <Empty title="No process has a signal ID">
              Give one a <code>signalbox:signalId</code>, and it accepts a stream of records.
            </Empty>
          }
        />
      </div>
    </Page>
  );
}
