// Harnesses with no tool calls have the model spell one in its reply, and answer as the user.
import { isRecord, parseContainer } from "../json.js";
import type { Call } from "./call-shape.js";

const FENCED = /^```\w*(?:bash|sh|shell|command)\w*\r?\n([^]*?)^```/m;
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

/** The call in `reply`: tags around parameters or around JSON, or else a fenced shell command. */
export function spelledCall(reply: string): Call | undefined {
  const tag = CALL_TAG.exec(reply);
  if (!tag) {
    const command = FENCED.exec(reply)?.[1];
    return command ? { name: "shell", input: JSON.stringify({ command }) } : undefined;
  }
  const name = tag[1] ?? tag[2] ?? "";
  const [body = ""] = reply.slice(tag.index + tag[0].length).split(`</${name}>`, 1);
  const json = parseContainer(body);
  return isRecord(json) && typeof json.name === "string"
    ? { name: json.name, input: JSON.stringify(json.arguments ?? {}) }
    : { name, input: JSON.stringify(json ?? parametersIn(body)) };
}
