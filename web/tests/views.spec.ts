import { expect } from "@playwright/test";
import { card, row, test, typeYAML } from "./fixtures";
import { apply, kubectl } from "./programs";

const storefront = "object?namespace=shop&name=deployment.apps:storefront";

test("the overview counts, ranks and filters, and keeps its filters in the URL", async ({ page, open }) => {
  await open("");
  await expect(row(page, "shop-auditor")).toContainText("Propagated");
  await page.getByLabel("Namespace").fill("shop");
  await page.keyboard.press("Enter");
  await expect(row(page, "shop-auditor")).toBeHidden();
  await expect(card(page, "What is wrong").getByRole("listitem").first()).toContainText("shop/limits");
  const names = page.getByRole("rowheader");
  await page.getByRole("button", { name: "Failed 1" }).click();
  await expect(names).toHaveText(["checkout"]);
  await page.getByRole("button", { name: /^All/ }).click();
  await page.getByLabel("Cluster", { exact: true }).selectOption("member2");
  await page.getByLabel("Kind").selectOption("ConfigMap");
  await page.reload();
  await expect(names).toHaveText(["settings"]);
  await page.getByLabel("Policy").selectOption("OverridePolicy/shop/canary");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await expect(row(page, "scratch")).toContainText("Unmatched");
});

test("the keyboard alone finds and opens an object", async ({ page, open }) => {
  await open("?namespace=shop");
  await expect(row(page, "scratch")).toBeVisible();
  await page.keyboard.press("/");
  await page.keyboard.type("secret payment");
  await expect(page.getByRole("rowheader")).toHaveText(["payment-keys"]);
  for (let stop = 0; stop < 5; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("payment-keys · Prism");
  await page.getByLabel("Show bookkeeping").check();
  await expect(card(page, "Manifest")).toContainText("karmada.io/managed");
  await expect(card(page, "Manifest")).not.toContainText(new RegExp(`not-for-the-page|${btoa("not-for-the-pag")}`));
});

test("an object shows winners, losers, dependencies, overrides and manifests", async ({ page, open }) => {
  await open(storefront);
  const graph = card(page, "Where it goes, and why");
  await expect(graph.locator(".winner")).toContainText("storefront");
  await expect(graph.locator(".dim", { hasText: "shop-default" })).toContainText("Lost");
  await expect(graph.locator(".dim", { hasText: "pull1" })).toContainText("Affinity");
  await expect(graph.getByRole("listitem").filter({ hasText: "flags" })).toContainText("Missing");
  await expect(graph.getByLabel("Overrides for member2").getByRole("link")).toHaveText(["mirror", "canary"]);
  await expect(graph.locator(".cluster:not(.dim)", { hasText: "member1" })).toContainText("4 replicas");
  await expect(graph.locator("path")).toHaveCount(5);
  await expect(card(page, "Manifest")).toContainText("image: mirror.example/storefront:2.4");
  await expect(card(page, "Manifest")).not.toContainText("karmada.io/managed");
  await page.getByRole("button", { name: "member2" }).click();
  await page.reload();
  await expect(card(page, "Manifest")).toContainText("image: mirror.example/storefront:2.5-rc1");

  await graph.getByRole("link", { name: "settings" }).click();
  await expect(card(page, "Manifest")).toContainText("banner: <img src=x onerror=alert(1)>");
  await expect(page.locator("main img")).toHaveCount(0);
});

test("drift shows as a diff", async ({ page, open }) => {
  apply(`---
{apiVersion: v1, kind: Namespace, metadata: {name: drift}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: colours, namespace: drift}, data: {sky: blue}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: colours, namespace: drift}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: colours}]
  placement: {clusterAffinity: {clusterNames: [member1]}}`);
  await open("object?namespace=drift&name=configmap:colours");
  await expect(page.locator(".heading")).toContainText("Propagated");
  const works = JSON.parse(kubectl("-n karmada-es-member1 get works -o json")).items as {
    metadata: { name: string };
  }[];
  const work = works.find(({ metadata }) => metadata.name.startsWith("colours"))?.metadata.name;
  // A last pass of stock's binding controller may undo the first edit.
  await expect(async () => {
    kubectl(
      `-n karmada-es-member1 patch work ${work} --type=json -p [{"op":"replace","path":"/spec/workload/manifests/0/data/sky","value":"green"}]`,
    );
    await expect(page.locator("del, ins")).toHaveText(['- "green"', '+ "blue"'], { timeout: 10_000 });
  }).toPass();
});

test("a policy shows what it holds, lost and fails at", async ({ page, open }) => {
  await open("policies");
  await row(page, "shop-default").getByRole("link").click();
  await expect(card(page, "Selectors that match nothing")).toContainText("resourceSelectors[1]");
  await page.getByRole("button", { name: "Failed 1" }).click();
  await expect(page.getByRole("rowheader")).toHaveText(["checkout"]);
  await page.getByRole("button", { name: "Lost 1" }).click();
  await expect(page.getByRole("rowheader")).toHaveText(["storefront"]);
  await row(page, "storefront").getByTitle("PropagationPolicy/shop/storefront").click();
  await expect(page.getByRole("button", { name: "Held 1" })).toBeVisible();

  await open("policy?name=clusterpropagationpolicy:fleet");
  await expect(row(page, "shop-auditor")).toBeVisible();
  await expect(row(page, "storefront")).toContainText("Lost");
});

test("a preview shows risks and diffs, and says what is wrong with bad input", async ({ page, open }) => {
  await open("preview?namespace=shop");
  const preview = async (yaml: string) => {
    await typeYAML(page, yaml);
    await page.keyboard.press("Control+Enter");
  };
  await preview("kind: [");
  await expect(page.getByRole("alert")).toContainText("Line 1");
  await preview("apiVersion: v1\nkind: ConfigMap");
  await expect(page.getByRole("alert")).toContainText("metadata.name");

  const policy = `apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: storefront, namespace: shop}
spec:
  priority: 10
  propagateDeps: yes
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: storefront}]
  placement: {clusterAffinity: {clusterNames: [member1]}}`;
  await preview(policy.replace("priority: 10", "preemption: Sometimes"));
  await expect(page.getByRole("alert")).toContainText("Sometimes");
  await preview(policy);
  const change = card(page, "Deployment shop/storefront");
  await expect(change).toContainText("Removed from cluster");
  await expect(change.locator("details", { hasText: "member1" }).locator("del, ins")).toContainText([
    "replicas: 4",
    "replicas: 6",
  ]);

  await preview("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {day: 2026-01-02, time: 12:30}");
  await expect(card(page, "ConfigMap shop/settings").locator("ins")).toContainText([
    'day: "2026-01-02"',
    'time: "12:30"',
  ]);

  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("edited after this answer")).toBeVisible();
  await preview(
    "apiVersion: policy.karmada.io/v1alpha1\nkind: OverridePolicy\nmetadata: {name: canary, namespace: shop}",
  );
  await expect(change.locator("ins")).toContainText("storefront:2.4");
  await preview("apiVersion: policy.karmada.io/v1alpha1\nkind: ClusterOverridePolicy\nmetadata: {name: mirror}");
  await expect(change.locator("ins").first()).toContainText("registry.example/storefront");

  await page.getByRole("button", { name: "Apply" }).click();
  await preview(
    "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: shop-auditor, labels: {tier: gold}}",
  );
  await expect(card(page, "ClusterRole shop-auditor").locator("ins", { hasText: "tier: gold" })).toHaveCount(2);
  await expect(page.locator("ins", { hasText: "namespace: shop" })).toHaveCount(0);
});

test("empty and missing things say so", async ({ page, open }) => {
  for (const [route, text] of [
    ["?namespace=nowhere", "No such namespace"],
    ["policies?namespace=kube-public", "No policies here yet"],
    ["fleet?namespace=nowhere", "No such namespace"],
    ["object?namespace=shop&name=configmap:a,b", "No such object"],
    ["policy?name=clusterpropagationpolicy:absent", "No such policy"],
    ["constructor", "No such page"],
  ] as const) {
    await open(route);
    await expect(page.getByText(text)).toBeVisible();
  }
});

test("the theme follows the system until one is chosen", async ({ page, open, browserName }) => {
  test.skip(browserName === "firefox", "Its driver cannot change the system's theme.");
  await page.emulateMedia({ colorScheme: "dark" });
  await open("preview");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(13, 15, 18)");
  await page.getByLabel("Theme").selectOption("Light");
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(245, 246, 248)");
});
