// Checks that a screen says what the plugin says. Each asks again until the two agree, as the world may still move.
import { spawnSync } from "node:child_process";
import { expect, type Locator, type Page } from "@playwright/test";
import type { EffectiveBinding, EffectiveCluster, Finding } from "../src/api/types";
import { card } from "./fixtures";
import { kubectl } from "./programs";

type Open = (route: string) => Promise<void>;

/** Returns the JSON of a command, which exits 1 for a verdict that does not pass. */
export function plugin<T>(args: string): T {
  const { status, stdout, stderr } = spawnSync("kubectl", ["prism", ...args.split(" "), "-o", "json"], {
    encoding: "utf8",
  });
  expect([0, 1], stderr).toContain(status);
  return JSON.parse(stdout);
}

export const eventually = (checks: () => Promise<void>) => expect(checks).toPass({ timeout: 90_000 });

export const texts = async (locator: Locator) => (await locator.allTextContents()).map((text) => text.trim());

/** The counts on the screen, by label. */
export async function stats(within: Page | Locator): Promise<Record<string, number>> {
  const all = (await texts(within.locator(".stat"))).map((text) => /^(.*) (\d+)$/.exec(text) ?? []);
  return Object.fromEntries(all.map(([, label, value]) => [label, Number(value)]));
}

/** Presses each count, which must list just so many objects. */
export async function expectListsOfCounts(page: Page): Promise<void> {
  for (const label of Object.keys(await stats(page))) {
    await page.getByRole("button", { name: new RegExp(`^${label} \\d`) }).click();
    await eventually(async () => {
      expect(await page.locator(".stat[aria-pressed=true]").textContent()).toContain(label);
      expect(await card(page, "Objects").count()).toBe(1);
      expect(await page.getByRole("rowheader").count(), label).toBe(Math.min(50, (await stats(page))[label] ?? -1));
    });
  }
}

function tally(values: (string | undefined)[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const value of values) if (value) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

export async function expectOverview(page: Page, open: Open, namespace: string): Promise<void> {
  await open(`?namespace=${namespace}`);
  const scope = namespace ? `-n ${namespace}` : "-A";
  const wrong = card(page, "What is wrong");
  await expect(wrong).toBeVisible();
  await eventually(async () => {
    const check = plugin<{ objects: number; policies: number; findings: Finding[] }>(`check ${scope}`);
    const { Error: errors = 0, Warning = 0, Info = 0 } = tally(check.findings.map(({ severity }) => severity));
    const totals = (await wrong.locator("header .muted").textContent())?.match(/\d+/g)?.slice(0, 5).map(Number);
    expect(totals).toEqual([errors, Warning, Info, check.objects, check.policies]);

    const rows = await wrong
      .locator(".causes .mark")
      .evaluateAll((marks) =>
        marks.map((mark) => ({ severity: mark.getAttribute("title"), reason: mark.textContent?.slice(2) })),
      );
    expect(new Set(rows.map(({ reason }) => reason))).toEqual(new Set(check.findings.map(({ reason }) => reason)));
    const severities = (all: typeof rows) =>
      all.filter(({ reason }) => reason !== "ClusterNotReady").map(({ severity }) => severity);
    const order = [...new Set(severities(check.findings))];
    expect(severities(rows)).toEqual(severities(rows).toSorted((a, b) => order.indexOf(a) - order.indexOf(b)));
    const messages = check.findings.map(({ message }) => message);
    for (const message of await texts(wrong.locator(".causes p"))) expect(messages).toContain(message);

    const views: EffectiveBinding[] = JSON.parse(kubectl(`get ${namespace ? "eb" : "eb,ceb"} ${scope} -o json`)).items;
    expect(await stats(page.getByRole("group", { name: "Propagation" }))).toEqual({
      All: views.length,
      ...tally(views.map(({ status }) => status.state)),
    });
    expect(await stats(page.getByRole("group", { name: "Health" }))).toEqual(
      tally(views.map(({ status }) => status.health)),
    );
  });
}

export async function expectCluster(page: Page, open: Open, name: string): Promise<void> {
  await open(`cluster?name=${name}`);
  await eventually(async () => {
    const { status } = plugin<EffectiveCluster>(`explain cluster/${name}`);
    expect(await stats(page)).toEqual({
      All: status.total,
      "Only here": status.onlyHere,
      ...Object.fromEntries(status.healths?.map(({ health, objects }) => [health, objects]) ?? []),
    });
  });
  await expectListsOfCounts(page);
}
