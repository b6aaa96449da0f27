import { appendFile, mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { tool, type Tool } from "@windrow/agent-runtime";
import { globby } from "globby";
import { z } from "zod";

const MOST_BYTES = 5_000_000;
const MOST_MATCHES = 200;

/** The only files that the tools can reach: none that is hidden, ignored by git or a link. */
export async function filesIn(folder: string): Promise<string[]> {
  const files = await globby("**", {
    cwd: folder,
    gitignore: true,
    ignore: ["**/node_modules", "**/.git"],
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  return files.sort();
}

export async function linesOf(folder: string, path: string): Promise<string[]> {
  const file = join(folder, path);
  if ((await stat(file)).size > MOST_BYTES) throw new Error(`${path} is over 5 MB.`);
  const text = new TextDecoder().decode(await readFile(file));
  if (text.includes("\0")) throw new Error(`${path} is not UTF-8 text.`);
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

export function readOnlyTools(folder: string): Record<string, Tool> {
  let known: Promise<string[]> | undefined;

  /** The files at or under `path`. The folder is walked again only if there seem to be none. */
  async function under(path: string, isFresh = !known): Promise<string[]> {
    if (isFresh || !known) known = filesIn(folder);
    const prefix = posix.join(path, "/").replace(/^\.?\//, "");
    const files = (await known).filter((file) => `${file}/`.startsWith(prefix));
    if (files.length > 0) return files;
    if (isFresh) throw new Error(`There is nothing to read at ${path}.`);
    return under(path, true);
  }

  const path = z.string().describe("Relative to the folder");
  return {
    list: tool({
      description: "Lists the files under a path.",
      input: z.object({ path: path.default(".") }),
      repeatable: true,
      run: async ({ path }) => (await under(path, true)).join("\n"),
    }),

    read: tool({
      description: "Reads a file, with line numbers.",
      input: z.object({
        path,
        from: z.int32().min(1).default(1),
        lines: z.int32().min(1).default(400),
      }),
      repeatable: true,
      async run({ path, from, lines }) {
        const file = posix.normalize(path);
        if (!(await under(path)).includes(file)) throw new Error(`${path} is not a file.`);
        const all = await linesOf(folder, file);
        const page = all
          .slice(from - 1, from - 1 + lines)
          .map((line, at) => `${from + at}: ${line}`);
        return [`${file} has ${all.length} lines.`, ...page].join("\n");
      },
    }),

    search: tool({
      description: "Finds the lines that contain a text, in any letter case.",
      input: z.object({ text: z.string().min(1), path: path.default(".") }),
      repeatable: true,
      async run({ text, path }, { signal }) {
        const matches: string[] = [];
        for (const file of await under(path, true)) {
          signal.throwIfAborted();
          for (const [at, line] of (await linesOf(folder, file).catch(() => [])).entries()) {
            if (!line.toLowerCase().includes(text.toLowerCase())) continue;
            if (matches.length === MOST_MATCHES) return `${matches.join("\n")}\nThere are more.`;
            matches.push(`${file}:${at + 1}: ${line.trim().slice(0, 200)}`);
          }
        }
        return matches.join("\n") || "No line matches.";
      },
    }),
  };
}

/** The one tool that changes anything, and so the one that needs approval. */
export function noteTool(file: string): Tool {
  return tool({
    description: "Adds a line to the user's notes.",
    input: z.object({ text: z.string().min(1) }),
    async run({ text }) {
      await mkdir(dirname(file), { recursive: true });
      await appendFile(file, `${text}\n`);
      return "Saved.";
    },
  });
}
