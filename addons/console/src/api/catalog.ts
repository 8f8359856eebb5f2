// The deployed definitions and their totals, which every page needs.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { call, type Schema } from "./client";

export type Definition = Schema<"Definition">;

export class Catalog {
  private readonly byId: Map<string, Definition>;
  private readonly byKey = new Map<string, Definition[]>();

  constructor(readonly all: Definition[]) {
    this.byId = new Map(all.map((definition) => [definition.id, definition]));
    for (const definition of all.toReversed()) {
      const versions = this.versionsOf(definition);
      versions.push(definition);
      this.byKey.set(familyOf(definition), versions);
    }
  }

  get(id: string): Definition | undefined {
    return this.byId.get(id);
  }

  /** Newest first. */
  versionsOf(definition: Definition): Definition[] {
    return this.byKey.get(familyOf(definition)) ?? [];
  }

  /** The latest version of each key, by name. */
  get latest(): Definition[] {
    return [...this.byKey.values()]
      .flatMap((versions) => versions.slice(0, 1))
      .sort((a, b) => titleOf(a).localeCompare(titleOf(b)));
  }

  get tags(): string[] {
    return [...new Set(this.all.map((definition) => definition.versionTag))].filter(Boolean);
  }
}

const familyOf = ({ kind, key }: Definition) => `${kind} ${key}`;

export const titleOf = ({ name, key }: Definition): string => name || key;

export const versionOf = (of: { version: number; versionTag: string }): string =>
  `v${of.version}${of.versionTag && ` · ${of.versionTag}`}`;

export const total = (definitions: Definition[], of: "instances" | "incidents"): number =>
  definitions.reduce((sum, definition) => sum + definition[of], 0);

export async function loadCatalog(signal: AbortSignal): Promise<Catalog> {
  const limit = 1000;
  const definitions: Definition[] = [];
  for (let first = 0; definitions.length === first; first += limit) {
    definitions.push(
      ...(await call("get", "/api/definitions", { query: { first, limit } }, signal)),
    );
  }
  return new Catalog(definitions);
}

export const CatalogContext = createContext(new Catalog([]));
export const useCatalog = (): Catalog => useContext(CatalogContext);
