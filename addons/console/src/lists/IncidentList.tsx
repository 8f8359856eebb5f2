import { call } from "../api/client";
import { RetryButton, retryIncident } from "../dialogs/waits";
import { Nothing } from "../ui/filters";
import { counted } from "../ui/format";
import { Dialog } from "../ui/overlays";
import { afterInstance, PagedTable } from "../ui/Table";
import { elementColumn, keyById, placeColumns, sinceColumn, type Scope } from "./columns";

export function IncidentList({ filter }: { filter: Scope }) {
  return (
    <PagedTable
      label="Incidents"
      from="/api/incidents"
      input={{ query: filter }}
      next={afterInstance}
      keyOf={keyById}
      columns={[
        ...placeColumns(filter),
        elementColumn,
        { title: "Message", look: "wide", cell: (row) => <div class="long">{row.message}</div> },
        sinceColumn,
        { title: "Actions", look: "actions", cell: (row) => <RetryButton incident={row} /> },
      ]}
      empty={
        <Nothing title="No incidents">
          A failed expression, an uncaught error or a job with no tries left would show here.
        </Nothing>
      }
    />
  );
}

const batch = 1000;

export function RetryAll({ filter }: { filter: Scope }) {
  const retry = async () => {
    const incidents = await call("get", "/api/incidents", { query: { ...filter, limit: batch } });
    const outcomes = await Promise.allSettled(incidents.map(({ id }) => retryIncident(id)));
    const refused = outcomes.filter(({ status }) => status === "rejected").length;
    const retried = `Retried ${counted(incidents.length - refused, "incident")}.`;
    return refused > 0 ? `${retried} ${refused} could not be retried.` : retried;
  };
  return (
    <Dialog title="Retry all?" verb="Retry all" command={retry}>
      <p>
        This retries the incidents that match the filters, up to the oldest {batch.toLocaleString()}
        . Those whose cause is not mended will come back.
      </p>
    </Dialog>
  );
}
