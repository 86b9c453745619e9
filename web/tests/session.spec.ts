import { expect } from "@playwright/test";
import { banner, card, row, test, typeYAML } from "./fixtures";
import { apply, during, kubectl } from "./programs";

const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: settings}, data: {pin: hunter2}}";

test("nothing of one user reaches the next", async ({ page, context, gateway }) => {
  const dashboard = await context.newPage();
  await dashboard.goto(new URL("../overview", gateway.url).href);
  const signIn = (token = "") => dashboard.evaluate((value) => localStorage.setItem("token", value), token);
  const stored = () => page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));
  await signIn(process.env.ADMIN_TOKEN);
  await page.goto(gateway.url);
  await expect(row(page, "checkout")).toBeVisible();
  await page.getByRole("link", { name: "Preview" }).click();
  await typeYAML(page, "{apiVersion: v1, kind: SecretList, items: [{metadata: {name: a}, data: {pin: aHVudGVy}}]}");
  await expect(page.getByText("a reload will not keep it")).toBeVisible();
  expect(await stored()).not.toContain("aHVudGVy");
  await typeYAML(page, settings);
  await page.keyboard.press("Control+Enter");
  await expect(card(page, "ConfigMap shop/settings")).toContainText("hunter2");

  await signIn(process.env.TENANT_TOKEN);
  await expect(page.getByText("See a change before you make it")).toBeVisible();
  await expect(page.locator("body")).not.toContainText("hunter2");
  expect(await stored()).not.toContain("hunter2");
  // With no answer coming, whatever shows is from before.
  await page.route("**/apis/**", () => {});
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.locator("[aria-busy]").first()).toBeVisible();
  await expect(page.getByRole("rowheader")).toHaveCount(0);
});

test("a manifest follows each edit of an override", async ({ page, open }) => {
  const override = (value: string) => `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy,
    metadata: {namespace: lag, name: tint}, spec: {overrideRules: [{overriders: {plaintext: [{path: /data, operator: add, value: {tint: ${value}}}]}}]}}`;
  kubectl("create namespace lag");
  kubectl("-n lag create configmap paint");
  apply(`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: lag, name: all}, spec: {
    resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: paint}], placement: {clusterAffinity: {clusterNames: [member1]}},
    suspension: {dispatching: true}}}`);
  await open("object?namespace=lag&name=configmap:paint");
  for (const value of ["ochre", "umber", "sienna"]) {
    apply(override(value));
    await expect(card(page, "Manifest")).toContainText(`tint: ${value}`);
  }
  kubectl("delete namespace lag --wait=false");
});

test("an answer is there on coming back, and says when it has grown old", async ({ page, open }) => {
  await open("preview");
  await typeYAML(page, settings);
  await page.keyboard.press("Control+Enter");
  const made = page.getByText(/^Worked out at/);
  const time = /at [^.]+/.exec((await made.textContent()) ?? "")?.[0] ?? "a time";
  await page.getByRole("link", { name: "Policies" }).click();
  await page.goBack();
  await expect(card(page, "ConfigMap shop/settings")).toContainText("hunter2");
  kubectl(`-n shop label propagationpolicy shop-default --overwrite touched=${Date.now()}`);
  await expect(made).toContainText("may be old");
  await expect(made).toContainText(time);
  await page.getByRole("button", { name: "Ask again" }).click();
  await expect(made).not.toContainText(time);
});

test("another screen does not hide an outage, and a failed drill is tried again", async ({ page, open }) => {
  await open("policies");
  await expect(page.getByRole("status")).toHaveText("Live");
  await during("freeze-prism", "thaw-prism", async () => {
    await expect(banner(page)).toContainText("Prism does not answer");
    await page.getByRole("link", { name: "Fleet", exact: true }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Fleet");
    expect(await page.getByRole("status").textContent()).toBe("Not live");
  });
  await page.route("**/drills", (route) => route.fulfill({ status: 503, body: "starting" }), { times: 1 });
  await open("drill?lost=member1");
  await expect(page.getByText(/^Worked out at/).first()).toBeVisible();
});

test("a reload keeps the place", async ({ page, open }) => {
  await page.setViewportSize({ width: 390, height: 500 });
  await open("?namespace=shop");
  await expect(row(page, "checkout")).toBeVisible();
  await page.evaluate(() => scrollTo(0, 600));
  await page.reload();
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThanOrEqual(599);
});
