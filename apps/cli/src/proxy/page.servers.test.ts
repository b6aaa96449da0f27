import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../test-support/browsers.js";
import { longChat, postChat, startProxy, startStrict } from "./test-support/setup.js";

test("the page lists live conversations, and each leads to its inspect page", async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const upstream = await startStrict();
  const proxy = await startProxy(upstream, ["--max-tokens", "2k", "--page-token", "open sesame"]);
  const page = await browser.newPage({
    httpCredentials: { username: "", password: "open sesame" },
  });
  const noise = [];
  page.on("pageerror", (error) => noise.push(error.message));
  page.on("request", (request) => request.url().startsWith(proxy.url) || noise.push(request.url()));

  await page.goto(`${proxy.url}/windrow`);
  await page.getByText("No conversation yet").waitFor();
  expect(upstream.counts.requests).toBe(0);

  const markup = "<img src=x onerror=alert(1)>";
  for (let turns = 1; turns <= 30; turns++) await postChat(proxy.url, longChat(turns));
  const sent = upstream.requests.reduce((total, { tokens }) => total + tokens, 0);
  await postChat(proxy.url, longChat(1, markup), { model: markup });

  await page.reload();
  expect(await page.locator("tbody a").allTextContents()).toEqual([markup, "local"]);
  const cells = await page.locator("tbody tr").last().locator("td").allTextContents();
  expect([cells[1], cells[3]]).toEqual(["30", sent.toLocaleString("en-US")]);
  expect(Number(cells[4].replaceAll(",", ""))).toBeGreaterThan(10_000);
  await page.setViewportSize({ width: 375, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

  await page.getByRole("link", { name: "local" }).click();
  await page.getByRole("heading", { name: /^local/ }).waitFor();
  expect(await page.locator("body").textContent()).toContain("Question 58 on the garden?");
  await page.goBack();
  await page.getByRole("link", { name: markup }).click();
  await page.getByRole("heading", { name: markup }).waitFor();
  expect(await page.locator("img").count()).toBe(0);
  expect(noise).toEqual([]);
});
