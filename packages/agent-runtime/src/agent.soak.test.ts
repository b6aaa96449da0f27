import { test } from "vitest";
import { survivesKills } from "./test-support/crashes.js";
import { APIS, finishesLongRun } from "./test-support/long-run.js";

const LONG = { timeout: 600_000 };

test.each(APIS)("$api: 2,000 steps in a window of 8,000", LONG, (api) => finishesLongRun(api, 50));

test("100 kills lose no acknowledged event, and repeat no unsafe call", LONG, () =>
  survivesKills(100),
);
