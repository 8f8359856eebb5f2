// How each kind of value is shown, wherever it appears.

import { titleOf, useCatalog, versionOf } from "../api/catalog";
import type { Variables } from "../api/client";
import { useModel } from "../diagram/model";
import { href } from "../route";
import { fromNow, fullTime } from "./format";

export const None = () => <span class="faint">–</span>;

export function Time({ at }: { at: string | null }) {
  if (!at) return <None />;
  return (
    <time dateTime={at} title={fullTime(at)}>
      {fromNow(at)}
    </time>
  );
}

export function Count({ of, danger }: { of: number; danger?: boolean }) {
  return (
    <span class={of === 0 ? "faint" : danger ? "badge danger" : ""}>{of.toLocaleString()}</span>
  );
}

const tones: Partial<Record<string, string>> = {
  running: "accent",
  active: "accent",
  completed: "good",
  suspended: "warn",
  paused: "warn",
  incident: "danger",
  failed: "danger",
};

export function Status({ is }: { is: string }) {
  return <span class={`status ${tones[is] ?? ""}`}>{is}</span>;
}

export function InstanceLink({ id, businessKey }: { id: string; businessKey?: string }) {
  return (
    <a href={href(`instances/${id}`)} class="pair">
      {businessKey && <span>{businessKey}</span>}{" "}
      <span class={businessKey ? "faint" : ""}>#{id}</span>
    </a>
  );
}

export function DefinitionLink({ id }: { id: string }) {
  const definition = useCatalog().get(id);
  if (!definition) return <span class="faint">definition {id}</span>;
  return (
    <a href={href(`definitions/${id}`)} class="pair quiet">
      <span>{titleOf(definition)}</span> <span class="faint">{versionOf(definition)}</span>
    </a>
  );
}

export function ElementName({ definition, element }: { definition: string; element: string }) {
  return <span title={element}>{useModel(definition).data?.nameOf(element) ?? element}</span>;
}

/** Names and values on one line. */
export function Pairs({ of }: { of: Variables }) {
  const pairs = Object.entries(of);
  if (pairs.length === 0) return <None />;
  return (
    <span class="chips">
      {pairs.map(([name, value]) => (
        <code key={name} class="chip" title={JSON.stringify(value)}>
          <span class="faint">{name}</span> {JSON.stringify(value)}
        </code>
      ))}
    </span>
  );
}
