// A form for something to send, beside a live preview of what it would reach.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Schema } from "../../api/client";
import { asError, useGet, useLive } from "../../api/live";
import { capitalized, counted } from "../../ui/format";
import { Card } from "../../ui/layout";
import { useCommand } from "../../ui/overlays";
import { Empty, Failure, Loading } from "../../ui/states";
import { DefinitionLink, ElementName, InstanceLink, Time } from "../../ui/values";

const listed = 8;

function Listed<Item>(props: {
  items: Item[];
  /** If the server gave only the first of them. */
  count?: number;
  children: (item: Item) => ComponentChildren;
}) {
  const more = (props.count ?? props.items.length) - listed;
  if (props.items.length === 0) return null;
  return (
    <ul>
      {props.items.slice(0, listed).map((item) => (
        <li key={JSON.stringify(item)}>{props.children(item)}</li>
      ))}
      {more > 0 && <li class="faint">and {more.toLocaleString()} more</li>}
    </ul>
  );
}

const instanceOf = (wait: string) => wait.split(":")[0] ?? "";

function Reached({ id }: { id: string }) {
  const instance = instanceOf(id);
  const waits = useGet("/api/waits", { query: { instance } }, { every: Infinity }).data;
  const wait = waits?.find((each) => each.id === id);
  return (
    <>
      <InstanceLink id={instance} businessKey={wait?.businessKey} />
      {wait && [" in ", <DefinitionLink id={wait.definition} />, " at ", <ElementName {...wait} />]}
    </>
  );
}

function verdictOf({ reachesCount, starts, buffers, refusal }: Schema<"Explanation">) {
  const waits = counted(reachesCount, "wait");
  if (refusal === "ambiguous") return { tone: "danger", text: "Refused: several waits match" };
  const effects = [
    reachesCount > 0 && `reaches ${waits}`,
    starts.length > 0 && `starts ${counted(starts.length, "instance")}`,
  ].filter(Boolean);
  if (effects.length > 0) return { tone: "good", text: capitalized(effects.join(" and ")) };
  return {
    tone: "warn",
    text: buffers ? "Reaches nothing yet, and is buffered" : "Reaches nothing",
  };
}

function Preview({ explanation }: { explanation: Schema<"Explanation"> }) {
  const { reaches, reachesCount, starts, nearMisses, text } = explanation;
  const verdict = verdictOf(explanation);
  const misses = verdict.tone === "good" ? [] : nearMisses;
  return (
    <>
      <div class={`notice ${verdict.tone}`}>
        <strong>{verdict.text}</strong>
        {verdict.tone !== "good" && misses.length === 0 && <p>{text}</p>}
      </div>
      <Listed items={reaches} count={reachesCount}>
        {(id) => <Reached id={id} />}
      </Listed>
      <Listed items={starts}>{(id) => ["Starts ", <DefinitionLink id={id} />]}</Listed>
      {misses.length > 0 && <h3>Near misses</h3>}
      <Listed items={misses}>
        {(miss) => [miss.text, " ", miss.instance && <InstanceLink id={miss.instance} />]}
      </Listed>
    </>
  );
}

function Receipt(receipt: Schema<"Receipt">) {
  const { delivered, deliveredCount, started, bufferedUntil, duplicate, unmatched } = receipt;
  return (
    <div class="padded" role="status">
      {duplicate && <p>Its id was used before, so nothing happened. This is the first receipt.</p>}
      <Listed items={delivered} count={deliveredCount}>
        {(id) => ["Delivered to ", <InstanceLink id={instanceOf(id)} />]}
      </Listed>
      <Listed items={started}>
        {({ instance, definition }) => (
          <>
            Started <InstanceLink id={instance} /> of <DefinitionLink id={definition} />
          </>
        )}
      </Listed>
      {bufferedUntil && (
        <p>
          Buffered. It expires <Time at={bufferedUntil} />.
        </p>
      )}
      {delivered.length + started.length === 0 && !bufferedUntil && (
        <p>{unmatched || "It reached nothing."}</p>
      )}
    </div>
  );
}

interface Props<Body> {
  noun: string;
  /** The request that the form stands for; nothing while it is incomplete. It may throw. */
  compose: () => Body | undefined;
  explain: (body: Body, signal: AbortSignal) => Promise<Schema<"Explanation">>;
  send: (body: Body) => Promise<Schema<"Receipt">>;
  tabs: ComponentChildren;
  children: ComponentChildren;
}

function attempt<Body>(compose: () => Body): { body?: Body; mistake?: Error } {
  try {
    return { body: compose() };
  } catch (thrown) {
    return { mistake: asError(thrown) };
  }
}

export function Composer<Body>({ noun, compose, explain, send, tabs, children }: Props<Body>) {
  const { body, mistake } = attempt(compose);
  const preview = useLive(body, async (signal) => body && explain(body, signal), { delay: 200 });
  const problem = mistake ?? preview.error;
  const [receipt, setReceipt] = useState<Schema<"Receipt">>();
  const { run, busy, error } = useCommand();
  return (
    <div class="columns even">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          setReceipt(undefined);
          if (body) run(() => send(body).then(setReceipt));
        }}
      >
        {tabs}
        <div class="padded">
          {children}
          <footer>
            <button class="primary" disabled={!body} aria-busy={busy}>
              Send {noun}
            </button>
          </footer>
        </div>
      </form>
      <div class="sticky">
        {(receipt ?? error) && (
          <Card title="Receipt">
            {error ? (
              <Failure error={error} title="Not sent" />
            ) : (
              receipt && <Receipt {...receipt} />
            )}
          </Card>
        )}
        <Card title="Preview" actions={<small>If it were sent now</small>}>
          <div class="padded" aria-live="polite" aria-busy={preview.pending}>
            {problem && <Failure error={problem} />}
            {!problem && !body && (
              <Empty title={`Name the ${noun}`}>
                What it would reach or start shows here as you type, or why nothing.
              </Empty>
            )}
            {!problem &&
              body &&
              (preview.data ? <Preview explanation={preview.data} /> : <Loading />)}
          </div>
        </Card>
      </div>
    </div>
  );
}
