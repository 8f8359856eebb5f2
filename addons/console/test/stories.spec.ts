import { expect, sample, test } from "./operator";

test("a thrower that is started for order 2 moves only that order", async ({ operator, page }) => {
  await operator.deploy([sample("models/order.bpmn"), sample("console/packing.bpmn")]);
  await operator.openDefinition("Order");
  await operator.start("A-1", { orderId: "1" });
  await operator.start("A-2", { orderId: "2" });
  await operator.seesCounts("Prepare the order: 2 active", "Charge the card: 2 active");

  const workerId = "cashier";
  const jobs = await operator.post<{ id: string }[]>("/engine-rest/external-task/fetchAndLock", {
    workerId,
    maxTasks: 2,
    topics: [{ topicName: "charge-card", lockDuration: 60_000 }],
  });
  for (const { id } of jobs) {
    await operator.post(`/engine-rest/external-task/${id}/complete`, { workerId });
  }
  await operator.seesCounts("Prepare the order: 2 active", "Packed: 2 active");

  await operator.openDefinition("Packing");
  await operator.start("", { orderId: "2" });

  await operator.openDefinition("Order");
  await operator.seesCounts(
    "Prepare the order: 1 active",
    "Packed: 1 active",
    "Ship the order: 1 active",
  );
  await page.getByRole("button", { name: "Ship the order: 1 active" }).click();
  await expect(operator.rows("Instances")).toHaveText([/A-2/]);

  await operator.find("A-1");
  await expect(operator.shape("packed")).toHaveAttribute("data-tone", "active");
  await expect(operator.shape("ship")).toHaveAttribute("data-tone", "none");
  await expect(operator.table("Waits")).toContainText("Signal_dynamic_1");

  await operator.find("A-2");
  await expect(operator.shape("packed")).toHaveAttribute("data-tone", "passed");
  await expect(operator.shape("ship")).toHaveAttribute("data-tone", "active");
});

test("a message with an older tag starts that version", async ({ operator, page }) => {
  await operator.deploy(sample("models/loan-2030.1.bpmn"));
  await operator.deploy(sample("models/loan-2030.2.bpmn"));
  await operator.visit("Send");
  const preview = page.getByRole("region", { name: "Preview" });

  await page.getByLabel("Name", { exact: true }).fill("loanRequested");
  await page.getByLabel("Business key", { exact: true }).fill("L-1");
  await expect(preview).toContainText("Starts Loan v2 · 2030.2");
  await page.getByLabel("Version tag").fill("2029.9");
  await expect(preview).toContainText("Reaches nothing");
  await page.getByLabel("Version tag").fill("2030.1");
  await expect(preview).toContainText("Starts Loan v1 · 2030.1");

  await operator.press("Send message");
  await page.getByRole("region", { name: "Receipt" }).getByRole("link", { name: "#" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("L-1");
  await expect(page.getByRole("link", { name: "Loan v1 · 2030.1" })).toBeVisible();
  await operator.seesCounts("Decide: 1 active");
  await expect(operator.shape("checkIncome")).toHaveCount(0);
});
