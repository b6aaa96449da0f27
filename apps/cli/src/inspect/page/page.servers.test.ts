import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { launchChromium, launchFirefox } from "../../test-support/browsers.js";
import { SAMPLE, scratch, windrow } from "../../test-support/run.js";
import { step, steps, user } from "../../test-support/steps.js";

const browsers = { Chromium: await launchChromium(), Firefox: await launchFirefox() };
afterAll(() => Promise.all(Object.values(browsers).map((browser) => browser.close())));

const sample = JSON.parse(readFileSync(SAMPLE, "utf8"));

const RULE = "Never change the public API of the parser without asking me first.";
const lines = Array.from({ length: 1500 }, (_, line) => `row ${line} of the dump`).join("\n");
/** The rule is #0, the dump's result is #2, and the last turn has a result and the user's words. */
const story = {
  system: "You are careful. The password hint is tangerine.",
  tools: [{ name: "dump", description: "Dumps the quince table.", input_schema: {} }],
  messages: [
    user(RULE),
    ...anthropicStep("dump", "mcp__company_database_server__dump_table", lines),
    ...Array.from({ length: 60 }, (_, at) =>
      anthropicStep(
        `r${at}`,
        "mcp__company_database_server__read_table",
        steps(at + 1).at(-1).content,
      ),
    ).flat(),
  ],
};
story.messages.at(-1).content.push({ type: "text", text: "Stop there, please." });

function anthropicStep(id, name, content) {
  return [
    { role: "assistant", content: [{ type: "tool_use", id, name, input: { table: id } }] },
    user([{ type: "tool_result", tool_use_id: id, content }]),
  ];
}

/** Writes the page with the real command, and opens it. */
async function open(
  transcript,
  args,
  { name = "chat.json", browser = "Chromium", ...device } = {},
) {
  const cwd = scratch({ [name]: JSON.stringify(transcript) });
  const call = ["inspect", name, "--html", "out.html", "--json", ...args];
  const { status, stdout, stderr } = await windrow(call, { cwd });
  expect(status, stderr).toBe(0);

  const context = await browsers[browser].newContext(device);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  const url = pathToFileURL(join(cwd, "out.html")).href;
  await page.goto(url);
  const noise = () => events.filter((event) => event !== url);
  return { page, noise, figures: JSON.parse(stdout) };
}

const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
const listed = (page) => page.locator(".row").evaluateAll((rows) => rows.map(({ id }) => id));
const shown = (page, selector) => expect.poll(() => page.locator(selector).first().textContent());

async function typeRequest(page, number) {
  await page.press("#request", "ControlOrMeta+a");
  await page.keyboard.type(number);
}

describe.each(Object.keys(browsers))("in %s", (browser) => {
  const openStory = () => open(story, ["--max-tokens", "3k"], { browser });

  test("each compaction is marked and listed, and leads to its request and recap", async () => {
    const { page, noise, figures } = await openStory();
    const { list } = figures.compaction;
    expect(await page.locator(".plot .mark").count()).toBe(list.length);
    expect(await page.locator("#compactions li > a:first-child").allTextContents()).toEqual(
      list.map(({ request }) => `Request ${request}`),
    );

    const { request, tokensAfter } = list.at(-1);
    await page
      .locator("#compactions li")
      .last()
      .getByRole("link", { name: /^Recap/ })
      .click();
    await shown(page, ".row[open] pre").toContain(RULE);
    await shown(page, "#status").toContain(
      `Request ${request} has ${tokensAfter.toLocaleString("en-US")} tokens`,
    );
    expect(await listed(page)).not.toContain("m0");

    await typeRequest(page, "1");
    expect(await listed(page)).toEqual(["system", "definitions", "m0"]);
    expect(noise()).toEqual([]);
  });

  test("a message tells its history, and links to what remains of it", async () => {
    const { page } = await openStory();
    await page.click("#m0 summary");
    await shown(page, "#m0 .history").toMatch(
      /^Requests 1 to \d+sent as it was.*to 62folded, and quoted whole/,
    );
    await page.getByRole("link", { name: "See it in the recap" }).click();
    await shown(page, ".row[id^=added] ins").toBe(RULE.slice(0, -1));
  });

  test("a link lands on the largest message, and a comparison shows what was cut", async () => {
    const { page } = await openStory();
    await typeRequest(page, "2");
    await page.locator("#largest a").first().click();
    await shown(page, "#m2 .item:focus p").toContain("dump_table result");
    expect(
      await page.locator("#m2 .item").evaluate((item) => item.getBoundingClientRect().top),
    ).toBeLessThan(200);
    await shown(page, "#m2 ins").toContain("clipped");
    await page.locator("#m2 del button").click();
    await shown(page, "#m2 del").toContain("row 750 of the dump");
    await page.locator("#m2").getByRole("button", { name: "As sent" }).click();
    await shown(page, "#m2 pre").not.toContain("row 750 of the dump");
    await page.locator("#m2").getByRole("button", { name: "Whole text" }).click();
    await shown(page, "#m2 pre").toBe(lines);
  });

  test("a search covers every text and says which requests held it, and a role filters", async () => {
    const { page } = await openStory();
    for (const [text, ids, status] of [
      ["TANGERINE", ["system"], "holds this text. Requests that do: 1 to 62."],
      ["quince", ["definitions"], "holds this text"],
      ["row 750 of", ["m2"], "No request holds this text."],
      ["line 10 of file 0 ", ["m4"], "does not hold this text. Requests that do: 3 to "],
      ["(.*", [], "No request holds this text."],
    ]) {
      await page.fill("#search", text);
      expect(await listed(page), text).toEqual(ids);
      await shown(page, "#status").toContain(status);
    }
    await page.fill("#search", "");
    await page.selectOption("#role", "User");
    expect(await listed(page)).toEqual(["m0", "m122"]);
    await shown(page, "#m122 summary").toContain("UserStop there, please.");
  });

  test("the keyboard reaches the chart's values", async () => {
    const { page } = await openStory();
    await page.focus("#slider");
    for (const key of ["Home", "ArrowRight"]) await page.keyboard.press(key);
    await shown(page, "#readout").toMatch(
      /^Request 2 of 62, after #2: [\d,]+ tokens \([\d,]+ without/,
    );
    await shown(page, "#status").toContain("Request 2 has");
  });

  test("a transcript's text stays text, and fits a phone however long its words", async () => {
    const markup = `</pre></title></style></script><script>document.title="ran"</script><img src="x.png" onerror="document.title='ran'"> "' &amp; <!-- ${"w".repeat(300)}`;
    const transcript = [
      user(markup),
      ...steps(60),
      ...step("last", markup, { path: markup }, `\n${markup}\u202e`),
    ];
    const phone = { browser, viewport: { width: 320, height: 640 }, name: "<b>&.json" };
    const { page, noise } = await open(transcript, ["--max-tokens", "3k"], phone);
    await page.locator("details").evaluateAll((all) => all.forEach((each) => (each.open = true)));

    await shown(page, "#m0 pre").toBe(markup);
    await shown(page, "#m122 pre").toBe(`\n${markup}\\u202e`);
    await shown(page, ".row[id^=added] pre").toContain("document.title");
    expect(await page.locator("main script, img, h1 b").count()).toBe(0);
    expect(await page.title()).toBe("<b>&.json · windrow inspect");
    expect(await overflow(page)).toBe(0);
    expect(noise()).toEqual([]);
  });
});

test("the charts are drawn to scale", async () => {
  const { page, noise, figures } = await open(sample, ["--max-tokens", "4k"]);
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

test("a touch on the chart picks a request", async () => {
  const phone = { viewport: { width: 375, height: 700 }, isMobile: true, hasTouch: true };
  const { page } = await open(story, ["--max-tokens", "3k"], phone);
  const plot = page.locator(".plot").last();
  const { width } = await plot.boundingBox();
  await plot.tap({ position: { x: (width * 15.5) / 62, y: 50 } });
  await shown(page, "#readout").toMatch(/^Request 16 of 62/);
});

test("the page's policy lets no other script run", async () => {
  const { page } = await open(sample, []);
  const title = await page.evaluate(() => {
    const script = document.createElement("script");
    document.body.append(Object.assign(script, { text: "document.title = 'ran'" }));
    return document.title;
  });
  expect(title).toBe("chat.json · windrow inspect");
});

test("of 5,000 messages it draws one batch, and a link opens a message in any other", async () => {
  const large = step("large", "dump", {}, "a line of the dump\n".repeat(500));
  const transcript = [user("Read all the files."), ...steps(2498), ...large, user("Stop.")];
  const { page } = await open(transcript, ["--max-tokens", "32k"]);
  expect(await listed(page)).toHaveLength(150);

  await page.locator("#largest a").first().click();
  await shown(page, "#m4998 pre").toContain("a line of the dump");
  const before = await listed(page);
  await page.getByRole("button", { name: /^Show earlier/ }).click();
  expect(await listed(page)).toHaveLength(before.length + 150);
});
