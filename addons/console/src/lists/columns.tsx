import type { Input } from "../api/client";
import type { Column } from "../ui/Table";
import { DefinitionLink, ElementName, InstanceLink, Time } from "../ui/values";

/** The filters that every list of instances or their parts takes. */
export type Scope = Omit<NonNullable<Input<"get", "/api/incidents">["query"]>, "first" | "limit">;

interface Part {
  instance: string;
  businessKey: string;
  definition: string;
  element: string;
}

/** Where a row belongs, but for what the scope already says. */
export function placeColumns(scope: Scope): (Column<Part> | false)[] {
  return [
    !scope.instance && {
      title: "Instance",
      cell: (row) => <InstanceLink id={row.instance} businessKey={row.businessKey} />,
    },
    !scope.instance &&
      !scope.definition && {
        title: "Definition",
        cell: (row) => <DefinitionLink id={row.definition} />,
      },
  ];
}

export const elementColumn: Column<Part> = {
  title: "Element",
  cell: (row) => <ElementName definition={row.definition} element={row.element} />,
};

export const sinceColumn: Column<{ opened: string }> = {
  title: "Since",
  cell: (row) => <Time at={row.opened} />,
};

export const keyById = (row: { id: string }): string => row.id;
