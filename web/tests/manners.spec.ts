import { expect } from "@playwright/test";
import { card, expectPresentable, row, test, typeYAML } from "./fixtures";

const screens = [
  "",
  "fleet",
  "cluster?name=member1",
  "object?namespace=shop&name=deployment.apps:storefront",
  "policies",
  "policy?namespace=shop&name=propagationpolicy:shop-default",
  "history",
  "preview",
  "drill?lost=member1",
  "control-plane",
];

for (const [colorScheme, width] of [
  ["light", 1360],
  ["dark", 390],
] as const) {
  test(`every screen is accessible, and fits ${width} px, in the ${colorScheme} theme`, async ({ page, open }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    for (const screen of screens) {
      await open(screen);
      await expectPresentable(page, screen);
    }
  });
}

test("any number of windows stay live", async ({ page, context, gateway, open }) => {
  await open("");
  const others = await Promise.all(Array.from({ length: 6 }, () => context.newPage()));
  for (const other of others) await other.goto(gateway.url);
  for (const window of [page, ...others]) await expect(window.getByRole("status")).toHaveText("Live");
});

test("filters and focus survive a visit, and search takes kubectl's names", async ({ page, open }) => {
  await open("?namespace=shop");
  await page.getByLabel("Search").fill("deploy/storefront");
  await expect(page.getByRole("rowheader")).toHaveText(["storefront"]);
  const link = row(page, "storefront").getByRole("rowheader").getByRole("link");
  await link.click();
  await expect(card(page, "Manifest")).toContainText("mirror, rule 0");
  await page.goBack();
  await expect(link).toBeFocused();
  await page.getByRole("link", { name: "Policies" }).click();
  await expect(page.getByLabel("Namespace")).toHaveValue("shop");
});

test("a policy opens in the editor, whose text is read as kubectl reads it and outlasts a reload", async ({
  page,
  open,
}) => {
  await open("policy?namespace=shop&name=overridepolicy:canary");
  await page.getByRole("button", { name: "Edit and preview" }).click();
  await expect(page.getByLabel("YAML")).toContainText("2.5-rc1");
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByText("No change: no cluster")).toBeVisible();

  await typeYAML(page, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {zone: e1}");
  await page.reload();
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(card(page, "ConfigMap shop/settings").locator("ins").first()).toContainText("e1");

  await typeYAML(page, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  port: 8080");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText("Line 5");
  await expect(page.locator(".cm-lintRange-error").first()).toBeVisible();
});

test("a drill shows both outcomes", async ({ page, open }) => {
  await open("drill");
  await page.getByRole("button", { name: "member2" }).click();
  await expect(card(page, "As it is set up")).toContainText("partly stranded");
  await expect(card(page, "With eviction on").getByRole("listitem").filter({ hasText: "storefront" })).toContainText(
    "member1 ×6",
  );
});
