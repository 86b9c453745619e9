import { expect } from "@playwright/test";
import { card, row, test } from "./fixtures";
import { serve } from "./programs";

test("the dashboard links to the page, which uses its login and never the gateway's", async ({ page, gateway }) => {
  await page.goto(new URL("../overview", gateway.url).href);
  await page.getByRole("link", { name: "Prism" }).click();
  await page.getByRole("link", { name: "Sign in to the dashboard" }).click();
  await page.evaluate((token) => localStorage.setItem("token", token), process.env.ADMIN_TOKEN ?? "");
  await page.getByRole("link", { name: "Prism" }).click();
  await expect(row(page, "checkout")).toBeVisible();
});

test("a token that the API server rejects asks for a new login", async ({ page, open }) => {
  await open("", "expired");
  await expect(page.getByRole("alert")).toContainText("Sign in first");
});

test("a tenant works within one namespace", async ({ page, open }) => {
  await open("", process.env.TENANT_TOKEN);
  await expect(page.getByRole("alert")).toContainText("You do not have access to every namespace");
  await expect(page.getByRole("alert")).toContainText("ask for the ClusterRole karmada-prism:view");
  await page.getByLabel("Namespace").fill("shop");
  await page.keyboard.press("Enter");
  await row(page, "checkout").getByRole("link", { name: "checkout" }).click();
  await expect(card(page, "Where it goes, and why")).toContainText("shop-default");
  await page.getByRole("link", { name: "Policies" }).click();
  await expect(row(page, "shop-default")).toBeVisible();
  await expect(row(page, "fleet")).toBeHidden();

  await open("object?namespace=shop&name=configmap:settings", process.env.TENANT_TOKEN);
  await expect(card(page, "Manifest")).toContainText("banner:");
  await open("object?namespace=shop&name=secret:payment-keys", process.env.TENANT_TOKEN);
  await expect(card(page, "Manifest").getByRole("alert")).toContainText("You do not have access");
});

test("kubectl prism ui lets in the first browser only", async ({ page, browser }) => {
  const ui = await serve("kubectl", "prism", "ui");
  try {
    await page.goto(ui.url);
    await expect(row(page, "checkout")).toBeVisible();
    expect(page.url()).not.toContain("token");
    await page.goto(ui.url);
    await expect(row(page, "checkout")).toBeVisible();

    const second = await browser.newPage();
    await second.goto(ui.url);
    await expect(second.getByRole("alert")).toContainText("Not signed in");
    await second.close();
  } finally {
    await ui.stop();
  }
});
