import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  outputDir: "test-results",
  globalSetup: "./tests/setup.ts",
  workers: 1,
  reporter: "list",
  timeout: 300_000,
  expect: { timeout: 90_000 },
  use: {
    viewport: { width: 1360, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath:
        process.env.CHROMIUM ??
        execFileSync("sh", ["-c", "command -v chromium || command -v google-chrome"], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
