import { titleOf, total, useCatalog, versionOf, type Definition } from "../api/catalog";
import { useGet } from "../api/live";
import { keyById } from "../lists/columns";
import { href, type Route } from "../route";
import { Filters, TextFilter } from "../ui/filters";
import { compact } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Page } from "../ui/layout";
import { Empty } from "../ui/states";
import { given, Table } from "../ui/Table";
import { Count, Status } from "../ui/values";
import { DeployButton, DropZone } from "./deploying";

function Tile(props: { label: string; count?: number; to: string; danger?: boolean }) {
  return (
    <a class={props.danger && props.count ? "tile card danger" : "tile card"} href={props.to}>
      <span>{props.label}</span>
      <strong>{props.count?.toLocaleString() ?? "–"}</strong>
    </a>
  );
}

function Totals() {
  const { all } = useCatalog();
  const tasks = useGet("/api/tasks/count").data?.count;
  const buffered = useGet("/api/buffered/count").data?.count;
  return (
    <div class="tiles">
      <Tile label="Unfinished instances" count={total(all, "instances")} to={href("instances")} />
      <Tile label="Incidents" count={total(all, "incidents")} to={href("incidents")} danger />
      <Tile label="Open tasks" count={tasks} to={href("tasks")} />
      <Tile label="Buffered messages" count={buffered} to={href("undelivered")} />
    </div>
  );
}

const versionsShown = 4;

function Versions({ versions }: { versions: Definition[] }) {
  const hidden = versions.length - versionsShown;
  return (
    <span class="chips">
      {versions.slice(0, versionsShown).map((version) => (
        <a key={version.id} class="chip" href={href(`definitions/${version.id}`)}>
          {versionOf(version)}
          {versions.length > 1 && <span class="faint"> ({compact(version.instances)})</span>}
        </a>
      ))}
      {hidden > 0 && (
        <a href={href(`definitions/${versions[0]?.id ?? ""}`, { tab: "versions" })}>
          {hidden} more
        </a>
      )}
    </span>
  );
}

function Name({ definition }: { definition: Definition }) {
  return (
    <span class="pair">
      <a class="pair" href={href(`definitions/${definition.id}`)} title={definition.kind}>
        <Icon name={definition.kind} />
        <span>{titleOf(definition)}</span>
      </a>
      {definition.suspended && <Status is="suspended" />}
    </span>
  );
}

export function DefinitionsPage({ query }: Route) {
  const catalog = useCatalog();
  const sought = (query.find ?? "").toLowerCase();
  const matches = ({ name, key, versionTag }: Definition) =>
    [name, key, versionTag].some((text) => text.toLowerCase().includes(sought));
  const rows = catalog.latest
    .map((latest) => ({ id: latest.id, latest, versions: catalog.versionsOf(latest) }))
    .filter(({ versions }) => versions.some(matches));

  if (catalog.all.length === 0) {
    return (
      <Page title="Definitions">
        <DropZone title="Nothing is deployed yet" />
      </Page>
    );
  }
  return (
    <Page title="Definitions" actions={<DeployButton />}>
      <Totals />
      <div class="card">
        <Filters>
          <TextFilter name="find" label="Name, key or tag" eager />
        </Filters>
        <Table
          label="Definitions"
          rows={given(rows)}
          keyOf={keyById}
          columns={[
            { title: "Name", cell: ({ latest }) => <Name definition={latest} /> },
            { title: "Key", cell: ({ latest }) => <code class="faint">{latest.key}</code> },
            {
              title: "Versions",
              look: "wide",
              cell: (row) => <Versions versions={row.versions} />,
            },
            {
              title: "Instances",
              look: "number",
              cell: ({ versions }) => <Count of={total(versions, "instances")} />,
            },
            {
              title: "Incidents",
              look: "number",
              cell: ({ versions }) => <Count of={total(versions, "incidents")} danger />,
            },
          ]}
          empty={<Empty title="No name, key or tag contains this" />}
        />
      </div>
    </Page>
  );
}
