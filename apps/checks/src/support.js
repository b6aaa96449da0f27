import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, posix } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { root } from "../../../scripts/workspace.js";

// What a user's shell would hold: nothing that leads back to this checkout or its scripts.
const inherited =
  /^(npm_(config_(json|local_prefix|package|user_agent)|lifecycle|package)|NODE_PATH|WINDROW_|GITHUB_|TURBO_|VITEST)/i;
const cleanEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name))),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.startsWith(root))
    .join(delimiter),
  TURBO_TELEMETRY_DISABLED: "1",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
};

/** Runs a command in `cwd` and returns its standard output. Throws, with both streams, if it fails. */
export async function run(cwd, [command, ...args], env = {}) {
  const options = { cwd, env: { ...cleanEnv, ...env }, maxBuffer: 2 ** 26 };
  try {
    return (await promisify(execFile)(command, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** A folder outside the checkout, removed after this file's tests. */
export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "windrow-check-")));
  afterAll(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** The relative links in the Markdown `pages` of `folder` that lead to no file. */
export function brokenLinks(folder, pages) {
  return pages.flatMap((page) => {
    const prose = fs
      .readFileSync(join(folder, page), "utf8")
      .replace(/^```.*?^```|`[^`\n]*`/gms, "");
    return [...prose.matchAll(/\]\((?![a-z]+:|#)([^\s)#]+)/g)]
      .filter(([, link]) => !fs.existsSync(join(folder, dirname(page), link)))
      .map(([, link]) => `${page}: ${link}`);
  });
}

export function emptyProject(folder) {
  return writeFiles(folder, { "package.json": '{ "private": true }' });
}

/** Makes a git repository of the checkout as it is now, uncommitted work included. */
export async function cloneCheckout(folder) {
  const listed = await run(root, ["git", "ls-files", "-z", "-co", "--exclude-standard"]);
  for (const file of listed.split("\0").filter((file) => file && fs.existsSync(join(root, file))))
    fs.cpSync(join(root, file), join(folder, file));
  await run(folder, ["git", "init", "--quiet", "--initial-branch=main"]);
  await run(folder, ["git", "config", "user.name", "test"]);
  await run(folder, ["git", "config", "user.email", "test@example.invalid"]);
  await commitAll(folder);
  return folder;
}

export async function commitAll(folder) {
  await run(folder, ["git", "add", "--all"]);
  await run(folder, ["git", "commit", "--quiet", "--no-gpg-sign", "--message=Test"]);
}

/** The names by which a package's entries are imported. */
export function entriesOf({ name, exports = {} }) {
  return Object.keys(exports).map((subpath) => posix.join(name, subpath));
}

/** Loads each entry in `project`, by `import` and by `require`. Returns the names they export. */
export async function exportsOf(project, entries) {
  const names = (load) => `(async () => {
    const found = {};
    for (const entry of ${JSON.stringify(entries)}) found[entry] = Object.keys(${load}(entry));
    console.log(JSON.stringify(found));
  })()`;
  const load = async (how) => JSON.parse(await run(project, ["node", "-e", names(how)]));
  return { imported: await load("await import"), required: await load("require") };
}
