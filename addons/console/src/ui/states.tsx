// What stands in for content that is loading, absent or refused.

import type { ComponentChildren } from "preact";

export function Loading() {
  return (
    <div class="state loading" role="status">
      Loading…
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="state">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failure({ error, title }: { error: Error; title?: string }) {
  return (
    <div class="notice danger" role="alert">
      {title && <strong>{title}</strong>}
      <p>{error.message}</p>
    </div>
  );
}
