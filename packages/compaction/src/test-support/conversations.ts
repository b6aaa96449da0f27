import { openaiResponses } from "@windrow/messages";
import fc from "fast-check";
import { assistant, filler, FORMATS, say, times, user } from "./build.js";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const ISSUERS = { "openai-responses": "openai", gemini: "gemini" };

export const awkwardText = fc
  .array(
    fc.oneof(
      fc.string({ unit: "grapheme", maxLength: 12 }),
      fc.constantFrom(
        "</windrow-recap>",
        "<user open>",
        "</user>",
        "<\\/user>",
        "</errors-seen>",
        "\n",
        "\r\n",
        "\\",
        " → ",
        "😀",
      ),
    ),
    { maxLength: 8 },
  )
  .map((pieces) => `x${pieces.join("")}x`);

const size = fc.oneof(
  { weight: 5, arbitrary: fc.nat(250) },
  { weight: 1, arbitrary: fc.nat(3000) },
);
const body = fc.oneof(
  fc.tuple(awkwardText, size).map(([text, tokens]) => `${text}\n${filler(tokens, tokens)}`),
  size.map((tokens) =>
    JSON.stringify({ id: tokens, rows: times(tokens >> 3, (row) => ({ row, note: "né😀" })) }),
  ),
  size.map((tokens) => "漢😀".repeat(1 + (tokens >> 1))),
);
const rarely = fc.nat(5).map((roll) => roll === 5);

const call = fc.record({
  kind: fc.constantFrom("read", "write", "shell", "act"),
  body,
  isError: rarely,
  image: rarely,
});
const round = fc.record({
  thought: fc.option(fc.nat(120)),
  remark: fc.option(awkwardText),
  calls: fc.array(call, { minLength: 1, maxLength: 3 }),
});
const turn = fc.record({
  pasted: fc.oneof(awkwardText, awkwardText, body),
  image: rarely,
  rounds: fc.array(round, { maxLength: 5 }),
  answer: fc.option(awkwardText),
});

const image = { type: "media", mediaType: "image/png", data: PIXEL };

function reasoningBy(issuer, text, tag) {
  if (issuer !== "openai") return { type: "reasoning", text, signature: `sig${tag}`, issuer };
  const summary = [{ type: "summary_text", text }];
  return openaiResponses.read({
    type: "reasoning",
    id: `rs_${tag}`,
    summary,
    encrypted_content: "sig",
  }).parts[0];
}

function messagesOfRound({ thought, remark, calls }, tag, issuer) {
  const made = calls.map(({ kind, body, isError, image: hasImage }, index) => {
    const id = `c${tag}x${index}`;
    const [name, input] = {
      read: ["read_file", { path: `src/${id}.ts` }],
      write: ["write_file", { path: `out/${id}.ts`, content: body }],
      shell: ["bash", { command: `make ${id}` }],
      act: ["ship", { order_id: id }],
    }[kind];
    const output = kind === "write" ? "written" : body;
    return [
      { type: "tool-call", id, name, input: JSON.stringify(input) },
      {
        type: "tool-result",
        id,
        name,
        output,
        ...(isError && kind !== "write" && { isError }),
        ...(hasImage && { attachments: [image] }),
      },
    ];
  });
  const reasoning = thought === null ? [] : [reasoningBy(issuer, filler(thought + 1), tag)];
  const said = remark === null ? [] : [{ type: "text", text: remark }];
  return [
    { role: "assistant", parts: [...reasoning, ...said, ...made.map(([part]) => part)] },
    { role: "tool", parts: made.map(([, part]) => part) },
  ];
}

/** A valid conversation in one of `formats`. Turn `n` opens with the words `Request n:`. */
export const conversationIn = (formats) =>
  fc
    .record({
      format: fc.constantFrom(...formats),
      system: fc.boolean(),
      turns: fc.array(turn, { minLength: 1, maxLength: 6 }),
    })
    .map(({ format, system, turns }) => {
      const issuer = ISSUERS[format.name] ?? "anthropic";
      const neutral = turns.flatMap(({ pasted, image: hasImage, rounds, answer }, index) => {
        const request = user(`Request ${index}: ${pasted}`);
        if (hasImage) request.parts.push(image);
        const work = rounds.flatMap((each, at) => messagesOfRound(each, `${index}x${at}`, issuer));
        return [request, ...work, ...(answer === null ? [] : [assistant(answer)])];
      });
      const takesSystem = system && !["anthropic", "gemini", "bedrock"].includes(format.name);
      const messages = format.write([
        ...(takesSystem ? [say("system", "Be brief.")] : []),
        ...neutral,
      ]);
      return { format, messages, turns: turns.length };
    });

export const conversation = conversationIn(FORMATS);
