// Cline's editor extension writes all that follows a reply as text in one user turn: results under
// a heading, its own reminders, and what the user typed, which is always in a tag.
import { harnessUnlessTagged, NOT_RECORDED } from "../marks.js";
import { listFields, stringOf, type Fields } from "../reading.js";

const RESULT_HEADING = /^\[([\w.-]{1,80})(?:\]| [^]{0,2000}?\]) Result:/;
const USERS_TAG = /<(task|answer|feedback|user_message)>/;
/** Only these results can hold the user's words. In any other, such a tag is a file's own text. */
const USERS_RESULT =
  /^\s*(?:<(?:answer|feedback|user_message)>|The user |\[The user |The tool execution)/;

export function isExtensionHistory(records: Fields[]): boolean {
  return (
    records.every(({ role }) => role === "user" || role === "assistant") &&
    records.some(({ content }) =>
      listFields(content).some(({ text }) => stringOf(text).startsWith("<environment_details>")),
    )
  );
}

/** The blocks of a user turn, with a result for each of `calls`, and the harness's text marked. */
export function sortBlocks(content: Fields[], calls: Fields[]): Fields[] {
  const waiting = new Set(calls.map(({ id }) => id));
  const byName = new Map<unknown, unknown[]>();
  for (const { tool_use_id } of content) waiting.delete(tool_use_id);
  for (const { id, name } of calls.toReversed()) {
    if (waiting.has(id))
      byName
        .set(name, byName.get(name) ?? [])
        .get(name)
        ?.push(id);
  }

  const results: Fields[] = [];
  const rest: Fields[] = [];
  let body: Fields[] | undefined;
  let awaitsBody = false;
  for (const block of content) {
    const text = stringOf(block.text);
    const [heading, name] = RESULT_HEADING.exec(text) ?? [];
    const opensResult: boolean = heading !== undefined && !awaitsBody;
    if (opensResult) {
      // A heading does not always use the tool's own name. Calls written as XML have no id at all.
      const named = byName.get(name)?.pop();
      const [id] = waiting.has(named) ? [named] : waiting;
      body = waiting.delete(id) ? [] : rest;
      if (body !== rest) results.push({ type: "tool_result", tool_use_id: id, content: body });
    } else if (block.type === "tool_result" || (block.type === "text" && !awaitsBody)) {
      body = undefined;
    }
    awaitsBody = heading === text.trimEnd();

    if (block.type !== "text") {
      (body ?? rest).push(block);
      continue;
    }
    // A real result names its call, so it needs no heading.
    const own =
      opensResult && body !== rest ? text.slice(heading?.length).replace(/^\n/, "") : text;
    const mayBeUsers = !body || USERS_RESULT.test(text.slice(heading?.length));
    const { words, others } = mayBeUsers ? takeUsersWords(own) : { words: "", others: own };
    if (others)
      (body ?? rest).push({ type: "text", text: body ? others : harnessUnlessTagged(others) });
    // An answer is what the question tool returns. Any other words are a turn of the user's.
    const isAnswer = own.trimStart().startsWith("<answer>");
    if (words) ((isAnswer && body) || rest).push({ type: "text", text: words });
  }
  for (const id of waiting)
    results.push({ type: "tool_result", tool_use_id: id, content: NOT_RECORDED });
  return [...results, ...rest];
}

function takeUsersWords(text: string): { words: string; others: string } {
  const opening = USERS_TAG.exec(text.slice(0, 2500));
  const end = opening ? text.lastIndexOf(`</${opening[1]}>`) : -1;
  if (!opening || end < opening.index) return { words: "", others: text.trim() };
  return {
    words: text.slice(opening.index + opening[0].length, end).trim(),
    others: (text.slice(0, opening.index) + text.slice(end + opening[0].length + 1)).trim(),
  };
}
