import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { hrefWith } from "../route";

interface PageProps {
  title: string;
  beside?: ComponentChildren;
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, beside, about, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} – Signalbox`;
  }, [title]);
  return (
    <>
      <header class="page-header">
        <div>
          <div class="row">
            <h1>{title}</h1>
            {beside}
          </div>
          {about && <div class="about">{about}</div>}
        </div>
        <div class="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card(props: {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}

interface TabsProps<Name extends string> {
  /** The URL's parameter that holds the choice. */
  parameter: string;
  tabs: Record<Name, ComponentChildren>;
  current: Name;
  children?: ComponentChildren;
}

export function Tabs<Name extends string>({ parameter, tabs, current, children }: TabsProps<Name>) {
  return (
    <nav class="tabs" aria-label="Views">
      {Object.entries<ComponentChildren>(tabs).map(([name, label]) => (
        <a key={name} href={hrefWith({ [parameter]: name })} aria-current={name === current}>
          {label}
        </a>
      ))}
      {children}
    </nav>
  );
}

export function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <span>
      <span class="faint">{name}</span> {children}
    </span>
  );
}

/** Shows that a list is narrowed to one element, and widens it again. */
export function Narrowed({ to }: { to: string }) {
  return (
    <a class="chip narrowed" href={hrefWith({ element: "" })} title="Show all elements">
      At {to} ✕
    </a>
  );
}
