// Keys that narrow an agent's rights without being a list of tools. Each is honoured or warned of.
import type { Report } from "../types.js";
import { beforeCodeFence } from "./block.js";
import type { Entry } from "./entries.js";
import { fieldOf, squash } from "./keys.js";
import { asBoolean } from "./values.js";
import { isMap } from "./yaml.js";

const FILE_CHANGING_TOOLS = ["Write", "Edit", "NotebookEdit", "patch", "apply_patch"];

/** Each row is held against `key=value`, with the key squashed. */
const READ_ONLY =
  /^(?:permissionmode=plan|sandbox(?:mode)?=read-?only|(?:agent|mode)=(?:ask|plan|explore))$/i;
const NOT_ENFORCED: [RegExp, string][] = [
  [/^permissionmode=(?!(?:default|acceptedits|bypasspermissions|auto)$)/i, "a mode of approval"],
  [/^hooks=/, "hooks, which may block a call"],
  [/^(?:maxturns|maxsteps|steps|timeoutmins)=\d/, "a limit on the length of a run"],
  [/^(?:isolation|sandbox|sandboxmode)=(?!false$|danger)/, "a separate place to work in"],
  [/^agents=(?!\["\*"\]$|\*$)/, "a list of the agents that it may call"],
  [/^agent=(?!(?:agent|build|general-purpose)$)/, "an agent whose own limits apply"],
  [/^excludeagent=/, "agents that must not see this file"],
];
/** A misspelt or unknown key that its author meant as a limit. */
const SOUNDS_RESTRICTIVE =
  /^(?:dis+al+ow|deny|denied|block(?:ed|list)|forbid|restrict|al+owed|permi[st](?!sionmode$))|^(?:al+ow|ex(?:clu|cep)|disable|block|no|only).{0,4}(?:tool|command|path)/;

/** A `tools` key under these limits nothing. */
const NAMES_WHAT_IT_NEEDS = /^(?:mcpservers|dependencies|requires)$/;

const LIMITING_FIELDS = /^(?:(?:dis)?allowedTools|permission|noTools|notModelInvocable)$/;

function isLimitingKey(key: string): boolean {
  return (
    LIMITING_FIELDS.test(fieldOf(key) ?? "") || /^(?:permissionmode|readonly)$/.test(squash(key))
  );
}

/** The tools that these keys deny. */
export function readRestrictions(entries: Entry[], report: Report): string[] {
  let isReadOnly = false;
  for (const { key, value, line } of entries) {
    if (fieldOf(key) || value === null) continue;
    const warn = (message: string): void =>
      report("warning", "unenforced_restriction", line, message);
    const name = squash(key);
    const setting = `${name}=${typeof value === "string" ? value.trim() : JSON.stringify(value)}`;
    const [, meaning] = NOT_ENFORCED.find(([pattern]) => pattern.test(setting)) ?? [];
    const nested =
      isMap(value) && !NAMES_WHAT_IT_NEEDS.test(name) && Object.keys(value).find(isLimitingKey);

    if (READ_ONLY.test(setting) || (name === "readonly" && asBoolean(value) !== false)) {
      isReadOnly = true;
      warn(
        `"${key}" makes this read-only, so the tools that change files are denied; ` +
          "a shell or another tool can still make changes, unless you deny it too",
      );
    } else if (meaning) warn(`"${key}" sets ${meaning}; Windrow does not enforce it`);
    else if (nested) warn(`"${nested}" is indented under "${key}", so it has no effect`);
    else if (SOUNDS_RESTRICTIVE.test(name)) {
      warn(`"${key}" looks like a restriction, but it is not a known key and has no effect`);
    }
  }
  return isReadOnly ? FILE_CHANGING_TOOLS : [];
}

/** A fence in the wrong place leaves keys at the top of the body, where they limit nothing. */
export function warnOfKeysInBody(body: string, firstLine: number, report: Report): void {
  const top = beforeCodeFence(body.slice(0, 1024));
  // Every file comes through here, and a line break is much quicker to search for than `^`.
  const found = [...`\n${top}`.matchAll(/\n([a-z][\w-]*)[ \t]*:/gi)].find(
    // "Tools:" and "Permissions:" are also headings of prose.
    ([, key = ""]) => !/^[A-Z][a-z]+$|^[A-Z]+$/.test(key) && isLimitingKey(key),
  );
  if (!found) return;
  const line = firstLine + top.slice(0, found.index).split("\n").length - 1;
  const message = `"${found[1]}" is outside the frontmatter, so it has no effect; check the lines of ---`;
  report("warning", "unenforced_restriction", line, message);
}
