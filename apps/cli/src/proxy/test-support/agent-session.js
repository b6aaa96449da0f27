// Runs one real coding agent through the proxy against the strict server, and prints what happened.
// Usage, in a network namespace that has only loopback: agent-session.js NAME NODE_MODULES STEPS
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { startStrictServer } from "@windrow/strict-server";
import { shareExtending, startCommand } from "./command.js";

if (Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error("An agent is started only in a network namespace that has only loopback.");
}

const [name, modules, steps] = process.argv.slice(2);
const TASK = "Read the files part1.txt and onward, one at a time.";
const home = mkdtempSync(join(tmpdir(), "windrow-agent-"));
const cwd = join(home, "project");
const platform = `linux-${process.arch}`;

const AGENTS = {
  codex: {
    call: (file) => ({
      name: "exec",
      arguments: `text((await tools.exec_command({ cmd: "cat ${file}", login: false })).output)`,
    }),
    start(url) {
      mkdirSync(join(home, ".codex"));
      writeFileSync(
        join(home, ".codex/config.toml"),
        `model = "gpt-6.2-sol"
model_provider = "windrow"
check_for_update_on_startup = false
web_search = "disabled"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false

[model_providers.windrow]
name = "Windrow"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"
`,
      );
      const script = join(modules, "@openai/codex/bin/codex.js");
      return {
        command: [process.execPath, script, "exec", "--skip-git-repo-check", TASK],
        env: { OPENAI_API_KEY: "dummy" },
      };
    },
  },
  opencode: {
    call: (filePath) => ({ name: "read", input: { filePath } }),
    start: (url) => ({
      command: [join(modules, `opencode-${platform}/bin/opencode`), "run", TASK],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          model: "anthropic/claude-sonnet-5-6",
          provider: {
            anthropic: {
              options: { baseURL: `${url}/v1`, apiKey: "dummy" },
              models: { "claude-sonnet-5-6": {} },
            },
          },
          share: "disabled",
          autoupdate: false,
        }),
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        OPENCODE_PURE: "1",
        npm_config_offline: "true",
      },
    }),
  },
  claude: {
    call: (file_path) => ({ name: "Read", input: { file_path } }),
    start: (url) => ({
      command: [
        join(modules, `@anthropic-ai/claude-code-${platform}/claude`),
        ...["--bare", "--model", "claude-sonnet-5-6", "-p", TASK],
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "dummy",
        CLAUDE_CONFIG_DIR: join(home, ".claude"),
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
        DISABLE_UPDATES: "1",
      },
    }),
  },
};
const agent = AGENTS[name];

mkdirSync(cwd);
for (let part = 1; part <= steps; part++) {
  const lines = Array.from({ length: 80 }, (_, line) => `Row ${line} holds ${part * line} crates.`);
  writeFileSync(join(cwd, `part${part}.txt`), `This is part ${part}.\n${lines.join("\n")}\n`);
}

/** Codex sends its tools as an item. A request with none asks for something like a title. */
const isStep = ({ tools, body }) => tools.length > 0 || body.input?.[0].type === "additional_tools";

const upstream = await startStrictServer({
  reply(request) {
    if (!isStep(request)) return "A title";
    const result = request.steps.findLast(({ role }) => role === "tool");
    const part = result ? Number(/This is part (\d+)\./.exec(result.text)?.[1]) : 0;
    if (Number.isNaN(part)) return `The tool failed: ${result.text}`;
    if (part >= steps) return "All parts are read.";
    return { reasoning: "On to the next.", calls: [agent.call(join(cwd, `part${part + 1}.txt`))] };
  },
});
const proxy = await startCommand(["--upstream", upstream.url, "--max-tokens", "32k"]);

const { command, env } = agent.start(proxy.url);
const child = spawn(command[0], command.slice(1), {
  cwd,
  env: { HOME: home, PATH: "/usr/bin:/bin", ...env },
  stdio: ["ignore", "pipe", "pipe"],
  timeout: 840_000,
});
const [[status], stdout, stderr] = await Promise.all([
  once(child, "exit"),
  text(child.stdout),
  text(child.stderr),
]);
const { stderr: log } = await proxy.stop();
await upstream.close();
rmSync(home, { recursive: true, force: true });

/** The kernel counts, for each namespace, the packets that found no way out or nobody listening. */
function countOutsideCalls() {
  const rows = readFileSync("/proc/self/net/snmp", "utf8")
    .split("\n")
    .map((line) => line.split(" "));
  const read = (table, column) => {
    const [names, values] = rows.filter(([first]) => first === table);
    return Number(values[names.indexOf(column)]);
  };
  const version6 = readFileSync("/proc/self/net/snmp6", "utf8");
  const read6 = (name) => Number(RegExp(`${name}\\s+(\\d+)`).exec(version6)[1]);
  return (
    read("Ip:", "OutNoRoutes") +
    read("Udp:", "NoPorts") +
    read6("Ip6OutNoRoutes") +
    read6("Udp6NoPorts")
  );
}

const requests = upstream.requests.filter(isStep);
const report = {
  status,
  stdout,
  stderr: stderr.slice(-2000),
  log,
  rejections: upstream.rejections.map(({ rule, path, message }) => ({ rule, path, message })),
  requests: requests.length,
  largest: Math.max(...requests.map(({ tokens }) => tokens)),
  keepsTask: requests.every((request) => request.text.includes(TASK)),
  extending: shareExtending(requests),
  outsideCalls: countOutsideCalls(),
};
console.log(JSON.stringify(report, null, 2));
