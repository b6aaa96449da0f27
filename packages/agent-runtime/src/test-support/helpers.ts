import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseDefinition } from "@windrow/definitions";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { tool } from "../index.js";

export const local = (conversationId) => ({ tenantId: "local", conversationId });

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "windrow-runtime-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function eventsOf(run) {
  const events = [];
  for await (const event of run) events.push(event);
  return events;
}

export const ofType = (events, type) => events.filter((event) => event.type === type);
export const call = (name, input = {}) => ({ calls: [{ name, input }] });
export const anyInput = z.looseObject({});

const partsIn = ({ messages }) => messages.flatMap(({ parts }) => parts);
export const resultsIn = (request) => ofType(partsIn(request), "tool-result");
export const textsIn = (request) => partsIn(request).map((part) => part.text ?? part.output ?? "");

export const prose = (seed, lines) =>
  Array.from({ length: lines }, (_, line) => `Line ${line} of page ${seed} says little.`).join(
    "\n",
  );

/** About 10 tokens a line. */
export const read = tool({
  input: z.object({ page: z.number(), lines: z.number().default(20) }),
  repeatable: true,
  run: ({ page, lines }) => prose(page, lines),
});

/** A script that reads `steps` pages and then answers. */
export const reading = (steps) => (_, turn) =>
  turn < steps ? call("read", { page: turn }) : "Done.";

/** A function that waits to be released, and says when it has been called. */
export function gate() {
  let release, arrive;
  const released = new Promise((resolve) => (release = resolve));
  const reached = new Promise((resolve) => (arrive = resolve));
  return { release, reached, wait: () => (arrive(), released) };
}

/** Drives a conversation as a pool of workers would: a new agent for every step. */
export async function driveApart(makeAgent, conversation) {
  const ids = [];
  for (let steps; (steps = await makeAgent().next(conversation)).length > 0;) {
    ids.push(...steps.map(({ id }) => id));
    await Promise.all(steps.map(({ id }) => makeAgent().perform(conversation, id)));
  }
  return ids;
}

export function define(slug, header, body, more = {}) {
  const { frontmatter } = parseDefinition(
    `skills/${slug}/SKILL.md`,
    `---\ndescription: About ${slug}\n${header}\n---\n`,
  );
  return { slug, tenantId: "local", sourceTier: "workspace", frontmatter, bodyRef: body, ...more };
}
