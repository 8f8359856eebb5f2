import { defineConfig } from "@playwright/test";

export default defineConfig({
  projects: ["test", "bench"].map((name) => ({ name, testDir: name })),
  workers: 1,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1360, height: 850 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] },
  },
});
