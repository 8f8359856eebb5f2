import { useState } from "preact/hooks";
import { titleOf, useCatalog, versionOf, type Definition } from "../api/catalog";
import { call, type Schema } from "../api/client";
import { useGet } from "../api/live";
import { useModel } from "../diagram/model";
import { SelectField, TextField, useFields, type Choices } from "../ui/fields";
import { counted, fileName } from "../ui/format";
import { Dialog } from "../ui/overlays";
import { InstanceLink } from "../ui/values";
import { elementChoices } from "./instances";
import { DialogWithVariables } from "./variables";

export const versionChoices = (versions: Definition[]): Choices =>
  versions.map((version) => [version.id, versionOf(version)]);

export function StartInstance({ definition }: { definition: Definition }) {
  const [{ businessKey }, bind] = useFields({ businessKey: "" });
  return (
    <DialogWithVariables
      title={`Start ${titleOf(definition)} ${versionOf(definition)}`}
      verb="Start"
      command={async (variables) => {
        const body = { kind: definition.kind, definition: definition.id, businessKey, variables };
        const { id } = await call("post", "/api/instances", { body });
        return (
          <>
            Started <InstanceLink id={id} businessKey={businessKey} />
          </>
        );
      }}
    >
      <TextField label="Business key" {...bind("businessKey")} />
    </DialogWithVariables>
  );
}

export function Undeploy({ deployment }: { deployment: Schema<"StoredDeployment"> }) {
  const undeploy = async () => {
    await call("delete", "/api/deployments/{id}", { path: deployment });
    return `Deployment ${deployment.id} is removed.`;
  };
  return (
    <Dialog title={`Remove deployment ${deployment.id}?`} verb="Remove" danger command={undeploy}>
      <p>
        This removes {deployment.files.map(fileName).join(", ")}, and gives their start events back
        to the versions before. It is refused while they have instances.
      </p>
    </Dialog>
  );
}

interface Outcome extends Schema<"Migration"> {
  dryRun: boolean;
  /** What it is the outcome of. */
  plan: string;
}

function MigrationOutcome({ movedCount, obstacles, obstaclesCount, dryRun }: Outcome) {
  return (
    <div class={obstaclesCount > 0 ? "notice warn" : "notice good"} role="status">
      <strong>
        {counted(movedCount, "instance")} {dryRun ? "can move" : "moved"}
        {obstaclesCount > 0 && `; ${obstaclesCount.toLocaleString()} cannot`}
      </strong>
      {obstacles.slice(0, 5).map(({ instance, reason }) => (
        <p key={instance}>
          <InstanceLink id={instance} />: {reason}
        </p>
      ))}
    </div>
  );
}

/** Moves one instance of a version, or all. Nothing moves before a dry run has been seen. */
export function Migrate({ source, instance }: { source: Definition; instance?: string }) {
  const others = useCatalog()
    .versionsOf(source)
    .filter(({ id }) => id !== source.id);
  const [target, setTarget] = useState(others[0]?.id ?? "");
  const [renamed, setRenamed] = useState<Record<string, string>>({});
  const [outcome, setOutcome] = useState<Outcome>();
  const [from, to] = [useModel(source.id).data, useModel(target).data];
  const counts = useGet("/api/definitions/{id}/counts", { path: source }).data;
  const missing = counts?.elements.filter(
    ({ element }) => from?.element(element) && !to?.element(element),
  );

  const body = {
    source: source.id,
    target,
    ...(instance && { instances: [instance] }),
    renamed: Object.fromEntries(Object.entries(renamed).filter(([, id]) => id)),
  };
  const plan = JSON.stringify(body);
  const dryRun = !(outcome?.plan === plan && outcome.dryRun && outcome.movedCount > 0);
  const migrate = async () => {
    const result = await call("post", "/api/migrations", { body: { ...body, dryRun } });
    setOutcome({ ...result, dryRun, plan });
    const finished = !dryRun && result.obstaclesCount === 0;
    return finished && `${counted(result.movedCount, "instance")} moved.`;
  };

  const what = instance ? `#${instance}` : `the instances of ${versionOf(source)}`;
  return (
    <Dialog title={`Migrate ${what}`} verb={dryRun ? "Dry run" : "Migrate"} command={migrate}>
      <SelectField
        label="To version"
        choices={versionChoices(others)}
        value={target}
        onChange={(id) => {
          setTarget(id);
          setRenamed({});
        }}
      />
      {to &&
        missing?.map(({ element }) => (
          <SelectField
            key={element}
            label={`“${from?.nameOf(element) ?? element}” is not in that version. It becomes`}
            choices={[["", "Nothing"], ...elementChoices(to)]}
            value={renamed[element] ?? ""}
            onChange={(id) => setRenamed({ ...renamed, [element]: id })}
          />
        ))}
      {outcome?.plan === plan && <MigrationOutcome {...outcome} />}
    </Dialog>
  );
}
