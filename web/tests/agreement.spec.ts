// The outage in faults.spec.ts makes the same checks with a dead member.
import { expect } from "@playwright/test";
import type { DueObject, EffectiveBinding, PolicyMatch } from "../src/api/types";
import { eventually, expectCluster, expectListsOfCounts, expectOverview, plugin, stats, texts } from "./agreement";
import { card, expectPresentable, row, test } from "./fixtures";
import { apply, kubectl, serve } from "./programs";

// After a failure Playwright seeds again, while the last namespace is still going.
const namespace = `agree-${process.env.TEST_WORKER_INDEX}`;
const workers = ["a", "b", "c", "d", "e", "f", "g"].map((letter) => `worker-${letter}`);

const policy = (kind: string, name: string, spec: string, annotations = "{}") => `
apiVersion: policy.karmada.io/v1alpha1
kind: ${kind}
metadata: {name: ${name}, namespace: ${namespace}, annotations: ${annotations}}
spec: {${spec}}`;

const deployments = (group: string) =>
  `resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {group: ${group}}}}]`;

const to = (cluster: string) => `placement: {clusterAffinity: {clusterNames: [${cluster}]}}`;

const deployment = (name: string, group: string, more = "") => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}, namespace: ${namespace}, labels: {group: ${group}}}
spec:
  selector: {matchLabels: {app: ${name}}}
  template: {metadata: {labels: {app: ${name}}}, spec: {containers: [{name: app, image: "registry.example/app:1", ${more}}]}}`;

const cleansUp = (group: string) =>
  policy(
    "PropagationPolicy",
    "old",
    `${deployments(group)}, ${to("member1")}`,
    "{karmada-prism.io/on-unmatch: Delete}",
  );

const world = [
  policy("PropagationPolicy", "workers", `${deployments("workers")}, propagateDeps: true, ${to("member1")}`),
  policy("PropagationPolicy", "front", `${deployments("front")}, ${to("member1")}`),
  policy("PropagationPolicy", "lost", `${deployments("lost")}, ${to("gone")}`),
  cleansUp("old"),
  policy(
    "OverridePolicy",
    "innocent",
    `${deployments("front")}, overrideRules: [{targetCluster: {clusterNames: [member1]},
      overriders: {labelsOverrider: [{operator: add, value: {seen: "yes"}}]}}]`,
  ),
  policy(
    "OverridePolicy",
    "sidecar-that-is-not-there-with-a-very-long-name",
    `${deployments("front")}, overrideRules: [{overriders: {plaintext: [{path: /spec/absent/0, operator: replace, value: 1}]}}]`,
  ),
  ...workers.map((name) => deployment(name, "workers", "envFrom: [{configMapRef: {name: absent}}]")),
  deployment("front-1", "front"),
  deployment("front-2", "front"),
  deployment("homeless", "lost"),
  deployment("retired", "old"),
].join("\n---");

test.beforeAll(() => {
  kubectl(`create namespace ${namespace}`);
  apply(world);
  kubectl(`-n ${namespace} wait --for=create resourcebinding/retired-deployment --timeout=2m`);
  kubectl(`-n ${namespace} wait --for=condition=Scheduled resourcebinding/retired-deployment --timeout=2m`);
  // Prism only observes here, so this leaves on the binding what assist would have noted.
  const id = kubectl(`-n ${namespace} get propagationpolicy old -o jsonpath={.metadata.labels.*}`);
  const notes = ["on-unmatch=Delete", `policy=PropagationPolicy/${namespace}/old`, `policy-id=${id}`];
  kubectl(
    `-n ${namespace} annotate resourcebinding retired-deployment karmada-prism.io/${notes.join(" karmada-prism.io/")}`,
  );
  apply(cleansUp("none"));
});

// Its errors would lead the overview of the other specs.
test.afterAll(() => {
  kubectl(`-n ${namespace} delete deployments,propagationpolicies,overridepolicies --all --wait=false`);
  kubectl(`delete namespace ${namespace} --wait=false`);
});

test("the overview is the plugin's check, with one row for each cause", async ({ page, open }) => {
  await expectOverview(page, open, namespace);
  const causes = card(page, "What is wrong").getByRole("listitem");
  await expect(causes.filter({ hasText: "sidecar-that-is-not-there" }).getByRole("button")).toHaveText(["2 objects"]);
  const missing = causes.filter({ hasText: "DependencyMissing" });
  await expect(missing.getByRole("button")).toHaveText(["7 objects"]);
  await expectPresentable(page, "agreed overview");
  await missing.getByRole("button").click();
  await expect(page.getByRole("rowheader")).toHaveText(workers);
  await expectOverview(page, open, "");
});

test("without a server the overview is the same", async ({ page }) => {
  const ui = await serve("kubectl", "prism", "ui", "--direct");
  try {
    await page.goto(ui.url);
    await expect(card(page, "What is wrong")).toBeVisible();
    await expectOverview(page, async (route) => void (await page.goto(new URL(`#/${route}`, ui.url).href)), namespace);
    for (const [name, text] of Object.entries({
      nowhere: "No such namespace",
      "kube-public": "No policies here yet",
    })) {
      await page.goto(new URL(`#/policies?namespace=${name}`, ui.url).href);
      await expect(page.getByText(text)).toBeVisible();
    }
  } finally {
    await ui.stop();
  }
});

test("policies have the plugin's counts, and an innocent override fails nothing", async ({ page, open }) => {
  for (const [type, name, failed] of [
    ["overridepolicy", "innocent", 0],
    ["overridepolicy", "sidecar-that-is-not-there-with-a-very-long-name", 2],
  ] as const) {
    const explain = () => plugin<PolicyMatch>(`explain ${type}/${name} -n ${namespace}`).status;
    await open(`policies?namespace=${namespace}`);
    await eventually(async () => {
      const { matched, held, lost, applied } = explain();
      const cells = await texts(row(page, name).getByRole("cell"));
      expect(cells.slice(2, 7).map(Number)).toEqual([matched, held, lost, applied, failed]);
    });
    await row(page, name).getByRole("link").click();
    await eventually(async () => {
      const { matched, held, lost, skipped = 0, unhealthy = 0, healthy = 0, ...status } = explain();
      expect(status.failed).toBe(failed);
      expect(Object.values(await stats(page))).toEqual([matched, held, lost, skipped, failed, unhealthy, healthy]);
    });
    await expectListsOfCounts(page);
  }
});

test("the fleet has each workload where the plugin has it, even if that is nowhere", async ({ page, open }) => {
  await open(`fleet?namespace=${namespace}`);
  await expect(page.getByRole("rowheader")).toHaveCount(workers.length + 4);
  for (const name of ["homeless", "front-1", "worker-a"]) {
    await eventually(async () => {
      const { clusters = [] } = plugin<EffectiveBinding>(`explain deployment/${name} -n ${namespace}`).status;
      const cells = row(page, `${namespace}/${name} Deployment`).locator(".cell");
      const shown = await cells.evaluateAll((all) => all.map((cell) => cell.ariaLabel?.split(" in ").at(-1)));
      expect(shown).toEqual(clusters.map(({ name }) => name));
    });
  }
  await expect(row(page, `${namespace}/homeless Deployment`)).toContainText("Runs nowhere");
  await expectPresentable(page, "agreed fleet");
  await expectCluster(page, open, "member1");
});

test("the control plane lists the plugin's actions, a cleanup that waits among them", async ({ page, open }) => {
  await open(`control-plane?namespace=${namespace}`);
  const due = card(page, "What is due");
  await expect(row(page, `${namespace}/retired`)).toContainText("guarded");
  await expect(due).toContainText("1 object has a guarded write");
  await eventually(async () => {
    const { checked, objects } = plugin<{ checked: number; objects: DueObject[] }>(`actions -n ${namespace}`);
    expect(await due.locator("header .muted").textContent()).toBe(`${objects.length} of ${checked} objects`);
    const names = objects.map(({ resource }) => `${namespace}/${resource.name}`);
    expect((await texts(due.getByRole("rowheader"))).sort()).toEqual(names.sort());
    for (const { message } of objects.flatMap(({ actions = [] }) => actions))
      expect(await due.textContent()).toContain(message);
  });
  await expect(row(page, "reconcile-jobs")).toContainText("cleanup");
  await page.setViewportSize({ width: 390, height: 900 });
  await expectPresentable(page, "agreed control plane");
});

test("a tenant has the reports of their own namespace", async ({ page, open }) => {
  await open("?namespace=shop", process.env.TENANT_TOKEN);
  await expect(card(page, "What is wrong")).toContainText("shop/limits");
  await open("control-plane?namespace=shop", process.env.TENANT_TOKEN);
  await expect(card(page, "What is due")).toBeVisible();
  await expect(page.getByRole("alert")).toContainText("ask for the ClusterRole karmada-prism:cluster-view");
});
