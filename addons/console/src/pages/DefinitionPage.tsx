import { titleOf, useCatalog, versionOf, type Definition } from "../api/catalog";
import { call, type Schema } from "../api/client";
import { useGet } from "../api/live";
import { Diagram } from "../diagram/Diagram";
import { marksOfCounts } from "../diagram/marks";
import { useModel, type Model } from "../diagram/model";
import { Migrate, StartInstance, versionChoices } from "../dialogs/definitions";
import { keyById } from "../lists/columns";
import { IncidentList, RetryAll } from "../lists/IncidentList";
import { ExecutionList, InstanceList } from "../lists/InstanceList";
import { TaskList } from "../lists/TaskList";
import { WaitList } from "../lists/WaitList";
import { go, href, hrefWith, oneOf, setQuery, type Route } from "../route";
import { Select } from "../ui/fields";
import { compact, fileName, spelledOut } from "../ui/format";
import { Fact, Narrowed, Page, Tabs } from "../ui/layout";
import { CommandButton, DialogButton } from "../ui/overlays";
import { Empty, Loading } from "../ui/states";
import { given, Table } from "../ui/Table";
import { Count, Status } from "../ui/values";

type Counts = Schema<"ElementCount">[];

function Elements({ model, counts }: { model?: Model; counts: Counts }) {
  const countOf = new Map(counts.map((count) => [count.element, count]));
  return (
    <Table
      label="Elements"
      rows={given(model?.elements.map((element) => ({ ...countOf.get(element.id), ...element })))}
      keyOf={keyById}
      columns={[
        {
          title: "Element",
          cell: ({ id, name }) => <a href={hrefWith({ element: id, tab: "" })}>{name}</a>,
        },
        { title: "Id", cell: ({ id }) => <code class="faint">{id}</code> },
        { title: "Type", look: "wide", cell: ({ type }) => spelledOut(type) },
        {
          title: model?.definition.kind === "case" ? "Not ended" : "Active",
          look: "number",
          cell: (row) => <Count of={row.active ?? 0} />,
        },
        {
          title: "Incidents",
          look: "number",
          cell: (row) => <Count of={row.incidents ?? 0} danger />,
        },
      ]}
      empty={<Empty title="No elements" />}
    />
  );
}

function Versions({ versions }: { versions: Definition[] }) {
  return (
    <Table
      label="Versions"
      rows={given(versions)}
      keyOf={keyById}
      columns={[
        {
          title: "Version",
          cell: (row) => <a href={href(`definitions/${row.id}`)}>{versionOf(row)}</a>,
        },
        { title: "File", cell: (row) => fileName(row.file) },
        { title: "Starts", cell: (row) => <Status is={row.suspended ? "suspended" : "active"} /> },
        { title: "Instances", look: "number", cell: (row) => <Count of={row.instances} /> },
        { title: "Incidents", look: "number", cell: (row) => <Count of={row.incidents} danger /> },
      ]}
      empty={null}
    />
  );
}

function download({ definition, text }: Model) {
  const utf8 = text.replace(/^(\s*<\?xml[^>]*encoding\s*=\s*["'])[^"']*/, "$1UTF-8");
  const url = URL.createObjectURL(new Blob([utf8], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), {
    href: url,
    download: fileName(definition.file),
  }).click();
  URL.revokeObjectURL(url);
}

function Actions({ definition, model }: { definition: Definition; model?: Model }) {
  const { suspended, instances } = definition;
  const canMigrate = useCatalog().versionsOf(definition).length > 1 && instances > 0;
  const toggle = async () => {
    const verb = suspended ? "resume" : "suspend";
    await call("post", `/api/definitions/{id}/${verb}`, { path: definition });
    return suspended
      ? "This version starts instances again."
      : "This version starts nothing now. Its instances go on.";
  };
  return (
    <>
      {model && <button onClick={() => download(model)}>Download</button>}
      <CommandButton command={toggle}>{suspended ? "Resume" : "Suspend"}</CommandButton>
      {canMigrate && <DialogButton opens={<Migrate source={definition} />}>Migrate…</DialogButton>}
      <DialogButton primary opens={<StartInstance definition={definition} />}>
        Start…
      </DialogButton>
    </>
  );
}

const tabs = ["instances", "incidents", "waits", "tasks", "elements", "versions"] as const;

/** What is most worth seeing at the chosen element. */
function firstTab(here?: Schema<"ElementCount">): (typeof tabs)[number] {
  if (here && here.incidents > 0) return "incidents";
  return here?.active === 0 ? "waits" : "instances";
}

function Details(props: Route & { definition: Definition; model?: Model; counts: Counts }) {
  const { definition, model, counts, query } = props;
  const { element } = query;
  const versions = useCatalog().versionsOf(definition);
  const scope = { definition: definition.id, element };
  const here = counts.find((count) => count.element === element);
  const tab = oneOf(tabs, query.tab) ?? firstTab(here);
  const allWait = here && here.waits >= here.active && here.incidents === 0;
  const kind = allWait ? model?.element(here.element)?.waitsAs : undefined;
  const instances = element ? (here?.active ?? 0) : definition.instances;
  const incidents = element ? (here?.incidents ?? 0) : definition.incidents;
  return (
    <div class="card">
      <Tabs
        parameter="tab"
        current={tab}
        tabs={{
          instances: ["Instances ", <span class="faint">{compact(instances)}</span>],
          incidents: ["Incidents ", <Count of={incidents} danger />],
          waits: "Waits",
          tasks: "Tasks",
          elements: "Elements",
          versions: ["Versions ", <span class="faint">{versions.length}</span>],
        }}
      >
        {element && <Narrowed to={model?.nameOf(element) ?? element} />}
        {tab === "incidents" && incidents > 1 && (
          <DialogButton opens={<RetryAll filter={scope} />}>Retry all…</DialogButton>
        )}
      </Tabs>
      {tab === "instances" && !element && <InstanceList filter={{ definition: definition.id }} />}
      {tab === "instances" && element && (
        <ExecutionList scope={scope} vacant={instances === 0} kind={kind} />
      )}
      {tab === "incidents" && <IncidentList filter={scope} />}
      {tab === "waits" && <WaitList filter={{ ...scope, kind }} />}
      {tab === "tasks" && <TaskList filter={scope} />}
      {tab === "elements" && <Elements model={model} counts={counts} />}
      {tab === "versions" && <Versions versions={versions} />}
    </div>
  );
}

export function DefinitionPage(route: Route) {
  const { id = "", query } = route;
  const catalog = useCatalog();
  const definition = catalog.get(id);
  const model = useModel(id).data;
  const live = useGet("/api/definitions/{id}/counts", { path: { id } });
  const counts = live.data?.elements ?? [];

  if (!definition && !live.error) return <Loading />;
  if (!definition) {
    return (
      <Page title="No such definition">
        <Empty title={`There is no definition ${id}`}>It may have been undeployed.</Empty>
      </Page>
    );
  }
  return (
    <Page
      title={titleOf(definition)}
      beside={
        <>
          <Select
            aria-label="Version"
            choices={versionChoices(catalog.versionsOf(definition))}
            value={id}
            onChange={(other) => go(`definitions/${other}`, { tab: query.tab })}
          />
          {definition.suspended && <Status is="suspended" />}
        </>
      }
      about={
        <>
          <Fact name={spelledOut(definition.kind)}>{definition.key}</Fact>
          <Fact name="File">
            <span title={definition.file}>{fileName(definition.file)}</span>
          </Fact>
          {definition.signalId && (
            <Fact name="Signal ID">
              <a href={href("runs")}>{definition.signalId}</a>
            </Fact>
          )}
          <a href={href("instances", { key: definition.key, state: "ended" })}>Ended instances</a>
        </>
      }
      actions={<Actions definition={definition} model={model} />}
    >
      <Diagram
        definition={id}
        marks={marksOfCounts(definition.kind, counts)}
        selected={query.element}
        onSelect={(element) => setQuery({ element })}
      />
      <Details {...route} definition={definition} model={model} counts={counts} />
    </Page>
  );
}
