// The page and its filters live in the URL's fragment, so that any view can be linked to.

import { useEffect, useState } from "preact/hooks";
import { queryString } from "./api/client";

export type Query = Partial<Record<string, string>>;

export interface Route {
  section: string;
  id?: string;
  query: Query;
}

function currentRoute(): Route {
  const [path = "", ...search] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, id] = path.split("/");
  const query = Object.fromEntries(new URLSearchParams(search.join("?")));
  return { section: section || "definitions", id, query };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

export const href = (path: string, query: Query = {}): string => `#/${path}${queryString(query)}`;

export function go(path: string, query?: Query): void {
  location.hash = href(path, query);
}

/** A link to this page with some filters changed. */
export function hrefWith(changes: Query): string {
  const { section, id, query } = currentRoute();
  return href(id ? `${section}/${id}` : section, { ...query, ...changes });
}

/** Changes filters without adding to the browser's history. */
export function setQuery(changes: Query): void {
  location.replace(hrefWith(changes));
}

/** `value` if it is one of the choices. A URL can hold anything. */
export function oneOf<T extends string>(choices: readonly T[], value?: string): T | undefined {
  return choices.find((choice) => choice === value);
}
