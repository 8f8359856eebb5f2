import { expect, file, test } from "./operator";

const hostile = `"'><b id="intruder"><img src=x onerror=alert(1)></b>&amp;`;
const escaped = hostile.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

const process = `
<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:test"
    xmlns:camunda="http://camunda.org/schema/1.0/bpmn" xmlns:signalbox="urn:signalbox:1">
  <message id="message" name="${escaped}"/>
  <process id="process" name="${escaped}" isExecutable="true" camunda:versionTag="${escaped}"
      signalbox:signalId="${escaped}">
    <startEvent id="start" name="${escaped}"/>
    <sequenceFlow id="toTask" name="${escaped}" sourceRef="start" targetRef="task"/>
    <sequenceFlow id="toJob" sourceRef="start" targetRef="job"/>
    <userTask id="task" name="${escaped}" camunda:assignee="${escaped}"/>
    <serviceTask id="job" camunda:type="external" camunda:topic="work"/>
    <boundaryEvent id="boundary" name="${escaped}" attachedToRef="task">
      <messageEventDefinition messageRef="message"/>
    </boundaryEvent>
  </process>
</definitions>`;

const caseModel = `
<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL" targetNamespace="urn:test">
  <case id="case" name="Case">
    <casePlanModel id="plan" name="${escaped}">
      <planItem id="item" definitionRef="review"/>
      <humanTask id="review" name="${escaped}"/>
    </casePlanModel>
  </case>
</definitions>`;

test("hostile names and values stay text on every page", async ({ operator, page }) => {
  await operator.deploy([file("<b id=intruder>.bpmn", process), file("case.cmmn", caseModel)]);
  type Started = Record<"id" | "definition", string>;
  const start = (kind: string) =>
    operator.post<Started>("/api/instances", {
      kind,
      definitionKey: kind,
      businessKey: hostile,
      variables: { [hostile]: hostile },
    });
  const instances = [await start("process"), await start("case")];
  const workerId = "worker";
  const [job] = await operator.post<Started[]>("/engine-rest/external-task/fetchAndLock", {
    workerId,
    maxTasks: 1,
    topics: [{ topicName: "work", lockDuration: 60_000 }],
  });
  const failure = { workerId, errorMessage: hostile, retries: 0 };
  await operator.post(`/engine-rest/external-task/${job?.id ?? ""}/failure`, failure);
  await operator.post("/api/messages", {
    name: hostile,
    businessKey: "later",
    timeToLive: 600_000,
  });
  await operator.post("/api/messages", { name: hostile, businessKey: "never", all: true });

  const withDiagrams = instances.flatMap(({ id, definition }) => [
    `instances/${id}`,
    `definitions/${definition}`,
  ]);
  const others = ["definitions", "instances", "waits", "tasks", "incidents", "runs", "deployments"];
  const sending = `send?name=${encodeURIComponent(hostile)}`;
  for (const place of [
    ...withDiagrams,
    ...others,
    "undelivered",
    "undelivered?tab=unmatched",
    sending,
  ]) {
    await test.step(place, async () => {
      await page.goto(`${operator.url}/#/nowhere`);
      await expect(page.getByText("There is no such page")).toBeVisible();
      await page.goto(`${operator.url}/#/${place}`);
      await expect(page.locator("main")).toContainText(hostile);
      if (withDiagrams.includes(place)) {
        await expect(page.locator(".diagram .djs-label").getByText("<b").first()).toBeVisible();
        await expect(page.locator(".bjs-powered-by")).toBeVisible();
      }
      await expect(page.locator("#intruder, main img")).toHaveCount(0);
    });
  }
});
