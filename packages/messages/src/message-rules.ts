// Some messages do more than say something: they stand for earlier work, load tools or change
// settings. They are known by the wire shapes that parts carry, so a framework's format has them too.
import { fromJson, isFields, type Fields } from "./fields.js";
import type { Message, Part } from "./message.js";
import { isItemReference } from "./request.js";

/** What a provider makes of one message, beyond its text. Most messages have none of these. */
export interface MessageRules {
  /** It holds the provider's own compaction: the only copy of earlier work, to be sent unchanged. */
  compaction?: { hidesEarlier: boolean };
  /** It asks the provider for such a compaction. */
  asksForCompaction?: boolean;
  /** It only names an item that the server holds. */
  isReference?: boolean;
  /** It adds or removes tools, and later messages may depend on that. */
  changesTools?: boolean;
  /** What it sets, until a later message sets the same. */
  sets?: string[];
  /** The tools that can be called only while it is in the request. */
  loads?: string[];
  /** Its calls that a script made. Their results go to the script whole, and never to the model. */
  scriptCalls?: string[];
}

const NOTHING: Fields = {};
const fields = (value: unknown): Fields => (isFields(value) ? value : NOTHING);
const list = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);

/** The wire's fields that a built-in format kept because it has no place for them. */
function leftovers({ native }: { native?: Message["native"] }): Fields {
  for (const format in native) return fields(native[format]?.rest ?? native[format]);
  return NOTHING;
}

/** The AI SDK keeps a provider's fields under the provider's name. */
function providerOptions({ providerOptions: options }: Fields): Fields {
  const { anthropic, openai, azure } = fields(options);
  return fields(anthropic ?? openai ?? azure);
}

export function messageRules(message: Message): MessageRules {
  const rules: MessageRules = {};
  if (message.role === "system") readSettings(leftovers(message), rules);
  for (const part of message.parts) readPart(part, rules);
  return rules;
}

function add(rules: MessageRules, key: "sets" | "loads" | "scriptCalls", names: unknown[]): void {
  for (const name of names) if (typeof name === "string") (rules[key] ??= []).push(name);
}

function readSettings(wire: Fields, rules: MessageRules): void {
  const { effort, toolChanges } = providerOptions(wire);
  add(rules, "sets", effort ? ["effort"] : Object.keys(fields(wire.output_config)));
  if (list(toolChanges).length > 0) rules.changesTools = true;
}

function readPart(part: Part, rules: MessageRules): void {
  if (part.type === "opaque") {
    readBlock(fields(part.value), rules);
  } else if (part.type === "tool-result") {
    for (const attachment of part.attachments ?? []) readPart(attachment, rules);
    // The AI SDK gives OpenAI's tool search as an ordinary call.
    if (part.name === "tool_search") add(rules, "loads", toolNames(fromJson(part.output)));
  } else if (part.type === "tool-call") {
    const wire = leftovers(part);
    const { type } = fields(wire.caller ?? providerOptions(wire).caller);
    if (type !== undefined && type !== "direct") add(rules, "scriptCalls", [part.id]);
  } else if (part.type === "text" && part.text) {
    const { type } = providerOptions(leftovers(part));
    if (type === "compaction") rules.compaction = { hidesEarlier: true };
  }
}

function readBlock(block: Fields, rules: MessageRules): void {
  // LangChain wraps a block that it does not know.
  if (block.type === "non_standard") return readBlock(fields(block.value), rules);
  if (isItemReference(block)) rules.isReference = true;
  if (block.toolAddition ?? block.toolRemoval) rules.changesTools = true;
  switch (block.type === "custom" ? block.kind : block.type) {
    case "compaction":
    case "openai.compaction":
      // Anthropic's block has `content`, which is null if the compaction failed. OpenAI's has none.
      if (block.content !== null) rules.compaction = { hidesEarlier: block.content !== undefined };
      return;
    case "compaction_trigger":
      rules.asksForCompaction = true;
      return;
    case "configuration_update":
      for (const [group, values] of Object.entries(block)) {
        add(
          rules,
          "sets",
          Object.keys(fields(values)).map((name) => `${group}.${name}`),
        );
      }
      return;
    case "additional_tools":
      return add(
        rules,
        "sets",
        toolNames(block).map((name) => `tool ${String(name)}`),
      );
    case "tool_addition":
      add(rules, "loads", [fields(block.tool).name]);
      rules.changesTools = true;
      return;
    case "tool_removal":
      rules.changesTools = true;
      return;
    case "tool_search_output":
      return add(rules, "loads", toolNames(block));
    default:
      return add(rules, "loads", referencedTools(block));
  }
}

/** The names under `tools`, with those inside a namespace. A hosted tool has only its type. */
function toolNames(holder: unknown): unknown[] {
  const tools = list(fields(holder).tools);
  return [...tools, ...tools.flatMap((tool) => list(tool.tools))].map((t) => t.name ?? t.type);
}

/** The tools that a search's result refers to, whether the caller or the provider ran the search. */
function referencedTools(block: Fields): unknown[] {
  const found = block.type === "tool-result" ? fields(block.output).value : undefined;
  const references = [
    block,
    providerOptions(block),
    ...list(fields(block.content).tool_references),
    ...list(found),
  ].filter(({ type }) => type === "tool_reference" || type === "tool-reference");
  return [...references.map((it) => it.tool_name ?? it.toolName), ...toolNames(found)];
}

/** The `detail` that the caller asked OpenAI to give an image, if any. */
export function imageDetail(part: Part): string | undefined {
  if (part.type !== "media") return undefined;
  const wire = leftovers(part);
  const inner = fields(part.native?.["openai-chat"]?.inner ?? wire.image_url);
  const detail = inner.detail ?? wire.detail ?? providerOptions(wire).imageDetail;
  return typeof detail === "string" ? detail : undefined;
}
