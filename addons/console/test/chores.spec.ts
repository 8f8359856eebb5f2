import { expect, file, sample, test } from "./operator";

test("an incident is mended, and the tasks after it are completed", async ({ operator, page }) => {
  await operator.deploy(sample("console/return.bpmn"));
  await operator.openDefinition("Return");
  await operator.start("R-1", { parcel: "9007199254740993" });
  await operator.find("R-1");
  await expect(operator.table("Variables")).toContainText("9007199254740993");

  await operator.table("Waits").getByRole("link", { name: "Send…" }).click();
  await expect(page.getByRole("region", { name: "Preview" })).toContainText("R-1");
  await operator.press("Send message");
  await operator.visit("Tasks");
  await operator.press("Complete…");
  await operator.confirm("Complete");

  await operator.visit("Instances");
  await expect(operator.rows("Instances")).toHaveText([/R-1.*Incident at Intact\?/]);
  await operator.visit("Incidents");
  await expect(operator.rows("Incidents")).toHaveText([/R-1.*intact/]);
  await operator.find("R-1");
  await expect(operator.shape("verdict")).toHaveAttribute("data-tone", "incident");
  await operator.press("Add…");
  await page.getByLabel("Name").fill("intact");
  await page.getByLabel("Value").fill("false");
  await operator.confirm("Save");
  await operator.press("Retry", operator.table("Incidents"));
  await operator.seesCounts("Call the customer: 1 active");

  await operator.press("Complete…");
  await operator.confirm("Complete");
  await expect(page.getByText("completed", { exact: true })).toBeVisible();
  await expect(operator.shape("agreed")).toHaveAttribute("data-tone", "passed");
});

test("a subscription is created, migrated and deleted", async ({ operator, page }) => {
  await operator.deploy(
    ["customer-change.event", "customer-review.cmmn"].map((name) => sample(`models/${name}`)),
  );
  await operator.visit("Subscriptions");
  await operator.press("New subscription…");
  await page.getByLabel("changeType").fill("budgetChange");
  await page.getByLabel("Follow each new version").uncheck();
  await operator.confirm("Subscribe");

  await operator.deploy(sample("models/customer-review-v2.cmmn"));
  await operator.visit("Subscriptions");
  await expect(operator.rows("Subscriptions")).toHaveText([/v1.*budgetChange.*Pinned/]);
  await operator.press("Migrate…");
  await operator.confirm("Migrate");
  await expect(operator.rows("Subscriptions")).toHaveText([/v2/]);

  await page.goto(`${operator.url}/#/send?kind=event`);
  await page.getByLabel("changeType").fill("budgetChange");
  await operator.press("Send event");
  await page.getByRole("region", { name: "Receipt" }).getByRole("link", { name: "#" }).click();
  await expect(operator.shape("reviewRiskItem")).toHaveAttribute("data-tone", "active");

  await operator.visit("Subscriptions");
  await operator.press("Delete…");
  await operator.confirm("Delete");
  await expect(page.getByText("No subscriptions")).toBeVisible();
});

test("a paused run queues its records", async ({ operator }) => {
  await operator.deploy(sample("models/enrichment.bpmn"));
  await operator.visit("Runs");
  await operator.press("Start…");
  await operator.confirm("Start");
  await operator.press("Pause");
  await operator.press("Send a record…");
  await operator.confirm("Send");
  await expect(operator.rows("Runs")).toHaveText([/paused01/]);
  await operator.press("Resume");
  await expect(operator.rows("Runs")).toHaveText([/running10/]);
});

test("instances migrate after a dry run", async ({ operator, page }) => {
  await operator.deploy(sample("models/loan-2030.2.bpmn"));
  await operator.post("/api/messages", { name: "loanRequested", businessKey: "L-1" });
  await operator.deploy(sample("models/loan-2030.1.bpmn"));
  await operator.find("L-1");
  await operator.press("Migrate…");
  await operator.press("Dry run");
  await expect(page.getByRole("dialog")).toContainText("0 instances can move; 1 cannot");
  await page.getByLabel("“Check the income” is not in that version").selectOption("decide");
  await operator.press("Dry run");
  await operator.confirm("Migrate");
  await operator.seesCounts("Decide: 1 active");
});

test("paging shows each wait once, though pages end inside instances", async ({
  operator,
  page,
}) => {
  await operator.deploy(
    file(
      "many.bpmn",
      `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:test">
        <process id="many" isExecutable="true">
          <startEvent id="start"/><sequenceFlow id="flow" sourceRef="start" targetRef="task"/>
          <userTask id="task" name="Task \${loopCounter}">
            <multiInstanceLoopCharacteristics><loopCardinality>\${size}</loopCardinality></multiInstanceLoopCharacteristics>
          </userTask>
        </process>
      </definitions>`,
    ),
  );
  for (const size of [110, 30, 20]) {
    await operator.post("/api/instances", { definitionKey: "many", variables: { size } });
  }
  await operator.visit("Tasks");
  const seen = new Set<string>();
  for (const [index, rows] of [50, 50, 50, 10].entries()) {
    if (index > 0) await operator.press("Next");
    await expect(page.getByText(`Page ${index + 1}`)).toBeVisible();
    await expect(operator.table("Tasks")).toHaveAttribute("aria-busy", "false");
    await expect(operator.rows("Tasks")).toHaveCount(rows);
    for (const row of await operator.rows("Tasks").allTextContents())
      seen.add(row.split("many")[0] ?? "");
  }
  expect(seen.size).toBe(160);
});

test("a dropped file that is wrong is refused with its problems", async ({ operator, page }) => {
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["<definitions>\n<process"], "broken.bpmn"));
    return transfer;
  });
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
  await operator.press("Deploy");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("broken.bpmn:2");
});

test("a task is found and completed by keyboard alone", async ({ operator, page }) => {
  await operator.deploy(sample("models/loan-2030.1.bpmn"));
  await operator.post("/api/messages", { name: "loanRequested", businessKey: "L-1" });
  await page.keyboard.type("gt");
  await expect(operator.rows("Tasks")).toHaveCount(1);
  for (const key of ["j", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByLabel("Variables: name 1")).toBeFocused();
  await page.keyboard.type("approved");
  await page.keyboard.press("Tab");
  await page.keyboard.type("true\n");
  await expect(page.getByText("No open tasks")).toBeVisible();
  await page.keyboard.type("/L-1\n");
  await expect(operator.rows("Variables")).toHaveText(["approvedtrue"]);
});

test("a collapsed sub-process opens on its counts", async ({ operator, page }) => {
  const shape = (id: string, x: number) =>
    `<di:BPMNShape bpmnElement="${id}"><dc:Bounds x="${x}" y="${x}" width="100" height="80"/></di:BPMNShape>`;
  const model = `
    <definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:test"
        xmlns:di="http://www.omg.org/spec/BPMN/20100524/DI" xmlns:dc="http://www.omg.org/spec/DD/20100524/DC">
      <process id="outer" isExecutable="true">
        <startEvent id="start"/><sequenceFlow id="flow" sourceRef="start" targetRef="inner"/>
        <subProcess id="inner"><userTask id="task"/></subProcess>
      </process>
      <di:BPMNDiagram><di:BPMNPlane bpmnElement="outer">${shape("start", 0)}${shape("inner", 120)}</di:BPMNPlane></di:BPMNDiagram>
      <di:BPMNDiagram><di:BPMNPlane bpmnElement="inner">${shape("task", 2000)}</di:BPMNPlane></di:BPMNDiagram>
    </definitions>`;
  await operator.deploy(file("outer.bpmn", model));
  await operator.openDefinition("outer");
  await operator.start("S-1");
  await operator.seesCounts("inner: 1 active");
  await page.locator(".bjs-drilldown").click();
  await operator.seesCounts("task: 1 active");
  await expect(operator.shape("task")).toBeInViewport();
});
