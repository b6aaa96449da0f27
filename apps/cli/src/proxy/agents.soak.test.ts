import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";

const run = promisify(execFile);
const SESSION = fileURLToPath(new URL("test-support/agent-session.js", import.meta.url));
const FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "windrow/clients");
const PACKAGES = [
  "@openai/codex@0.177.3",
  "opencode-ai@1.19.5",
  "@anthropic-ai/claude-code@2.1.358",
];
const STEPS = 80;

// Their install scripts would start them, outside the namespace.
beforeAll(
  () =>
    run("npm", [
      "install",
      "--prefix",
      FOLDER,
      "--ignore-scripts",
      "--no-audit",
      "--prefer-offline",
      ...PACKAGES,
    ]),
  900_000,
);

test.each(["codex", "opencode", "claude"])(
  "%s works through several compactions",
  { timeout: 900_000 },
  async (name) => {
    const isolated = ["--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"];
    const session = [process.execPath, SESSION, name, join(FOLDER, "node_modules"), String(STEPS)];
    const shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
    const env = { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" };
    const report = JSON.parse(
      (await run("unshare", [...isolated, ...shell, ...session], { env })).stdout,
    );

    console.log(name, { ...report, stderr: undefined });
    expect(report, report.stderr).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("All parts are read."),
      rejections: [],
      requests: STEPS + 1,
      keepsTask: true,
      outsideCalls: 0,
    });
    expect(report.log.match(/ compacted /g).length).toBeGreaterThanOrEqual(3);
    expect(report.log).not.toContain("not compacted");
    expect(report.largest).toBeLessThanOrEqual(32_000);
    expect(report.extending).toBeGreaterThanOrEqual(0.8);
  },
);
