import { readLog } from "@windrow/messages/logs";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringsIn } from "./build.js";

const folder = join(process.env.WINDROW_DATA, "transcripts");

export const transcripts = await Promise.all(
  readdirSync(folder, { recursive: true })
    .filter((name) => /(?<!\.facts)\.jsonl?$/.test(name))
    .sort()
    .map(async (name) => {
      const { format, messages, system, tools } = await readLog(join(folder, name));
      const facts = JSON.parse(
        readFileSync(join(folder, name.replace(/\.jsonl?$/, ".facts.json")), "utf8"),
      );
      return {
        name,
        messages,
        options: { format, system, tools },
        facts: Object.values(facts).flat(),
        requests: facts.requests ?? [],
      };
    }),
);

/** The share of `facts` in the decoded text: that of the messages, and the strings in calls' arguments. */
export function shareKept(facts, format, messages) {
  const parts = messages.flatMap((message) => format.read(message).parts);
  const texts = parts.flatMap((part) => {
    if (part.type === "tool-call") return stringsIn(part.input);
    return part.type === "text" ? [part.text] : (part.output ?? []);
  });
  const decoded = texts.join(" ").replace(/\s+/g, " ");
  return facts.filter((fact) => decoded.includes(fact)).length / facts.length;
}
