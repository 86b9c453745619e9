import { spawn } from "node:child_process";
import { expect } from "@playwright/test";
import { expectCluster, expectOverview } from "./agreement";
import { banner, card, row, test, typeYAML } from "./fixtures";
import { apply, during, kubectl, serve } from "./programs";
import { account } from "./setup";

const screens = ["", "fleet", "policies", "preview", "object?namespace=shop&name=configmap:absent"];

test("every screen says since when its data is old while Prism is cut off", async ({ page, open }) => {
  await open("");
  await expect(page.getByRole("status")).toHaveText("Live");
  await during("cut-link", "mend-link", async () => {
    await expect(banner(page)).toContainText(/cut off from Karmada. What you see is from \d/);
    for (const screen of screens) {
      await open(screen);
      await expect(banner(page)).toContainText("cut off from Karmada");
      await expect(page.getByRole("status")).toHaveText("Not live");
    }
  });
  await expect(page.getByRole("status")).toHaveText("Live");
});

test("a frozen Prism is not live, and a preview that hangs can be cancelled", async ({ page, open }) => {
  await open("preview");
  await expect(page.getByRole("status")).toHaveText("Live");
  await typeYAML(page, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
  await during("freeze-prism", "thaw-prism", async () => {
    await page.keyboard.press("Control+Enter");
    await expect(banner(page)).toContainText("Prism does not answer");
    await page.getByRole("button", { name: "Cancel" }).click();
    await expect(page.getByText("See a change before you make it")).toBeVisible();
  });
  await expect(page.getByRole("status")).toHaveText("Live");
});

test("a dead member leads the overview, the fleet and its own screen", async ({ page, open }) => {
  const alone = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: alone, namespace: default}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: alone, namespace: default}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: alone}]
  placement: {clusterAffinity: {clusterNames: [member2]}}`;
  apply(alone);
  kubectl("prism wait configmap/alone -n default --for=applied");
  await open("");
  await during("kill-member", "revive-member", async () => {
    await expect(card(page, "What is wrong").getByRole("listitem").first()).toContainText(/ClusterNotReady.*member2/);
    await page.getByRole("link", { name: "Fleet", exact: true }).click();
    await expect(page.getByRole("link", { name: /Unknown .* in member2/ })).toBeVisible();
    await page.getByLabel("Clusters").getByRole("link", { name: "member2" }).click();
    await expect(page.locator(".heading")).toContainText("Not ready");
    await expectCluster(page, open, "member2");
    await expect(page.locator("main .good")).toHaveCount(0);
    await page.getByRole("button", { name: /^Only here/ }).click();
    await expect(row(page, "storefront")).toBeHidden();
    await expect(row(page, "alone")).toBeVisible();
    // What member1 shared with member2 is now only there.
    await expectCluster(page, open, "member1");
    await expectOverview(page, open, "");
    await expect(row(page, "storefront").locator(".good")).toHaveCount(0);
    await expect(page.getByRole("button", { name: /^Propagated/ })).not.toHaveClass(/good/);
  });
  kubectl("delete --wait=false -f -", alone);
});

test("a token that stops working takes the data with it", async ({ page, open }) => {
  await open("", account("web-leaver", "", "cluster-admin"));
  await expect(row(page, "checkout")).toBeVisible();
  kubectl("-n karmada-system delete serviceaccount web-leaver");
  await expect(page.getByRole("alert")).toContainText("Sign in first");
  await expect(row(page, "checkout")).toBeHidden();
});

test("a server that answers 429 is said to be busy", async ({ page, open }) => {
  await open("", account("web-throttled", "", "cluster-admin"));
  await expect(page.getByRole("status")).toHaveText("Live");
  const throttle = `---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: no-seats}
spec: {type: Limited, limited: {nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: {type: Reject}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: no-seats}
spec:
  matchingPrecedence: 5
  priorityLevelConfiguration: {name: no-seats}
  rules:
  - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: karmada-system, name: web-throttled}}]
    resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}]`;
  apply(throttle);
  // A level without seats still serves one request at a time. One whose body never ends takes that place.
  const user = "--as=system:serviceaccount:karmada-system:web-throttled";
  await expect(async () => {
    const endless = spawn("kubectl", ["create", "--raw=/api/v1/namespaces/default/configmaps", "--filename=-", user]);
    try {
      await expect(banner(page)).toContainText("The server is too busy", { timeout: 20_000 });
    } finally {
      endless.kill();
    }
  }).toPass();
  kubectl("delete -f -", throttle);
  await expect(page.getByRole("status")).toHaveText("Live");
});

test("the page says so when kubectl prism ui ends, with a server or without", async ({ page }) => {
  for (const flags of [[], ["--direct"]]) {
    const ui = await serve("kubectl", "prism", "ui", ...flags);
    try {
      await page.goto(ui.url);
      await expect(row(page, "checkout")).toBeVisible();
      await expect(page.getByRole("status")).toHaveText("Live");
    } finally {
      await ui.stop();
    }
    await expect(banner(page)).toContainText("kubectl prism ui has ended");
  }
});
