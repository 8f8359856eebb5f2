import { useCatalog } from "../api/catalog";
import { ApiError, call, type Schema } from "../api/client";
import { useGet, useLive } from "../api/live";
import { Diagram } from "../diagram/Diagram";
import { marksOfInstance, type Position } from "../diagram/marks";
import { useModel, type Model } from "../diagram/model";
import { Migrate } from "../dialogs/definitions";
import { CancelInstance, MoveToken } from "../dialogs/instances";
import { IncidentList } from "../lists/IncidentList";
import { lifetime } from "../lists/InstanceList";
import { WaitList } from "../lists/WaitList";
import { href, setQuery, type Route } from "../route";
import { Card, Fact, Narrowed, Page } from "../ui/layout";
import { CommandButton, DialogButton } from "../ui/overlays";
import { Empty, Failure, Loading } from "../ui/states";
import { DefinitionLink, InstanceLink, Status, Time } from "../ui/values";
import { HistoryCard, PlanItemsCard, ScopesCard, VariablesCard } from "./instance-cards";

type Instance = Schema<"Instance">;

const nowhere: Position = { executions: [], planItems: [], waits: [], activities: [] };

async function loadPosition({ id, kind }: Instance, signal: AbortSignal) {
  const limit = 1000;
  const query = { instance: id, limit };
  const [executions, planItems, waits, children, activities] = await Promise.all([
    kind === "process" ? call("get", "/api/executions", { query }, signal) : [],
    kind === "case" ? call("get", "/api/plan-items", { query }, signal) : [],
    call("get", "/api/waits", { query }, signal),
    call("get", "/api/waits", { query: { ...query, kind: "child" } }, signal),
    call("get", "/api/instances/{id}/activities", { path: { id }, query: { limit } }, signal),
  ]);
  return { executions, planItems, waits: [...waits, ...children], activities };
}

function Actions(props: { instance: Instance; model?: Model; position: Position }) {
  const { instance, model, position } = props;
  const catalog = useCatalog();
  const definition = catalog.get(instance.definition);
  const suspended = instance.state === "suspended";
  const active = position.executions
    .map(({ element }) => element)
    .filter((id) => model?.element(id));
  const toggle = async () => {
    await call("post", `/api/instances/{id}/${suspended ? "resume" : "suspend"}`, {
      path: instance,
    });
    return suspended ? "The instance goes on." : "The instance is suspended, and matches nothing.";
  };
  return (
    <>
      <CommandButton command={toggle}>{suspended ? "Resume" : "Suspend"}</CommandButton>
      {model && instance.kind === "process" && (
        <DialogButton opens={<MoveToken instance={instance} model={model} active={active} />}>
          Move token…
        </DialogButton>
      )}
      {definition && catalog.versionsOf(definition).length > 1 && (
        <DialogButton opens={<Migrate source={definition} instance={instance.id} />}>
          Migrate…
        </DialogButton>
      )}
      <DialogButton opens={<CancelInstance instance={instance} />}>Cancel…</DialogButton>
    </>
  );
}

function Facts({ instance, position }: { instance: Instance; position: Position }) {
  const { definition, started, ended, caller } = instance;
  const callees = position.waits.flatMap(({ callee }) => callee ?? []);
  return (
    <>
      <DefinitionLink id={definition} />
      <Fact name="Started">
        <Time at={started} />
      </Fact>
      {ended && (
        <Fact name="Ended">
          <Time at={ended} />, after {lifetime(instance)}
        </Fact>
      )}
      {caller && (
        <Fact name="Called by">
          <InstanceLink id={caller} />
        </Fact>
      )}
      {callees.slice(0, 5).map((id) => (
        <Fact key={id} name="Calls">
          <InstanceLink id={id} />
        </Fact>
      ))}
    </>
  );
}

function Found({ instance, element }: { instance: Instance; element?: string }) {
  const { id, definition, businessKey, ended } = instance;
  const model = useModel(definition).data;
  const position = useLive(instance, (signal) => loadPosition(instance, signal)).data ?? nowhere;
  const selected = element && (model?.nameOf(element) ?? element);
  const scopes = [...position.executions, ...position.planItems].filter(
    (each) => each.element === element,
  );
  return (
    <Page
      title={businessKey || `#${id}`}
      beside={
        <>
          {businessKey && <span class="faint">#{id}</span>}
          <Status is={instance.state} />
        </>
      }
      about={<Facts instance={instance} position={position} />}
      actions={!ended && <Actions instance={instance} model={model} position={position} />}
    >
      <Diagram
        key={definition}
        definition={definition}
        marks={marksOfInstance(position)}
        selected={element}
        onSelect={(other) => setQuery({ element: other })}
      />
      {position.waits.some(({ kind }) => kind === "incident") && (
        <Card title="Incidents">
          <IncidentList filter={{ instance: id }} />
        </Card>
      )}
      <div class="columns">
        <div>
          {!ended && (
            <Card title="Waits" actions={selected && <Narrowed to={selected} />}>
              <WaitList filter={{ instance: id, element }} />
            </Card>
          )}
          {!ended && instance.kind === "case" && (
            <PlanItemsCard instance={instance} element={element} />
          )}
          <HistoryCard instance={instance} />
        </div>
        <div>
          {selected && <ScopesCard name={selected} executions={scopes} />}
          <VariablesCard instance={instance} />
        </div>
      </div>
    </Page>
  );
}

export function InstancePage({ id = "", query }: Route) {
  const { data, error } = useGet("/api/instances/{id}", { path: { id } });
  if (error instanceof ApiError && error.code === "not_found") {
    return (
      <Page title={`#${id}`}>
        <Empty title={data ? "The instance has ended" : "There is no such instance"}>
          An instance that has ended is found only while its history is kept.{" "}
          <a href={href("instances", { businessKey: id, state: "all" })}>
            Look for the business key {id}
          </a>
        </Empty>
      </Page>
    );
  }
  if (data) return <Found instance={data} element={query.element} />;
  return error ? <Failure error={error} title="The instance cannot be shown" /> : <Loading />;
}
