import { fileURLToPath } from "node:url";
import { startLlamaServer } from "@windrow/strict-server/llama";
import { expect, onTestFinished, test } from "vitest";
import { windrow } from "../test-support/run.js";
import { shareExtending } from "./test-support/command.js";
import { condaProgram, startStrict } from "./test-support/setup.js";

const LOOP = fileURLToPath(new URL("test-support/tool_loop.py", import.meta.url));
const INSTALLING = { timeout: 1_800_000 };

async function runLoop(sdk, upstream, steps) {
  const command = [condaProgram(sdk, "python"), LOOP, sdk, String(steps)];
  const env = { OPENAI_API_KEY: "dummy", ANTHROPIC_API_KEY: "dummy" };
  const { status, stdout, stderr } = await windrow(
    ["proxy", "--upstream", upstream.url, "--", ...command],
    { env },
  );
  expect([status, stdout], stderr).toEqual([0, "Finished.\n"]);
  expect(stderr).not.toContain("not compacted");
  return stderr.match(/ compacted /g)?.length;
}

test.each(["openai", "anthropic"])(
  "Python's %s runs 200 steps in a small window",
  INSTALLING,
  async (sdk) => {
    const reply = ({ index }) => ({
      ...(sdk === "anthropic" && { reasoning: "Next." }),
      calls: [{ name: "read", input: { path: `f${index}.py` } }],
    });
    const upstream = await startStrict({ contextWindow: 6000, reply });
    expect(await runLoop(sdk, upstream, 200)).toBeGreaterThan(2);
    expect(upstream.rejections).toEqual([]);
    expect(upstream.requests).toHaveLength(200);
    console.log(sdk, shareExtending(upstream.requests));
    expect(shareExtending(upstream.requests)).toBeGreaterThanOrEqual(0.9);
  },
);

test(
  "Python's openai runs 200 steps against llama.cpp, whose window nobody named",
  INSTALLING,
  async () => {
    const upstream = await startLlamaServer({ contextWindow: 8192 });
    onTestFinished(upstream.stop);
    expect(await runLoop("openai", upstream, 200)).toBeGreaterThan(2);
  },
);
