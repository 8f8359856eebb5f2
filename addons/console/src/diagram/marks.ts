// What is shown on top of a diagram.

import type { Schema } from "../api/client";
import type { Model } from "./model";

export interface Mark {
  /** An element's id, or its shape's. */
  element: string;
  tone?: "cancelled" | "passed" | "ready" | "active" | "incident";
  active?: number;
  /** Plan items that have not begun. */
  available?: number;
  incidents?: number;
}

/** A case counts its items until they end. One with no wait has not begun, unless it is a stage. */
export function marksOfCounts(
  kind: Schema<"Definition">["kind"],
  counts: Schema<"ElementCount">[],
): Mark[] {
  return counts.map(({ element, type, active: open, waits, incidents }) => {
    const active = kind === "case" && type !== "stage" ? Math.min(open, waits + incidents) : open;
    const tone = incidents > 0 ? "incident" : active > 0 ? "active" : "ready";
    return { element, tone, active, available: open - active, incidents };
  });
}

const planItemTones: Partial<Record<Schema<"PlanItem">["state"], Mark["tone"]>> = {
  available: "ready",
  enabled: "ready",
  active: "active",
  completed: "passed",
};

export interface Position {
  executions: Schema<"Execution">[];
  planItems: Schema<"PlanItem">[];
  waits: Schema<"Wait">[];
  activities: Schema<"Activity">[];
}

export function marksOfInstance({ executions, planItems, waits, activities }: Position): Mark[] {
  return [
    ...activities.map(({ element, cancelled }): Mark => ({
      element,
      tone: cancelled ? "cancelled" : "passed",
    })),
    ...executions.map(({ element }): Mark => ({ element, tone: "active", active: 1 })),
    ...planItems.map(({ item, state }): Mark => {
      return { element: item, tone: planItemTones[state], active: Number(state === "active") };
    }),
    ...waits.map(({ element, kind }): Mark => {
      if (kind === "incident") return { element, tone: "incident", incidents: 1 };
      return { element, tone: "ready" };
    }),
  ];
}

const urgency = [undefined, "cancelled", "passed", "ready", "active", "incident"];

/** One mark for each visible shape. What is collapsed shows the incidents inside it. */
export function marksByShape(
  marks: Mark[],
  model: Model,
  visible: (shape: string) => boolean,
): Map<string, Mark> {
  const merged = new Map<string, Mark>();
  for (const mark of marks) {
    const own = model.element(mark.element);
    let shown = own;
    while (shown && !visible(shown.shape)) shown = model.element(shown.parent ?? "");
    if (!shown || (shown !== own && !mark.incidents)) continue;
    const { tone, active = 0, incidents = 0 } = merged.get(shown.shape) ?? {};
    merged.set(shown.shape, {
      element: shown.id,
      tone: urgency.indexOf(mark.tone) > urgency.indexOf(tone) ? mark.tone : tone,
      active: active + (shown === own ? (mark.active ?? 0) : 0),
      available: shown === own ? mark.available : undefined,
      incidents: incidents + (mark.incidents ?? 0),
    });
  }
  return merged;
}
