import { expect, type Locator, type Page } from "@playwright/test";
import type { Schedule } from "../src/api/types";
import { card, expectPresentable, test } from "./fixtures";
import { apply, during, kubectl, serve } from "./programs";
import { account } from "./setup";

// After a failure another process goes on, while the last one's namespace is being deleted.
const namespace = `when-${process.pid}`;
const here = (args: string, input?: string) => kubectl(`${args} -n ${namespace}`, input);
const objectAt = (name: string) => `object?namespace=${namespace}&name=${name}`;
const meta = (name: string) => `metadata: {name: ${name}, namespace: ${namespace}}`;
const policy = (kind: string, name: string, spec: string) =>
  `{apiVersion: policy.karmada.io/v1alpha1, kind: ${kind}, ${meta(name)}, spec: {${spec}}}`;
const configMap = (name: string, data = "") => `{apiVersion: v1, kind: ConfigMap, ${meta(name)}, data: {${data}}}`;
const maps = (clusters: string) =>
  policy(
    "PropagationPolicy",
    "maps",
    `resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {clusterAffinity: {clusterNames: [${clusters}]}}`,
  );

test.beforeAll(() => {
  apply(
    [
      `{apiVersion: v1, kind: Namespace, metadata: {name: ${namespace}}}`,
      maps("member1"),
      policy(
        "PropagationPolicy",
        "split",
        `resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet}], placement: {
          clusterAffinity: {clusterNames: [member1, member2]},
          replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, weightPreference: {
            staticWeightList: [{targetCluster: {clusterNames: [member1]}, weight: 3},
              {targetCluster: {clusterNames: [member2]}, weight: 1}]}}}`,
      ),
      policy(
        "OverridePolicy",
        "bad-key",
        `resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: refused}],
          overrideRules: [{overriders: {plaintext: [{path: "/data/no key", operator: add, value: x}]}}]`,
      ),
      configMap("refused", String.raw`poem: "one\n\n\ntwo\n"`),
      ...Array.from({ length: 7 }, (_, index) => configMap(`map-${index}`)),
      `{apiVersion: apps/v1, kind: StatefulSet, ${meta("db")}, spec: {replicas: 7, selector: {matchLabels: {app: db}},
        template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:1"}]}}}}`,
    ].join("\n---\n"),
  );
});

test.afterAll(() => void kubectl(`delete namespace ${namespace} --wait=false`));

/** A text without its layout, be that a tree's or a page's. */
const bare = (text: string) => text.replace(/[\s│├└─,]+/g, "");

/** The plugin's entries, newest first, with their times of day. */
function printed(args: string): string[] {
  const entries = here(`prism history${args}`)
    .split("\n\n")
    .filter((entry) => /^\d{4}-/.test(entry));
  return entries.reverse().map((entry) => bare(entry.replace(/^.{11}(.{8})Z/, "$1").replace(/─ cause {2}/g, "")));
}

const entriesOf = (region: Locator) => region.locator(".timeline > li");

async function expectAsPrinted(region: Locator, args: string, limit: number): Promise<void> {
  await expect(async () => {
    const entries = printed(args);
    expect(entries).not.toEqual([]);
    expect((await entriesOf(region).allInnerTexts()).map(bare)).toEqual(entries.slice(0, limit));
  }).toPass({ timeout: 90_000 });
}

async function expectFitForAPhone(page: Page, name: string): Promise<void> {
  await page.setViewportSize({ width: 390, height: 900 });
  await expectPresentable(page, name);
}

test("timelines say what kubectl prism history says, and lead from a move to its cause", async ({ page, open }) => {
  const history = card(page, "History");
  await open(objectAt("configmap:map-0"));
  await expect(history).toContainText("member1");
  apply(maps("member2"));
  const move = entriesOf(history).filter({ hasText: "member1 → member2" });
  await expect(move).toBeVisible();
  await expectAsPrinted(history, " configmap/map-0", 5);
  await expect(history).toContainText("The history goes back to");

  await move.getByRole("link", { name: `PropagationPolicy ${namespace}/maps updated` }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("maps");
  await expect(history).toContainText(/and \d more/);
  await expectAsPrinted(history, " pp/maps", 5);

  await open("cluster?name=member2");
  await expect(history).toContainText(`PropagationPolicy ${namespace}/maps updated`);

  here("delete configmap map-0");
  await open(objectAt("configmap:map-0"));
  await expect(page.getByText("No such object")).toBeVisible();
  await expect(entriesOf(history).first()).toContainText(`ConfigMap ${namespace}/map-0 deleted`);
  await expectAsPrinted(history, " configmap/map-0", 5);
});

test("a tenant has the history of their namespace, and no other", async ({ page, open }) => {
  await open("history", account("when-tenant", namespace, "view"));
  await expect(page.getByRole("alert")).toContainText("You do not have access to every namespace");
  await page.getByLabel("Namespace").fill(namespace);
  await page.keyboard.press("Enter");
  const history = card(page, "What moved, when and why");
  await expectAsPrinted(history, "", 20);
  await expectFitForAPhone(page, "own history");

  await history.getByRole("figure").getByRole("link").first().click();
  await expect(page.getByRole("link", { name: "Latest" })).toBeVisible();
  await expect(entriesOf(history).first()).toBeVisible();
});

test("the split has the figures and the reasons of explain --all-clusters", async ({ page, open }) => {
  await open(objectAt("statefulset.apps:db"));
  const split = card(page, "The split");
  const rows = split.getByRole("list", { name: "Clusters", exact: true }).getByRole("listitem");
  await expect(async () => {
    const { clusters = [] }: Schedule = JSON.parse(here("prism explain statefulset/db --all-clusters -o json"));
    const placed = clusters.filter(({ now }) => now);
    expect(placed.map(({ exactShare }) => Number(exactShare))).toEqual([5.25, 1.75]);
    expect((await rows.allInnerTexts()).map(bare)).toEqual(
      placed.map(({ name, score, room, limitedBy, weight, exactShare, fresh, now, message }) =>
        bare(`${name} Score ${score} Room ${room} ${limitedBy} Weight ${weight} Share ${exactShare}
          Afresh ${fresh?.replicas} Now ${now?.replicas} ${message}`),
      ),
    );
    const others = await split.getByRole("list", { name: "Other clusters" }).innerText();
    const left = clusters.filter(({ now }) => !now);
    expect(left).not.toEqual([]);
    for (const { name, message } of left) for (const text of [name, message]) expect(others).toContain(text);
  }).toPass({ timeout: 90_000 });

  const weights = rows.locator("dl > div", { hasText: "Weight" }).locator(".bar > span");
  const [large = 0, small = 0] = await weights.evaluateAll((bars) => bars.map((bar) => bar.clientWidth));
  expect(large / small).toBeCloseTo(3, 1);
});

test("an object has the cause that explain prints, for those who may read it in the member", async ({ page, open }) => {
  const causes = card(page, "Causes in members");
  const member = "/apis/cluster.karmada.io/v1alpha1/clusters/member1/proxy";
  const pods = `${member}/api/v1/namespaces/${namespace}/pods`;
  const write = (verb: string, path: string, body: unknown) =>
    JSON.parse(kubectl(`${verb} --raw ${path} -f -`, JSON.stringify(body)));
  const quote = "<b>0/3</b> nodes are available";

  await during("open-proxy", "close-proxy", async () => {
    // Members run no controllers here, so the test plays them.
    const copy = `${member}/apis/apps/v1/namespaces/${namespace}/statefulsets/db`;
    const read = () => JSON.parse(kubectl(`get --raw ${copy}`));
    await expect(() => {
      const set = read();
      write("replace", `${copy}/status`, {
        ...set,
        status: { observedGeneration: set.metadata.generation, replicas: 1 },
      });
    }).toPass({ timeout: 90_000 });
    const { apiVersion, kind, metadata, spec } = read();
    const ownerReferences = [{ apiVersion, kind, name: "db", uid: metadata.uid, controller: true }];
    const pod = write("create", pods, {
      metadata: { ...spec.template.metadata, name: "db-0", ownerReferences },
      spec: spec.template.spec,
    });
    const conditions = [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message: quote }];
    write("replace", `${pods}/db-0/status`, { ...pod, status: { phase: "Pending", conditions } });

    const ui = await serve("kubectl", "prism", "ui");
    try {
      await page.goto(ui.url);
      await expect(page.getByRole("status")).toHaveText("Live");
      await page.goto(new URL(`#/${objectAt("statefulset.apps:db")}`, ui.url).href);
      await expect(causes).toContainText(`member1 says: ${quote}`);
      const [, branch = ""] = /Causes in members\n((?:[│ ] .*\n?)+)/.exec(here("prism explain statefulset/db")) ?? [];
      expect(bare(await causes.getByRole("list").innerText())).toBe(bare(branch));
      await expectFitForAPhone(page, "causes");
    } finally {
      await ui.stop();
    }

    // This token has every right on the control plane, and the gateway's kubeconfig has them in members too.
    await open(objectAt("statefulset.apps:db"));
    await expect(causes).toContainText("Not read: in the member you need get on statefulsets");
    await expect(causes).not.toContainText(quote);
    write("create", `${member}/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/rolebindings`, {
      metadata: { name: "web-admin" },
      roleRef: { kind: "ClusterRole", name: "cluster-admin" },
      subjects: [{ kind: "ServiceAccount", namespace: "karmada-system", name: "web-admin" }],
    });
    await expect(causes).toContainText(quote);
    kubectl(`delete --raw ${pods}/db-0`);
  });
});

test("a refused object keeps its manifest, blank lines and all", async ({ page, open }) => {
  await open(objectAt("configmap:refused"));
  const manifest = card(page, "Manifest");
  await expect(manifest.getByRole("listitem")).toContainText(/^Apply failed.*no key/);
  await expect(manifest).not.toContainText("No manifest");
  const line = async (text: RegExp) => await manifest.locator("pre > span", { hasText: text }).boundingBox();
  const [one, two] = [await line(/^\s+one$/), await line(/^\s+two$/)];
  expect(one && two && (two.y - one.y) / one.height).toBeCloseTo(3);
});
