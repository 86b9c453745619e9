import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { type Server, serve } from "./programs";

/** The dashboard's path_prefix. `kubectl prism ui` covers the page without one. */
const prefix = "/karmada";

interface Gateway extends Server {
  start: () => Promise<void>;
}

export const test = base.extend<{ open: (route: string, token?: string) => Promise<void> }, { gateway: Gateway }>({
  // The real gateway, in front of a one-line stand-in for the dashboard.
  gateway: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright requires the pattern.
    async ({}, use) => {
      const stock = createServer((_, response) =>
        response.setHeader("Content-Type", "text/html").end("<body><h1>Stock</h1></body>"),
      );
      await once(stock.listen(0, "127.0.0.1"), "listening");
      const upstream = `http://127.0.0.1:${(stock.address() as AddressInfo).port}${prefix}`;
      const run = (address: string) =>
        serve(
          "karmada-prism",
          "dashboard",
          `--listen=${address}`,
          `--upstream=${upstream}`,
          `--kubeconfig=${process.env.KUBECONFIG}`,
        );
      const gateway: Gateway = {
        ...(await run("127.0.0.1:0")),
        start: async () => void Object.assign(gateway, await run(new URL(gateway.url).host)),
      };
      await use(gateway);
      await gateway.stop();
      stock.close();
    },
    { scope: "worker" },
  ],

  // Any test fails on a script error, a dialog, a breach of the security policy or a request to another host.
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
    page.on(
      "console",
      (message) =>
        message.type() === "error" && !/^Failed to load resource/.test(message.text()) && faults.push(message.text()),
    );
    page.on("request", (request) => new URL(request.url()).hostname !== "127.0.0.1" && faults.push(request.url()));
    await use(page);
    expect(faults).toEqual([]);
  },

  // Signs in as the dashboard does, then opens a view.
  open: ({ page, gateway }, use) =>
    use(async (route, token = process.env.ADMIN_TOKEN ?? "") => {
      // Firefox runs the script on the blank page too, which has no storage.
      await page.addInitScript((value) => location.host && localStorage.setItem("token", value), token);
      await page.goto(`${gateway.url}#/${route}`);
    }),
});

export const row = (page: Page, name: string) =>
  page.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) });
export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const banner = (page: Page) => page.getByRole("complementary", { name: "Freshness" });

/** Replaces the editor's text as a user does. Playwright's `fill` types before the editor has seen its selection. */
export async function typeYAML(page: Page, text: string): Promise<void> {
  await page.getByLabel("YAML").press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** Checks that a screen, once loaded, is accessible and fits the window. With SCREENSHOTS set, it saves one there. */
export async function expectPresentable(page: Page, name: string, liveness = "Live"): Promise<void> {
  await expect(page.getByRole("status")).toHaveText(liveness);
  await expect(page.locator("[aria-busy]")).toHaveCount(0);
  const width = page.viewportSize()?.width ?? 0;
  if (process.env.SCREENSHOTS)
    await page.screenshot({
      path: `${process.env.SCREENSHOTS}/${name.replace(/\W+/g, "-")}-${width}.png`,
      fullPage: true,
    });
  const { violations } = await new AxeBuilder({ page }).analyze();
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  expect.soft(found, name).toEqual([]);
  expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(width);
}
