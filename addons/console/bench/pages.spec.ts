// Times the pages of a running `scripts/demo --console ORDERS`, whose address is in $CONSOLE.

import { test, type Page } from "@playwright/test";

/** What is timed, its route, and what shows when it is ready. */
const views = [
  ["Definitions", "definitions", "tbody tr"],
  ["The diagram of the orders, with counts", "definitions/1", ".badges"],
  ["The newest instances", "instances", "tbody .chip"],
  ["The instances at a task", "definitions/1?element=ship", "tbody tr"],
  ["An instance", "instances/500000", ".badges"],
  ["Instances by business key", "instances?businessKey=A-500000", "tbody tr"],
  ["Waits by name", "waits?kind=signal&name=Signal_dynamic_500000", "tbody tr"],
  ["Tasks", "tasks", "tbody tr"],
  ["Incidents", "incidents", "tbody tr"],
  ["The preview of a message", "send?name=orderCancelled&businessKey=A-500000", ".notice"],
  ["The preview of a message that all orders match", "send?name=orderCancelled", ".notice"],
  ["The instances of a rare definition", "instances?key=lead", "tbody tr"],
  [
    "The instances at a quiet element with incidents",
    "definitions/1?element=charge&tab=instances",
    "tbody tr",
  ],
  ["Instances by variable", "instances?variable=orderId%3D500000", "tbody tr"],
] as const;

/** Milliseconds from changing the address to the frame that has `ready` in it. */
async function timeOf(page: Page, route: string, ready: string): Promise<number> {
  await page.evaluate(() => (location.hash = "#/nowhere"));
  await page.getByText("There is no such page").waitFor();
  return page.evaluate(
    async ({ route, ready }) => {
      const began = performance.now();
      location.hash = `#/${route}`;
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(ready));
      return performance.now() - began;
    },
    { route, ready },
  );
}

test("pages", async ({ page }) => {
  await page.goto(process.env.CONSOLE ?? "");
  await page.getByRole("heading", { name: "Definitions" }).waitFor();
  for (const [name, route, ready] of views) {
    const times: number[] = [];
    while (times.length < 3) times.push(Math.round(await timeOf(page, route, ready)));
    console.log(`${name}: ${times.join(", ")} ms`);
  }
});
