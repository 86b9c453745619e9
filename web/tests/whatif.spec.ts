import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { DrillStatus, PlacementPlanStatus, PropagationPreviewStatus } from "../src/api/types";
import { card, expectPresentable, test, typeYAML } from "./fixtures";
import { apply, kubectl, serve } from "./programs";

/** Returns what the plugin prints, whatever its verdict. */
function plugin(args: string, input?: string): string {
  const { status, stdout, stderr } = spawnSync("kubectl", ["prism", ...args.split(" ")], { input, encoding: "utf8" });
  expect(status, stderr).toBeLessThan(2);
  return stdout;
}
const json = <T>(args: string, input?: string): T => JSON.parse(plugin(`${args} -o json`, input));

const workload = (kind: string, name: string, more = "") => `---
{apiVersion: apps/v1, kind: ${kind}, metadata: {name: ${name}, namespace: whatif}, spec: {replicas: 4, ${more}
  selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: c}]}}}}
`;

const policy = (kind: string, clusters: string) => `---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: ${kind.toLowerCase()}s, namespace: whatif}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: ${kind}}], placement: {clusterAffinity: {clusterNames: [${clusters}]},
  replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}}}
`;

const longName = "settlement-and-reconciliation-gateway-for-card-payments";
const claims =
  "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],";
const world = (clusters: string) =>
  policy("Deployment", clusters) +
  policy("StatefulSet", clusters) +
  workload("Deployment", longName) +
  workload("StatefulSet", "ledger", claims);

const rule = (name: string, demand: string) => `---
{apiVersion: rules.karmada-prism.io/v1alpha1, kind: PlacementRule, metadata: {name: ${name}}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: "*", namespace: whatif}], ${demand}}}
`;

const answer = (page: Page) => card(page, "The answer");

async function expectPreview(page: Page, { headline, summary, objects = [] }: PropagationPreviewStatus) {
  await expect(answer(page).locator(".headline strong")).toHaveText(headline ?? "no headline");
  await expect(answer(page).getByLabel("Risks").getByRole("listitem")).toHaveText(
    (summary?.risks ?? []).map(({ message }) => `✕ ${message}`),
  );
  await expect(page.locator("section:has(.sides) h2")).toHaveText(
    objects.map(({ resource }) => `${resource.kind} ${resource.namespace}/${resource.name}`),
  );
}

/** Checks a screen on a desk, and on a phone in the dark. */
async function expectPresentableAnywhere(page: Page, name: string, liveness?: string) {
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 1360],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await expectPresentable(page, `whatif-${name}`, liveness);
  }
}

test.describe("on a control plane", () => {
  test.beforeAll(() => {
    apply(`---\n{apiVersion: v1, kind: Namespace, metadata: {name: whatif}}\n${world("member1, member2")}`);
    kubectl(`prism wait -n whatif --for=applied --timeout=2m deploy/${longName} sts/ledger`);
  });
  test.afterAll(() => void kubectl("delete -n whatif deployments,statefulsets,propagationpolicies --all"));

  test("a drill says what the plugin says, and one that loses data does not survive", async ({ page, open }) => {
    await open("drill?lost=member2,departed");
    await expect(page.getByRole("alert")).toContainText("There is no cluster named departed");
    await page.getByRole("button", { name: "Leave it out" }).click();
    const [scenario] = json<DrillStatus>("drill member2").scenarios ?? [];
    const outcomes = [scenario?.asConfigured, scenario?.withEviction];
    await expect(page.locator(".headline strong")).toHaveText(
      outcomes.map((outcome) => `Does not survive: ${outcome?.summary}`),
    );
    for (const outcome of outcomes)
      expect(outcome).toMatchObject({ verdict: "Fail", summary: expect.stringContaining("losing data") });
    expect(plugin("drill member2")).toContain(`✗ With eviction on: ${scenario?.withEviction?.summary}`);
    await expect(
      card(page, "With eviction on").getByRole("listitem").filter({ hasText: "whatif/ledger" }),
    ).toContainText("Its data stays behind");
    await expectPresentableAnywhere(page, "drill");
  });

  test("a drain has the plugin's moves and commands", async ({ page, open }) => {
    await open("drill?lost=member2");
    await page.getByRole("button", { name: "Drain one" }).click();
    const { verdict, forward = {}, back = {} } = json<PlacementPlanStatus>("plan drain member2");
    expect(verdict).toBe("Fail");
    await expect(page.locator(".headline strong")).toHaveText([
      `It cannot be drained as it is: ${forward.summary}`,
      `${back.summary}`,
    ]);
    const draining = card(page, "Draining member2");
    const names = (list: { resource: { name: string } }[] = []) => list.map(({ resource }) => resource.name);
    expect(names(forward.moves)).toContain(longName);
    expect(names(forward.stuck)).toContain("ledger");
    const more = draining.getByRole("button", { name: /more$/ });
    while ((await more.count()) > 0) await more.first().click();
    await expect(draining.getByLabel("Moves").getByRole("link")).toContainText(names(forward.moves));
    await expect(draining.getByLabel("Stuck").getByRole("link")).toContainText(names(forward.stuck));
    // Only the plugin knows a context to name.
    const shells = [...(forward.steps ?? []), ...(back.steps ?? [])].map(({ shell = "" }) =>
      shell.replace(/ --context=[\w.@-]+/g, ""),
    );
    expect(await page.locator(".steps pre").allTextContents()).toEqual(shells);
    await draining.locator(".steps summary").first().click();
    await expectPresentableAnywhere(page, "drain");

    await draining.getByRole("button", { name: "Copy" }).first().click();
    await expect(draining.getByRole("button", { name: "Copied" })).toBeVisible();
    await open("preview");
    await page.getByLabel("YAML").press("ControlOrMeta+v");
    await expect(page.getByLabel("YAML")).toContainText(shells[0] ?? "no step");
  });

  test("a preview starts with the plugin's words, however much is pasted", async ({ page, open }) => {
    await open("preview?namespace=whatif");
    const preview = async (yaml: string) => {
      await typeYAML(page, yaml);
      await page.keyboard.press("Control+Enter");
    };
    const change = policy("Deployment", "member1") + policy("StatefulSet", "member1");
    await preview(change);
    const said = json<PropagationPreviewStatus>("diff -f -", change);
    expect(said.summary?.risks?.map(({ type }) => type)).toContain("RemovedFromCluster");
    await expectPreview(page, said);
    expect(plugin("diff -f -", change).split("\n")[0]).toBe(said.headline);
    await expectPresentableAnywhere(page, "preview");

    const maps = (count: number, data: string) =>
      Array.from(
        { length: count },
        (_, n) => `---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: map-${n}}, data: {a: ${data}}}\n`,
      ).join("");
    await preview(maps(600, "b") + change);
    await expect(answer(page).getByRole("button", { name: "and 597 more" })).toBeInViewport();
    await expect(answer(page).getByLabel("Risks")).toBeInViewport();

    await preview(maps(3000, "1"));
    await expect(page.getByRole("alert").getByRole("listitem")).toHaveCount(5);
    await expect(page.getByRole("alert")).toContainText("and 2,995 more");

    await preview(maps(400, "x".repeat(8000)));
    await expect(page.getByRole("alert")).toContainText("A preview takes at most 3 MiB.");

    const cluster = "---\n{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: joining}}";
    await preview(cluster);
    expect(() => kubectl("create --dry-run=server -f -", cluster)).toThrow("spec.syncMode: Required value");
    await expect(page.getByRole("alert")).toContainText("spec.syncMode: Required value");
  });

  test("a link that is not signed in gives the command that opens its screen", async ({ page }) => {
    const theirs = await serve("kubectl", "prism", "ui");
    const link = theirs.url.replace(/#.*/, "#/drill?lost=member2");
    try {
      await page.goto(link);
      await expect(page.getByRole("alert")).toContainText("kubectl prism ui '#/drill?lost=member2'");
    } finally {
      await page.goto("about:blank");
      await theirs.stop();
    }
    const mine = await serve("kubectl", "prism", "ui", link);
    try {
      await page.goto(mine.url);
      await expect(card(page, "With eviction on")).toBeVisible();
      expect(page.url()).not.toContain("token");
    } finally {
      await mine.stop();
    }
    await expect(page.getByText("kubectl prism ui '#/drill?lost=member2'").first()).toBeVisible();
  });
});

test("a pull request can be looked at with no cluster", async ({ page }) => {
  const repo = mkdtempSync(join(tmpdir(), "prism-repo-"));
  const git = (args: string) =>
    execFileSync("git", ["-C", repo, "-c", "user.name=a", "-c", "user.email=a@example.com", ...args.split(" ")]);
  const clusters = ["paris", "ohio"].map(
    (name) => `---\n{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: ${name}}}\n`,
  );
  const rules = rule("stays-in-europe", "onlyIn: {clusterNames: [paris]}") + rule("runs-somewhere", "minClusters: 1");
  writeFileSync(join(repo, "fleet.yaml"), clusters.join("") + rules);
  writeFileSync(join(repo, "app.yaml"), world("paris"));
  for (const args of ["init -q", "add .", "commit -qm base"]) git(args);
  writeFileSync(join(repo, "app.yaml"), world("paris, ohio"));
  const ui = await serve(
    "kubectl",
    "prism",
    "ui",
    "--repo",
    repo,
    "--base-ref",
    "HEAD",
    "--kubeconfig",
    join(repo, "none"),
  );
  const show = (screen: string) => page.goto(ui.url.replace(/#.*/, `#/${screen}`));
  try {
    await page.goto(ui.url);
    const { environments } = json<{ environments: PropagationPreviewStatus[] }>(`diff --repo ${repo} --base-ref HEAD`);
    expect(environments[0]?.summary?.risks?.map(({ type }) => type)).toContain("BreaksRule");
    await expectPreview(page, environments[0] ?? {});
    await expectPresentableAnywhere(page, "pull-request", "From files");

    await show("rules");
    await expect(page.locator("main h2")).toHaveText(["stays-in-europe", "runs-somewhere"]);
    await expect(card(page, "runs-somewhere")).toContainText("Holds");
    const { findings } = json<{ findings: { reason: string; message: string }[] }>(`check --repo ${repo}`);
    const violations = findings.filter(({ reason }) => reason === "RuleViolated").map(({ message }) => message);
    expect(violations).toHaveLength(2);
    for (const message of violations) await expect(card(page, "stays-in-europe")).toContainText(message);
    await expectPresentableAnywhere(page, "rules", "From files");

    await show("history");
    await expect(page.getByText("Files have no history")).toBeVisible();

    await show("drill?lost=ohio");
    const [scenario] = json<DrillStatus>(`drill ohio --repo ${repo}`).scenarios ?? [];
    await expect(page.locator(".headline").first()).toContainText(scenario?.asConfigured.summary ?? "no summary");

    for (const screen of [
      "",
      "fleet",
      "cluster?name=paris",
      "object?namespace=whatif&name=statefulset.apps:ledger",
      "control-plane",
      "policies",
      "policy?namespace=whatif&name=propagationpolicy:deployments",
    ]) {
      await show(screen);
      await expect(page.getByRole("status")).toHaveText("From files");
      await expect(page.locator("[aria-busy]")).toHaveCount(0);
      await expect.soft(page.getByRole("alert"), screen).toHaveCount(0, { timeout: 1000 });
      // That a policy holds an object is all that files can show to be well.
      expect
        .soft(
          await page
            .locator("main .good")
            .filter({ hasNotText: /Won|Held|Holds/ })
            .allTextContents(),
          screen,
        )
        .toEqual([]);
      expect.soft(await page.locator("body").innerText(), screen).not.toMatch(/\b(Live|Applied|Healthy|Ready)\b/);
    }
    await page.getByRole("button", { name: "Edit and preview" }).click();
    await page.getByRole("button", { name: "Preview", exact: true }).click();
    await expect(answer(page)).toContainText("No change");
  } finally {
    await page.goto("about:blank");
    await ui.stop();
    rmSync(repo, { recursive: true });
  }
});
