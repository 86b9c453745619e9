import { expect } from "@playwright/test";
import type { EffectiveBinding } from "../src/api/types";
import { banner, row, test } from "./fixtures";
import { during, kubectl } from "./programs";

test("the overview follows changes across a dropped connection and a restart of Prism", async ({
  page,
  open,
  gateway,
}) => {
  kubectl("create namespace live");
  await open("?namespace=live");
  await expect(page.getByText("No objects here yet")).toBeVisible();
  kubectl("-n live create configmap first");
  const names = page.getByRole("rowheader");
  await expect(names).toHaveText(["first"]);

  await gateway.stop();
  await expect(page.getByRole("status")).toHaveText("Not live");
  await expect(names).toHaveText(["first"]);
  kubectl("-n live delete configmap first");
  kubectl("-n live create configmap second");
  await gateway.start();
  await expect(names).toHaveText(["second"]);

  // The new process knows nothing of the old one's resource versions, so the page must list again.
  await during("kill-prism", "start-prism", () => expect(banner(page)).toContainText("Prism is not available"));
  kubectl("-n live create configmap third");
  await expect(names).toHaveText(["second", "third"]);
  await expect(page.getByRole("status")).toHaveText("Live");
});

// Creating this many objects takes minutes, so this one test answers the page's requests itself.
test("10,000 objects load in pages and render fifty at a time", async ({ page, open }) => {
  const total = 10_000;
  const view = (index: number): EffectiveBinding => ({
    metadata: { namespace: "big", name: `configmap:c${index}`, resourceVersion: "1" },
    spec: { resource: { apiVersion: "v1", kind: "ConfigMap", namespace: "big", name: `c${index}` } },
    status: { state: index === total - 1 ? "Failed" : "Propagated", clusters: [{ name: "member1", work: "Applied" }] },
  });
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/namespaces/big/effectivebindings?*", async (route) => {
    const query = new URL(route.request().url()).searchParams;
    if (query.has("watch")) return route.fulfill({ body: "" });
    await released;
    const from = Number(query.get("continue"));
    const to = Math.min(from + Number(query.get("limit")), total);
    const items = Array.from({ length: to - from }, (_, offset) => view(from + offset));
    await route.fulfill({ json: { items, metadata: { resourceVersion: "1", continue: to < total ? `${to}` : "" } } });
  });
  const status = { verdict: "Pass", objects: total, check: { policies: 0, errors: 0, warnings: 0, infos: 0 } };
  await page.route("**/namespaces/big/propagationreports/check", (route) => route.fulfill({ json: { status } }));
  await open("?namespace=big");
  await expect(page.getByRole("status")).not.toHaveText("Live");
  release();
  await expect(page.getByRole("button", { name: "All 10,000" })).toBeVisible();
  await expect(page.getByRole("rowheader")).toHaveCount(50);
  await expect(page.getByRole("rowheader").first()).toHaveText("c9999");
  await page.getByRole("button", { name: "Next" }).click();
  await expect(page.getByText("Page 2 of 200")).toBeVisible();
  await page.getByLabel("Search").fill("c7777");
  await expect(row(page, "c7777")).toBeVisible();
});
