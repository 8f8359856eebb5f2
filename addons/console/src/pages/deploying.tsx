// Deploying files that are chosen, or dropped anywhere on the window.

import { useEffect, useState } from "preact/hooks";
import { call, type Schema } from "../api/client";
import { counted } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Dialog, openDialog } from "../ui/overlays";
import { DefinitionLink } from "../ui/values";

function Deployed({
  unchanged,
  definitions,
  events,
  channels,
  skipped,
  warnings,
}: Schema<"Deployment">) {
  const others = { Event: events, Channel: channels, "Not executable, so skipped:": skipped };
  return (
    <>
      <div class="notice good" role="status">
        <strong>{unchanged ? "Already deployed, so nothing changed" : "Deployed"}</strong>
        {definitions.map(({ id }) => (
          <p key={id}>
            <DefinitionLink id={id} />
          </p>
        ))}
        {Object.entries(others).flatMap(([what, keys]) =>
          keys.map((key) => <p>{`${what} ${key}`}</p>),
        )}
      </div>
      {warnings.length > 0 && (
        <div class="notice warn">
          <strong>{counted(warnings.length, "warning")}</strong>
          {warnings.map(({ file, line, message }) => (
            <p>{`${file}${line > 0 ? `:${line}` : ""}${file && ": "}${message}`}</p>
          ))}
        </div>
      )}
    </>
  );
}

function Deploy({ files }: { files: File[] }) {
  const [deployment, setDeployment] = useState<Schema<"Deployment">>();
  const deploy = async () => {
    const body = new FormData();
    for (const file of files) body.append("files", file);
    setDeployment(await call("post", "/api/deployments", { body }));
    return null;
  };
  return (
    <Dialog
      title={`Deploy ${counted(files.length, "file")}`}
      verb="Deploy"
      command={deployment ? undefined : deploy}
    >
      <p class="chips">
        {files.map(({ name }) => (
          <code class="chip">{name}</code>
        ))}
      </p>
      {deployment ? (
        <Deployed {...deployment} />
      ) : (
        <p>Each process and case in it gets a new version.</p>
      )}
    </Dialog>
  );
}

function offer(list: FileList | null | undefined) {
  const files = [...(list ?? [])];
  if (files.length > 0) openDialog(<Deploy key={files} files={files} />);
}

export function DeployButton() {
  return (
    <label class="button primary">
      Deploy files…
      <input
        type="file"
        class="unseen"
        multiple
        onChange={({ currentTarget }) => {
          offer(currentTarget.files);
          currentTarget.value = "";
        }}
      />
    </label>
  );
}

export function DropZone({ title }: { title: string }) {
  return (
    <div class="state drop-zone">
      <Icon name="upload" />
      <strong>{title}</strong>
      <p>Drop BPMN, CMMN, .event and .channel files anywhere on this window.</p>
      <DeployButton />
    </div>
  );
}

export function DropTarget() {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      const follow = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setOver(type === "dragover");
        if (type === "drop") offer(event.dataTransfer.files);
      };
      addEventListener(type, follow, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return over ? <div class="drop-target">Drop to deploy</div> : null;
}
