import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { readLog } from "@windrow/messages/logs";
import { expect, test } from "vitest";
import { inspect } from "./inspection.js";
import { sumTokens } from "./items.js";
import { createModel } from "./page/client/model.js";
import { gatherData } from "./page/data.js";
import { renderPage } from "./page/page.js";

const root = join(process.env.WINDROW_DATA, "transcripts");
const size = (file) => statSync(join(root, file)).size;
/** The largest log of each agent. */
const files = readdirSync(root, { recursive: true })
  .filter((file) => /(?<!\.facts)\.jsonl?$/.test(file))
  .sort((a, b) => size(b) - size(a))
  .filter((file, at, all) => all.findIndex((each) => dirname(each) === dirname(file)) === at);

test.each(files)("the page of %s accounts for each request's tokens", async (file) => {
  const inspection = await inspect(await readLog(join(root, file)), { maxTokens: 32_000 });
  const model = createModel(gatherData(inspection));
  const unlisted = model.requests.map(({ tokens }, at) => {
    const held = model.rows.flatMap((row) => model.findSent(row, model.findPhase(row, at + 1)));
    return tokens - sumTokens(held);
  });
  // What is left is the request's own framing.
  expect([...new Set(unlisted)]).toEqual([unlisted[0]]);
  expect(unlisted[0]).toBeLessThan(10);
  expect(renderPage(file, inspection).length).toBeLessThan(100_000 + 3 * size(file));
});
