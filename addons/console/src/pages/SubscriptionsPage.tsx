import { useState } from "preact/hooks";
import { titleOf, useCatalog } from "../api/catalog";
import { call, type Schema } from "../api/client";
import { useGet } from "../api/live";
import { useLatestModels } from "../diagram/model";
import { versionChoices } from "../dialogs/definitions";
import type { Route } from "../route";
import { EventFields, readFields, type Texts } from "../ui/EventFields";
import { Checkbox, SelectField, useFields } from "../ui/fields";
import { DefinitionFilter, Filters, Nothing } from "../ui/filters";
import { counted } from "../ui/format";
import { Page } from "../ui/layout";
import { Dialog, DialogButton } from "../ui/overlays";
import { Empty, Loading } from "../ui/states";
import { PagedTable } from "../ui/Table";
import { DefinitionLink, Pairs } from "../ui/values";

type Subscription = Schema<"StartSubscription">;

function Subscribe() {
  const models = useLatestModels().data?.filter((model) => model.subscribableEvent);
  const events = useGet("/api/event-definitions", { query: { limit: 1000 } }).data;
  const [{ id, follow }, bind] = useFields({ id: "", follow: "yes" });
  const [texts, setTexts] = useState<Texts>(new Map());
  const model = models?.find(({ definition }) => definition.id === id) ?? models?.[0];
  const event = events?.find(({ key }) => key === model?.subscribableEvent);
  const fields = event?.fields.filter((field) => field.correlates) ?? [];

  if (!models || !model) {
    return (
      <Dialog title="New subscription">
        {!models && <Loading />}
        {models && (
          <Empty title="No definition takes subscriptions">
            Set a start's <code>startEventCorrelationConfiguration</code> to{" "}
            <code>manualSubscription</code>, and deploy it.
          </Empty>
        )}
      </Dialog>
    );
  }
  const subscribe = async () => {
    const { kind, key: definitionKey } = model.definition;
    const body = {
      kind,
      definitionKey,
      correlation: readFields(fields, texts),
      followLatest: !!follow,
    };
    const { count } = await call("post", "/api/start-subscriptions", { body });
    return count > 0 ? "Subscribed." : "That subscription was there already.";
  };
  return (
    <Dialog title="New subscription" verb="Subscribe" command={subscribe}>
      <SelectField
        label="Start"
        choices={models.map(({ definition }) => [definition.id, titleOf(definition)])}
        {...bind("id")}
        value={model.definition.id}
      />
      <p>
        for each <code>{model.subscribableEvent}</code> event that has these values. Give at least
        one.
      </p>
      <EventFields fields={fields} texts={texts} onChange={setTexts} />
      <Checkbox label="Follow each new version" {...bind("follow")} />
    </Dialog>
  );
}

/** One subscription, or all of its version's. */
function selection({ definition, correlation }: Subscription, all: string) {
  return all ? { definition } : { definition, correlation };
}

function Summary({ definition, correlation }: Subscription) {
  return (
    <p class="row">
      <DefinitionLink id={definition} /> <Pairs of={correlation} />
    </p>
  );
}

function useOtherVersions({ definition: id }: Subscription) {
  const catalog = useCatalog();
  const definition = catalog.get(id);
  return definition ? catalog.versionsOf(definition).filter((other) => other.id !== id) : [];
}

function MigrateSubscription({ subscription }: { subscription: Subscription }) {
  const others = useOtherVersions(subscription);
  const [{ target, all }, bind] = useFields({ target: others[0]?.id ?? "", all: "" });
  const migrate = async () => {
    const body = { ...selection(subscription, all), target };
    const { count } = await call("post", "/api/start-subscriptions/migrate", { body });
    return `${counted(count, "subscription")} moved.`;
  };
  return (
    <Dialog title="Migrate the subscription" verb="Migrate" command={migrate}>
      <SelectField label="To version" choices={versionChoices(others)} {...bind("target")} />
      <Summary {...subscription} />
      <Checkbox label="And all others of its version" {...bind("all")} />
    </Dialog>
  );
}

function DeleteSubscription({ subscription }: { subscription: Subscription }) {
  const [{ all }, bind] = useFields({ all: "" });
  const remove = async () => {
    const body = selection(subscription, all);
    const { count } = await call("post", "/api/start-subscriptions/delete", { body });
    return `${counted(count, "subscription")} deleted.`;
  };
  return (
    <Dialog title="Delete the subscription?" verb="Delete" danger command={remove}>
      <Checkbox label="And all others of its version" {...bind("all")} />
      <Summary {...subscription} />
    </Dialog>
  );
}

function Actions({ subscription }: { subscription: Subscription }) {
  return (
    <>
      {useOtherVersions(subscription).length > 0 && (
        <DialogButton opens={<MigrateSubscription subscription={subscription} />}>
          Migrate…
        </DialogButton>
      )}
      <DialogButton opens={<DeleteSubscription subscription={subscription} />}>
        Delete…
      </DialogButton>
    </>
  );
}

export function SubscriptionsPage({ query: { key: definitionKey } }: Route) {
  return (
    <Page
      title="Subscriptions"
      about="Each lets the events that have its values start a process or case."
      actions={
        <DialogButton primary opens={<Subscribe />}>
          New subscription…
        </DialogButton>
      }
    >
      <div class="card">
        <Filters>
          <DefinitionFilter />
        </Filters>
        <PagedTable
          label="Subscriptions"
          from="/api/start-subscriptions"
          input={{ query: { definitionKey } }}
          keyOf={(row) => JSON.stringify([row.definition, row.correlation])}
          columns={[
            { title: "Starts", cell: (row) => <DefinitionLink id={row.definition} /> },
            { title: "On event", cell: (row) => <code>{row.event}</code> },
            { title: "With values", look: "wide", cell: (row) => <Pairs of={row.correlation} /> },
            {
              title: "Version",
              cell: (row) => (row.followsLatest ? "Follows the latest" : "Pinned"),
            },
            { title: "Actions", look: "actions", cell: (row) => <Actions subscription={row} /> },
          ]}
          empty={
            <Nothing title="No subscriptions">
              A start that is set to <code>manualSubscription</code> hears no event until it has
              one.
            </Nothing>
          }
        />
      </div>
    </Page>
  );
}
