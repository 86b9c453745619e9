import { expect } from "@playwright/test";
import { card, expectPresentable, test } from "./fixtures";
import { apply, during, fault } from "./programs";

const long = "payments-reconciliation-settlement-gateway-for-the-european-ones";

const workload = (name: string, replicas: number) => `---
{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: wide, name: ${name}}, spec: {replicas: ${replicas},
  selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: nginx}]}}}}
`;

const world = `{apiVersion: v1, kind: Namespace, metadata: {name: wide}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: wide, name: ${long.slice(0, 61)}},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {clusterTolerations: [{operator: Exists}],
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: wide, name: ${long.slice(0, 62)}},
  spec: {overrideRules: [{targetCluster: {clusterNames: [member1, edge-us-01]},
    overriders: {imageOverrider: [{component: Tag, operator: replace, value: canary}]}}]}}
${workload(long.slice(0, 50), 230)}${workload("web", 100)}${workload("cron", 3)}`;

const screens = [
  "",
  "fleet?namespace=wide",
  "cluster?name=member2",
  `object?namespace=wide&name=deployment.apps:${long.slice(0, 50)}`,
  "policies?namespace=wide",
  `policy?namespace=wide&name=overridepolicy:${long.slice(0, 62)}`,
  "drill?lost=member1",
  "history",
];

test("a hundred clusters, long names and a dead member are presentable @soak", async ({ page, open }) => {
  test.slow();
  await fault("grow-fleet");
  apply(world);
  await during("kill-member", "revive-member", async () => {
    await open(screens[3] ?? "");
    await expect(card(page, "Where it goes, and why")).toContainText(/\d\d clusters/);
    for (const [colorScheme, width] of [
      ["dark", 1360],
      ["light", 390],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      for (const screen of screens) {
        await open(screen);
        await expectPresentable(page, `wide ${screen.slice(0, 24)}`);
      }
    }
  });
});
