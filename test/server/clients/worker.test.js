// npm's camunda-external-task-client-js, unchanged, against `signalbox serve`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { BasicAuthInterceptor, Client, File, Variables } from "camunda-external-task-client-js";

const token = "a-token-for-the-tests";

/** A fresh server, on which one `charge` waits for its external task. */
async function shop(t, variables = {}) {
  const store = mkdtempSync(join(tmpdir(), "signalbox-"));
  const server = spawn(
    process.env.SIGNALBOX,
    ["serve", "--store", store, "--port", "0", "shop.bpmn"],
    { env: { ...process.env, SIGNALBOX_TOKEN: token }, stdio: ["ignore", "pipe", "ignore"] },
  );
  const clients = [];
  t.after(async () => {
    for (const client of clients) client.stop();
    server.kill();
    assert.deepEqual(await once(server, "exit"), [0, null]);
    rmSync(store, { recursive: true });
  });
  const [line] = await once(createInterface(server.stdout), "line");
  const baseUrl = `${line.replace("Serving ", "")}/engine-rest`;

  async function call(path, body) {
    const response = await fetch(baseUrl + path, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
    assert.ok(response.ok, path);
    return response.json();
  }

  /** Starts a worker. Its `next()` gives what its handler is called with. */
  function worker(workerId, lockDuration = 60_000) {
    const client = new Client({
      baseUrl,
      workerId,
      lockDuration,
      interval: 1,
      asyncResponseTimeout: 30_000,
      interceptors: new BasicAuthInterceptor({ username: "anyone", password: token }),
    });
    clients.push(client);
    const handled = on(client, "handled");
    client.subscribe("charge-card", (given) => client.emit("handled", given));
    return { client, next: async () => (await handled.next()).value[0] };
  }

  const { id } = await call("/process-definition/key/charge/start", { variables });
  const position = async () => (await call("/task")).map((task) => task.taskDefinitionKey);
  return { id, call, worker, position };
}

test("variables keep their types both ways", async (t) => {
  const { id, call, worker, position } = await shop(t, {
    cents: { type: "Long", value: 995 },
    due: { type: "Date", value: "2030-01-31T12:00:00.000+0100" },
    items: { type: "Json", value: '[{"sku": "a", "price": 0.1}]' },
    note: { type: "File", value: "aGVsbG8=", valueInfo: { filename: "note.txt" } },
  });
  const { task, taskService } = await worker("one").next();
  assert.equal(task.variables.getTyped("cents").type, "long");
  assert.deepEqual(task.variables.get("due"), new Date("2030-01-31T11:00:00Z"));
  assert.deepEqual(task.variables.get("items"), [{ sku: "a", price: 0.1 }]);
  assert.equal((await task.variables.get("note").load()).content.toString(), "hello");
  assert.deepEqual(Object.keys(task.variables.getAll()).sort(), ["cents", "due", "fee", "items", "note"]);

  const results = {
    Null: null,
    Boolean: true,
    Integer: 7,
    Long: 2 ** 40,
    Double: 0.3,
    String: "größe",
    Date: new Date("2031-02-03T04:05:06.007Z"),
    Json: { a: [1] },
    File: await new File({ localPath: "shop.bpmn" }).load(),
  };
  await taskService.complete(task, new Variables().setAll(results), new Variables().set("fee", 3));

  const stored = await call(`/process-instance/${id}/variables`);
  for (const type of Object.keys(results)) assert.equal(stored[type].type, type);
  assert.deepEqual(
    ["Double", "String", "Date", "Json", "feePaid"].map((name) => stored[name].value),
    [0.3, "größe", "2031-02-03T04:05:06.007+0000", '{"a":[1]}', 3],
  );
  const file = await taskService.api.get(`/process-instance/${id}/variables/File/data`);
  assert.deepEqual(file, readFileSync("shop.bpmn"));
  assert.deepEqual(await position(), ["charged"]);
});

test("a failure is retried while retries are left, and then is an incident", async (t) => {
  const { call, worker } = await shop(t);
  const { next } = worker("one");
  const seen = [];
  for (const retries of [2, 1, 0]) {
    const { task, taskService } = await next();
    seen.push([task.retries, task.errorMessage, task.errorDetails]);
    const failure = { errorMessage: `down ${retries}`, errorDetails: "trace", retryTimeout: 10 };
    await taskService.handleFailure(task, { ...failure, retries });
  }
  assert.deepEqual(seen, [
    [null, null, null],
    [2, "down 2", "trace"],
    [1, "down 1", "trace"],
  ]);
  const [incident] = await call("/incident");
  assert.deepEqual([incident.incidentType, incident.incidentMessage], ["failedExternalTask", "down 0"]);
});

test("a BPMN error takes the boundary event", async (t) => {
  const { id, call, worker, position } = await shop(t);
  const { task, taskService } = await worker("one").next();
  await taskService.handleBpmnError(task, "DECLINED", "no funds", new Variables().set("why", "funds"));
  assert.deepEqual(await position(), ["callCustomer"]);
  assert.equal((await call(`/process-instance/${id}/variables/why`)).value, "funds");
});

test("a lock is extended", async (t) => {
  const { call, worker, position } = await shop(t);
  const { task, taskService } = await worker("one").next();
  await taskService.extendLock(task, 3_600_000);
  const { lockExpirationTime } = await call(`/external-task/${task.id}`);
  assert.ok(new Date(lockExpirationTime) - new Date(task.lockExpirationTime) >= 3_540_000);
  await taskService.complete(task);
  assert.deepEqual(await position(), ["charged"]);
});

test("a lock expires, and the task goes to another worker", async (t) => {
  const { call, worker, position } = await shop(t);
  const slow = worker("slow", 200);
  slow.client.once("handled", () => slow.client.stop());
  const first = await slow.next();
  const second = await worker("quick").next();
  assert.equal(second.task.id, first.task.id);
  assert.equal((await call(`/external-task/${first.task.id}`)).workerId, "quick");

  await assert.rejects(first.taskService.extendLock(first.task, 1000), { httpStatusCode: 400 });
  await assert.rejects(first.taskService.complete(first.task), { httpStatusCode: 400 });
  await second.taskService.complete(second.task);
  assert.deepEqual(await position(), ["charged"]);
  await assert.rejects(second.taskService.complete(second.task), { httpStatusCode: 404 });
});
