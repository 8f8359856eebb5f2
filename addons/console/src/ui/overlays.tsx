// Dialogs and toasts, and the buttons that lead to them.

import type { ComponentChildren, VNode } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { asError, refresh } from "../api/live";
import { IconButton } from "./Icon";
import { Failure } from "./states";

interface Toast {
  content: ComponentChildren;
  failed?: boolean;
}

let host: { showDialog: (dialog?: VNode) => void; showToast: (toast: Toast) => void } | undefined;

export const openDialog = (dialog: VNode): void => host?.showDialog(dialog);
export const toast = (content: ComponentChildren): void => host?.showToast({ content });

export function Overlays() {
  const [dialog, showDialog] = useState<VNode>();
  const [shown, showToast] = useState<Toast>();
  useLayoutEffect(() => {
    host = { showDialog, showToast };
    const leave = () => showDialog(undefined);
    addEventListener("hashchange", leave);
    return () => removeEventListener("hashchange", leave);
  }, []);
  useEffect(() => {
    const timer = shown?.failed ? undefined : setTimeout(() => showToast(undefined), 6000);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <>
      {dialog}
      <div role="status">
        {shown && (
          <div class={shown.failed ? "toast danger" : "toast"}>
            <p>{shown.content}</p>
            <IconButton icon="close" label="Dismiss" onClick={() => showToast(undefined)} />
          </div>
        )}
      </div>
    </>
  );
}

/** Runs one command at a time, and refreshes the page after each. */
export function useCommand(): {
  run: (command: () => Promise<unknown>) => void;
  busy: boolean;
  error?: Error;
} {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const run = (command: () => Promise<unknown>) => {
    if (state.busy) return;
    setState({ busy: true });
    void Promise.resolve()
      .then(command)
      .then(
        () => setState({ busy: false }),
        (thrown: unknown) => setState({ busy: false, error: asError(thrown) }),
      )
      .finally(refresh);
  };
  return { ...state, run };
}

/** Does its work and says what it did, for a toast. */
export type Command = () => Promise<ComponentChildren>;

/** A button for a command that needs no input and no second thought. */
export function CommandButton({ command, children }: { command: Command; children: string }) {
  const { run, busy } = useCommand();
  const report = (thrown: unknown) =>
    host?.showToast({ content: asError(thrown).message, failed: true });
  return (
    <button aria-busy={busy} onClick={() => run(() => command().then(toast, report))}>
      {children}
    </button>
  );
}

export function DialogButton(props: { opens: VNode; children: string; primary?: boolean }) {
  return (
    <button class={props.primary ? "primary" : ""} onClick={() => openDialog(props.opens)}>
      {props.children}
    </button>
  );
}

interface DialogProps {
  title: string;
  /** With none, the dialog only informs. If it gives nothing for a toast, the dialog stays open. */
  command?: Command;
  verb?: string;
  danger?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, command, verb, danger, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const { run, busy, error } = useCommand();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current
      ?.querySelector<HTMLElement>("input, select, textarea, .primary:not(.danger)")
      ?.focus();
  }, []);
  const close = () => dialog.current?.close();
  const submit = async () => {
    const done = await command?.();
    if (!done) return;
    toast(done);
    close();
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={() => host?.showDialog(undefined)}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          run(submit);
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        {error && <Failure error={error} />}
        <footer>
          <button type="button" onClick={close}>
            Close
          </button>
          {command && (
            <button class={danger ? "primary danger" : "primary"} aria-busy={busy}>
              {verb}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
