import { useCatalog } from "../api/catalog";
import type { Schema } from "../api/client";
import { Undeploy } from "../dialogs/definitions";
import { keyById } from "../lists/columns";
import { fileName } from "../ui/format";
import { Page } from "../ui/layout";
import { DialogButton } from "../ui/overlays";
import { Empty } from "../ui/states";
import { PagedTable } from "../ui/Table";
import { DefinitionLink, Time } from "../ui/values";
import { DropZone } from "./deploying";

function Contents({ id, files }: Schema<"StoredDeployment">) {
  const definitions = useCatalog().all.filter(({ deployment }) => deployment === id);
  const others = files.filter((name) => !definitions.some(({ file }) => file === name));
  return (
    <span class="chips">
      {definitions.map((definition) => (
        <span key={definition.id} class="chip" title={definition.file}>
          <DefinitionLink id={definition.id} />
        </span>
      ))}
      {others.map((name) => (
        <span key={name} class="chip faint">
          {fileName(name)}
        </span>
      ))}
    </span>
  );
}

export function DeploymentsPage() {
  return (
    <Page title="Deployments">
      <DropZone title="Files that are dropped together deploy together, or not at all" />
      <div class="card">
        <PagedTable
          label="Deployments"
          from="/api/deployments"
          input={{ query: { order: "desc" } }}
          keyOf={keyById}
          columns={[
            { title: "Deployment", cell: (row) => `${row.id} ${row.name}` },
            { title: "Contents", look: "wide", cell: (row) => <Contents {...row} /> },
            { title: "Deployed", cell: (row) => <Time at={row.time} /> },
            {
              title: "Actions",
              look: "actions",
              cell: (row) => (
                <DialogButton opens={<Undeploy deployment={row} />}>Remove…</DialogButton>
              ),
            },
          ]}
          empty={<Empty title="No deployments" />}
        />
      </div>
    </Page>
  );
}
