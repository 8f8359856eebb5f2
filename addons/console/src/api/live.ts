// Data that keeps itself up to date while it is on screen.

import { useEffect, useRef, useState } from "preact/hooks";
import { call, type Answer, type Input, type Path } from "./client";

export interface Live<T> {
  /** The last answer. It stays through an error, and while another question is under way. */
  data?: T;
  error?: Error;
  /** The question has changed, and has no answer yet. */
  pending: boolean;
}

interface Pace {
  /** Milliseconds between questions, or Infinity to ask once. */
  every?: number;
  /** Milliseconds before the first, for questions that change with each keystroke. */
  delay?: number;
  /** Skips a turn while this is true. */
  held?: () => boolean;
}

const changes = new EventTarget();

/** Has everything on screen ask again at once. */
export function refresh(): void {
  changes.dispatchEvent(new Event("change"));
}

document.addEventListener("visibilitychange", () => {
  if (!document.hidden) refresh();
});

export const asError = (thrown: unknown): Error =>
  thrown instanceof Error ? thrown : new Error(String(thrown));

/** Asks `load` again and again, and afresh when `question` changes. `undefined` asks nothing. */
export function useLive<T>(
  question: unknown,
  load: (signal: AbortSignal) => Promise<T>,
  { every = 2000, delay = 0, held }: Pace = {},
): Live<T> {
  const key = JSON.stringify(question) as string | undefined;
  const [state, setState] = useState<{ key?: string; data?: T; error?: Error }>({});
  const latest = useRef({ load, held });
  latest.current = { load, held };

  useEffect(() => {
    if (key === undefined) return;
    let attempt = new AbortController();
    let timer = window.setTimeout(ask, delay);

    function stop() {
      attempt.abort();
      clearTimeout(timer);
    }

    function askIfWanted() {
      if (document.hidden || latest.current.held?.()) timer = window.setTimeout(askIfWanted, 500);
      else ask();
    }

    function ask() {
      stop();
      const { signal } = (attempt = new AbortController());
      const began = performance.now();
      const settle = (change: typeof state) => {
        if (signal.aborted) return;
        setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...change }));
        // A costly question is asked less often, so that watching never loads the engine.
        const pause = Math.max(change.error ? 2000 : every, 10 * (performance.now() - began));
        if (pause < Infinity) timer = window.setTimeout(askIfWanted, pause);
      };
      latest.current.load(signal).then(
        (data) => settle({ data }),
        (thrown: unknown) => settle({ error: asError(thrown) }),
      );
    }

    changes.addEventListener("change", ask);
    return () => {
      stop();
      changes.removeEventListener("change", ask);
    };
  }, [key, every, delay]);

  if (key === undefined) return { pending: false };
  const pending = state.key !== key;
  return { data: state.data, error: pending ? undefined : state.error, pending };
}

/** A live GET. With `false` for its input, it asks nothing. */
export function useGet<P extends Path<"get">>(
  path: P,
  input?: Input<"get", P> | false,
  pace?: Pace,
): Live<Answer<"get", P>> {
  const question = input === false ? undefined : [path, input];
  return useLive(question, (signal) => call("get", path, input || undefined, signal), pace);
}
