// Gives each test a server with an empty store, and a browser that has signed in to it.

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const token = "the-token-of-the-console-tests";

export const sample = (path: string): string =>
  fileURLToPath(new URL(`../../../samples/${path}`, import.meta.url));

export const file = (name: string, text: string) => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(text),
});

/** What an operator does, in the words of the page. */
export class Operator {
  constructor(
    readonly page: Page,
    readonly url: string,
  ) {}

  async visit(section: string): Promise<void> {
    const sections = this.page.getByRole("navigation", { name: "Sections" });
    await sections.getByRole("link", { name: section }).click();
  }

  async press(name: string, within: Locator | Page = this.page): Promise<void> {
    await within.getByRole("button", { name, exact: true }).click();
  }

  /** Submits the open dialog, which must then close. */
  async confirm(verb: string): Promise<void> {
    await this.press(verb, this.page.getByRole("dialog"));
    await expect(this.page.getByRole("dialog")).toBeHidden();
  }

  async deploy(files: Parameters<Locator["setInputFiles"]>[0]): Promise<void> {
    await this.visit("Deployments");
    await this.page.getByLabel("Deploy files…").setInputFiles(files);
    await this.press("Deploy");
    await expect(
      this.page.getByRole("dialog").getByText("Deployed", { exact: true }),
    ).toBeVisible();
    await this.confirm("Close");
  }

  async openDefinition(name: string): Promise<void> {
    await this.visit("Definitions");
    await this.table("Definitions").getByRole("link", { name, exact: true }).click();
  }

  async find(businessKey: string): Promise<void> {
    await this.page.locator("main").press("/");
    await this.page.keyboard.insertText(businessKey);
    await this.page.keyboard.press("Enter");
    await expect(this.page.getByRole("heading", { level: 1 })).toHaveText(businessKey);
  }

  async enter(editor: string, variables: Record<string, string>): Promise<void> {
    for (const [index, [name, value]] of Object.entries(variables).entries()) {
      await this.page.getByLabel(`${editor}: name ${index + 1}`).fill(name);
      await this.page.getByLabel(`${editor}: value ${index + 1}`).fill(value);
    }
  }

  /** Of the definition that is open. */
  async start(businessKey: string, variables: Record<string, string> = {}): Promise<void> {
    await this.press("Start…");
    await this.page.getByRole("dialog").getByLabel("Business key").fill(businessKey);
    await this.enter("Variables", variables);
    await this.confirm("Start");
  }

  table(name: string): Locator {
    return this.page.getByRole("table", { name, exact: true });
  }

  rows(table: string): Locator {
    return this.table(table).locator("tbody tr");
  }

  shape(id: string): Locator {
    return this.page.locator(`.diagram [data-element-id="${id}"]`);
  }

  /** The counts on the diagram, in any order. */
  async seesCounts(...expected: string[]): Promise<void> {
    const titles = (badges: Element[]) => badges.map((badge) => badge.getAttribute("title")).sort();
    await expect
      .poll(() => this.page.locator(".badges").evaluateAll(titles))
      .toEqual(expected.sort());
  }

  /** A request from another system. */
  async post<Answer>(path: string, data: object): Promise<Answer> {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await this.page.request.post(this.url + path, { headers, data });
    await expect(response).toBeOK();
    return (response.status() === 204 ? undefined : await response.json()) as Answer;
  }
}

/** Uncaught errors, breaches of the Content-Security-Policy, and requests to other servers. */
function watchForFaults(page: Page, url: string): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    const refusal = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !refusal) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(`${url}/`)) faults.push(request.url());
  });
  return faults;
}

export const test = base.extend<{ operator: Operator }>({
  operator: async ({ page }, run) => {
    const store = mkdtempSync(join(tmpdir(), "signalbox-"));
    const server = spawn(
      process.env.SIGNALBOX ?? "signalbox",
      ["serve", "--store", store, "--port", "0", "--history", "activities"],
      { env: { ...process.env, SIGNALBOX_TOKEN: token }, stdio: ["ignore", "pipe", "ignore"] },
    );
    const closed = once(server, "close");
    try {
      const [line] = (await once(createInterface(server.stdout), "line")) as [string];
      const url = line.replace("Serving ", "");
      const faults = watchForFaults(page, url);
      await page.goto(`${url}/#token=${token}`);
      await expect(page.getByText("Nothing is deployed yet")).toBeVisible();
      await run(new Operator(page, url));
      expect(faults).toEqual([]);
    } finally {
      server.kill();
      await closed;
      rmSync(store, { recursive: true });
    }
  },
});

export { expect };
