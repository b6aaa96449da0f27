import fs from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { root } from "../../../scripts/workspace.js";
import { cloneCheckout, run, scratchFolder } from "./support.js";

vi.setConfig({ testTimeout: 900_000 });

const clone = join(scratchFolder(), "clone");
const section = fs
  .readFileSync(join(root, "CONTRIBUTING.md"), "utf8")
  .match(/^## Work on one package$(.*?)^## /ms)[1];
const [withNodeAlone, withPnpm] = [...section.matchAll(/^```sh\n(.*?)^```$/gms)].map(
  ([, commands]) => commands,
);

beforeAll(() => cloneCheckout(clone));

test("the first command of CONTRIBUTING.md works in a fresh clone, with only Node", async () => {
  const output = await run(clone, ["sh", "-ec", withNodeAlone], { NO_COLOR: "1" });
  expect(output).toMatch(/Tests +\d+ passed/);
  expect(output).toContain("eslint");
});

test("so do its pnpm commands, for a package whose siblings are not built yet", async () => {
  // The reader's own pnpm.
  const path = `${join(clone, "node_modules/.bin")}${delimiter}$PATH`;
  const output = await run(clone, ["sh", "-ec", `PATH=${path}\n${withPnpm}`], { NO_COLOR: "1" });
  expect(output).toMatch(/Tests +\d+ passed/);
  expect(await run(clone, ["git", "status", "--short"])).toBe("");
});
