// Harnesses with no tool calls have the model spell one in its reply, and answer as the user.
import { isRecord, parseContainer } from "../json.js";

export interface Call {
  name: string;
  input: string;
}

const FENCED = /^```\w{0,20}(?:sh|shell|command)\w{0,20}\r?\n/m;
const ACTION = /^Action: {0,4}([\w.-]{1,80})(?:\r?\nAction Input:)?([^\n]*)/m;
/** Such as `<read_file>` or `<function=read_file>`, with a parameter's tag or JSON after it. */
const CALL_TAG = /^<(?:function=([\w.-]{1,80})|(\w{1,60}_\w{1,60}))>\s*(?=<\w|\{)/m;
const PARAMETER_TAG = /\s*<(?:(parameter)=)?(\w{1,64})>/y;

function parametersIn(body: string): Record<string, string> {
  const parameters: [string, string][] = [];
  PARAMETER_TAG.lastIndex = 0;
  for (let match; (match = PARAMETER_TAG.exec(body));) {
    const [, tag, key = ""] = match;
    const closing = `</${tag ?? key}>`;
    const end = body.indexOf(closing, PARAMETER_TAG.lastIndex);
    if (end === -1) break;
    parameters.push([key, body.slice(PARAMETER_TAG.lastIndex, end).trim()]);
    PARAMETER_TAG.lastIndex = end + closing.length;
  }
  return Object.fromEntries(parameters);
}

/** The call in `reply`: tags around parameters or around JSON, a fenced shell command, or an action. */
export function spelledCall(reply: string): Call | undefined {
  const tag = CALL_TAG.exec(reply);
  if (!tag) {
    const fence = FENCED.exec(reply);
    const [command] = fence ? reply.slice(fence.index + fence[0].length).split("\n```", 1) : [];
    if (command) return { name: "shell", input: JSON.stringify({ command }) };
    const [, name, input = ""] = ACTION.exec(reply) ?? [];
    return name ? { name, input: input.trim() } : undefined;
  }
  const name = tag[1] ?? tag[2] ?? "";
  const [body = ""] = reply.slice(tag.index + tag[0].length).split(`</${name}>`, 1);
  const json = parseContainer(body);
  return isRecord(json) && typeof json.name === "string"
    ? { name: json.name, input: JSON.stringify(json.arguments ?? {}) }
    : { name, input: JSON.stringify(json ?? parametersIn(body)) };
}
