// Conversations as each API's own clients write them, with the items that only one provider has.
import fc from "fast-check";
import { filler } from "./build.js";

const size = fc.oneof({ weight: 4, arbitrary: fc.nat(200) }, fc.nat(1500));
const sometimes = (...values) =>
  fc.oneof({ weight: 3, arbitrary: fc.constant("") }, fc.constantFrom(...values));

/** Turns that the user and the assistant take by turns. The last has no answer yet. */
function turns(kinds, extras) {
  const round = fc.record({ kind: fc.constantFrom(...kinds), size, extra: sometimes(...extras) });
  const turn = fc.record({
    asked: size,
    extra: sometimes(...extras),
    rounds: fc.array(round, { maxLength: 4 }),
    answered: size,
  });
  return fc.array(turn, { minLength: 3, maxLength: 8 });
}

/** `api` writes each piece as a list of messages. */
function write(all, api) {
  return all.flatMap(({ asked, extra, rounds, answered }, index) => [
    { role: "user", content: `Request ${index}: ${filler(asked, index)}` },
    ...(extra ? api.extra(extra, `${index}`) : []),
    ...rounds.flatMap((round, at) => {
      const id = `call${index}x${at}00`;
      const after = round.extra ? api.extra(round.extra, id) : [];
      return [...api.round(round.kind, id, `Result. ${filler(round.size, at)}`), ...after];
    }),
    ...(index < all.length - 1
      ? [{ role: "assistant", content: `Answer. ${filler(answered)}` }]
      : []),
  ]);
}

const reply = (...content) => ({ role: "assistant", content });
const system = (content, more) => ({ role: "system", content, ...more });

function anthropicRound(kind, id, text) {
  const call = (name, more) => ({ type: "tool_use", id, name, input: { id }, ...more });
  const result = (content) => ({
    role: "user",
    content: [{ type: "tool_result", tool_use_id: id, content }],
  });
  const thinking = { type: "thinking", thinking: "Hm.", signature: `sig${id}` };
  const script = { type: "server_tool_use", id: `srv${id}`, name: "code_execution", input: {} };
  const caller = { type: "code_execution_20260120", tool_id: script.id };
  const ran = {
    type: "code_execution_tool_result",
    tool_use_id: script.id,
    content: { stdout: "7" },
  };
  const more = { type: "tool_use", id: `${id}b`, name: "read", input: {} };
  return {
    plain: [reply(call("read")), result(text)],
    thinks: [reply(thinking, call("read")), result(text)],
    search: [reply(call("find_tools")), result([{ type: "tool_reference", tool_name: "crm" }])],
    found: [reply(call("crm")), result(text)],
    script: [
      reply(script, call("query", { caller })),
      result(`For the script. ${text}`),
      reply(ran, more),
      { role: "user", content: [{ type: "tool_result", tool_use_id: more.id, content: "ok" }] },
    ],
    compacts: [
      reply({ type: "compaction", content: `Earlier work ${id}.` }, call("read")),
      result(text),
    ],
  }[kind];
}

function anthropicExtra(kind, tag) {
  const name = `tool${tag}`;
  const addition = {
    type: "tool_addition",
    tool: { type: "tool_definition", definition: { name } },
  };
  const removal = { type: "tool_removal", tool: { type: "tool_reference", name } };
  return {
    rule: [system(`Rule ${tag}: be exact.`)],
    effort: [system([], { output_config: { effort: tag.length > 1 ? "high" : "low" } })],
    tools: [system([addition]), system([removal])],
  }[kind];
}

const SIGNED = { type: "compaction", content: "All that came before.", signature: "signed" };

export const anthropicConversation = fc
  .record({
    signedBy: sometimes("user", "assistant"),
    compacts: sometimes("compacts"),
  })
  .chain(({ signedBy, compacts }) => {
    const kinds = ["plain", "thinks", "search", "found", "script"];
    if (compacts && !signedBy) kinds.push(compacts);
    return turns(kinds, ["rule", "effort", "tools"]).map((all) => [
      ...(signedBy ? [{ role: signedBy, content: [SIGNED] }] : []),
      ...write(all, { round: anthropicRound, extra: anthropicExtra }),
    ]);
  });

function responsesRound(kind, call_id, output) {
  const call = (name) => [
    { type: "function_call", call_id, name, arguments: "{}" },
    { type: "function_call_output", call_id, output },
  ];
  const search = { call_id, execution: "client" };
  return {
    plain: call("read"),
    thinks: [
      { type: "reasoning", id: `rs_${call_id}`, summary: [], encrypted_content: "e" },
      ...call("read"),
    ],
    search: [
      { type: "tool_search_call", ...search, arguments: {} },
      { type: "tool_search_output", ...search, tools: [{ type: "function", name: "crm" }] },
    ],
    found: call("crm"),
  }[kind];
}

function responsesExtra(kind, tag) {
  return [
    {
      rule: { role: "developer", content: `Rule ${tag}: be exact.` },
      effort: {
        type: "configuration_update",
        reasoning: { effort: tag.length > 1 ? "high" : "low" },
      },
      tools: {
        type: "additional_tools",
        role: "developer",
        tools: [{ type: "function", name: `tool${tag}` }],
      },
      compacts: { type: "compaction", id: `cmp_${tag}`, encrypted_content: `secret${tag}` },
    }[kind],
  ];
}

export const responsesConversation = turns(
  ["plain", "thinks", "search", "found"],
  ["rule", "effort", "tools", "compacts"],
).map((all) => write(all, { round: responsesRound, extra: responsesExtra }));

function chatRound(_, id, content) {
  const call = { id, type: "function", function: { name: "read", arguments: "{}" } };
  return [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: id, content },
  ];
}

/** A chat that strict templates take: the roles alternate, apart from any calls and results. */
export const alternatingChat = ({ hasTools }) =>
  turns(["plain"], [""]).map((all) => [
    system("Be brief."),
    ...write(all, { round: hasTools ? chatRound : () => [] }),
  ]);
