import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { SAMPLE, scratch, windrow } from "../../test-support/run.js";
import { step, steps, user } from "../../test-support/steps.js";

const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find(existsSync);
if (!executablePath) throw new Error("This test needs chromium on the PATH.");

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
afterAll(() => browser.close());

const sample = JSON.parse(readFileSync(SAMPLE, "utf8"));

/** Writes the page with the real command, and opens it with the network off. */
async function open(transcript, args, { name = "chat.json", ...device } = {}) {
  const cwd = scratch({ [name]: JSON.stringify(transcript) });
  const call = ["inspect", name, "--html", "out.html", "--json", ...args];
  const { status, stdout, stderr } = await windrow(call, { cwd });
  expect(status, stderr).toBe(0);

  const context = await browser.newContext({ offline: true, ...device });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  const url = pathToFileURL(join(cwd, "out.html")).href;
  await page.goto(url);
  const noise = () => events.filter((event) => event !== url);
  return { page, noise, figures: JSON.parse(stdout) };
}

const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

test("it shows both charts, each message's fate and the recap, and loads nothing", async () => {
  const { page, noise, figures } = await open(sample, ["--max-tokens", "4k"]);
  for (const [fate, count] of Object.entries(figures.compaction.fates)) {
    expect(await page.locator(`.row .fate.${fate}`).count(), fate).toBe(count);
  }
  expect(await page.getByRole("region", { name: "Recap" }).innerText()).toContain(
    (sample.messages ?? sample)[1].content.slice(0, 30),
  );

  // Each chart's highest layer against its limit line, as drawn.
  const peaks = await page.locator(".plot").evaluateAll((plots) =>
    plots.map((plot) => {
      const floor = plot.getBoundingClientRect().bottom;
      const heightOf = (name) => floor - plot.querySelector(name).getBoundingClientRect().top;
      return heightOf("path") / (heightOf(".limit") - 1);
    }),
  );
  expect(peaks[0]).toBeCloseTo(figures.tokens / 4000, 1);
  expect(peaks[1]).toBeCloseTo(figures.compaction.largestRequest / 4000, 1);
  expect(noise()).toEqual([]);
});

test("text has enough contrast in light and in dark, which differ", async () => {
  const { page } = await open(sample, ["--max-tokens", "4k"]);
  const grounds = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { ground, least } = await page.evaluate(() => {
      const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
      function luminance(colors) {
        for (const color of colors) Object.assign(pen, { fillStyle: color }).fillRect(0, 0, 1, 1);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((value) =>
          value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4,
        );
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      }
      const behind = (element) =>
        element
          ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor]
          : [];
      const ratios = [...document.querySelectorAll("main :not(svg *)")]
        .filter((element) => element.textContent.trim())
        .map(
          (element) => luminance([getComputedStyle(element).color]) / luminance(behind(element)),
        );
      const least = Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
      return { ground: luminance(behind(document.body)), least };
    });
    expect(least, colorScheme).toBeGreaterThanOrEqual(4.5);
    grounds.push(ground);
  }
  expect(grounds[0]).toBeGreaterThan(10 * grounds[1]);
});

test("the keyboard alone filters the messages and opens one", async () => {
  const { page, figures } = await open(sample, ["--max-tokens", "4k"]);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  // To the second link of the header, then into the filter, whose third choice is "clipped".
  await press("Tab", "Tab", "Enter", "Tab", "ArrowDown", "ArrowDown");
  expect(await page.locator(".row:visible").count()).toBe(figures.compaction.fates.clipped);
  await press("Tab", "Enter");
  expect(await page.locator(".row[open]").innerText()).toMatch(/As sent[^]*characters clipped/);
});

test("a transcript's text stays text, and fits a phone however long its words", async () => {
  const hostile = `</pre></title></style><script>document.title="ran"</script><img src="x.png" onerror="document.title='ran'"> "' &amp; <!-- ${"w".repeat(300)}`;
  const transcript = [
    user(hostile),
    ...steps(60),
    ...step("last", hostile, { path: hostile }, `\n${hostile}\u202e`),
  ];
  const phone = { viewport: { width: 320, height: 640 }, isMobile: true, name: "<b>&.json" };
  const { page, noise } = await open(transcript, ["--max-tokens", "3k"], phone);
  await page.locator("details").evaluateAll((all) => all.forEach((each) => (each.open = true)));

  expect(await page.locator("script, img, h1 b").count()).toBe(0);
  expect(await page.title()).toBe("<b>&.json · windrow inspect");
  expect(await page.locator("#m0 pre").textContent()).toBe(hostile);
  expect(await page.locator("#m122 pre").textContent()).toBe(`\n${hostile}\\u202e`);
  expect(await page.locator("#recap").innerText()).toContain("document.title");
  expect(await overflow(page)).toBe(0);
  expect(noise()).toEqual([]);
});

test("of 5,000 messages it draws one batch, and a link opens a message in any other", async () => {
  const large = step("large", "dump", {}, "a line of the dump\n".repeat(500));
  const transcript = [user("Read all the files."), ...large, ...steps(2498), user("Stop.")];
  const { page } = await open(transcript, ["--max-tokens", "32k"]);
  // Playwright's own locators walk the whole page, which would be most of this test's time.
  const look = () =>
    page.evaluate(() => {
      const rows = [...document.querySelectorAll(".row")];
      const drawn = rows.filter((row) => row.checkVisibility()).length;
      return { rows: rows.length, drawn, dump: document.getElementById("m2").checkVisibility() };
    });
  expect(await look()).toEqual({ rows: 5000, drawn: 100, dump: false });

  await page.evaluate(() => document.querySelector("#largest a").focus());
  await page.keyboard.press("Enter");
  expect(await look()).toEqual({ rows: 5000, drawn: 200, dump: true });
});
