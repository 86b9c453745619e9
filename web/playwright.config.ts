import { execFileSync } from "node:child_process";
import { defineConfig, type PlaywrightTestConfig } from "@playwright/test";

/** FIREFOX names a stock Firefox, which is driven through WebDriver BiDi. */
function browser(): PlaywrightTestConfig["use"] {
  if (process.env.FIREFOX)
    return {
      browserName: "firefox",
      channel: "moz-firefox",
      screenshot: "off",
      launchOptions: { executablePath: process.env.FIREFOX },
    };
  const executablePath =
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium || command -v google-chrome"], { encoding: "utf8" }).trim();
  return { launchOptions: { executablePath, args: ["--disable-gpu", "--disable-quic"] } };
}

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
    ...browser(),
  },
});
