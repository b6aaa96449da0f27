import { openaiChat } from "@windrow/messages";
import { startLlamaServer } from "@windrow/strict-server/llama";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { compact } from "../index.js";
import { count } from "../test-support/build.js";
import { alternatingChat } from "../test-support/provider-conversations.js";

/** A template that demands alternation of the messages for which `counts` is true. */
const template = (counts) =>
  [
    "{% set next = namespace(role='user') %}{% for m in messages %}",
    `{% if ${counts} %}`,
    "{% if m.role != next.role %}{{ raise_exception('Roles must alternate') }}{% endif %}",
    "{% set next.role = 'assistant' if m.role == 'user' else 'user' %}{% endif %}",
    "<|im_start|>{{ m.role }} {{ (m.content or '')[:20] }}",
    "{% for call in m.tool_calls or [] %}{{ call.function.name }}{% endfor %}<|im_end|>",
    "{% endfor %}<|im_start|>assistant ",
  ].join("");

test.each([
  ["Gemma's", "not (loop.first and m.role == 'system')", false],
  ["Mistral's", "m.role == 'user' or (m.role == 'assistant' and not m.tool_calls)", true],
])(
  "llama.cpp takes every result under %s rule",
  { timeout: 600_000 },
  async (_, counts, hasTools) => {
    const { url, stop } = await startLlamaServer({
      contextWindow: 8192,
      chatTemplate: template(counts),
    });
    onTestFinished(stop);
    async function refusal(messages) {
      const body = JSON.stringify({ messages, max_tokens: 1 });
      const response = await fetch(`${url}/v1/chat/completions`, { method: "POST", body });
      return (await response.json()).error?.message;
    }
    const user = { role: "user", content: "Hello." };
    expect(await refusal([user, user])).toContain("Roles must alternate");

    let folded = 0;
    for (const chat of fc.sample(alternatingChat({ hasTools }), { numRuns: 6, seed: 1 })) {
      for (let maxTokens = 600; maxTokens <= 4000; maxTokens += 200) {
        for (const pin of [
          undefined,
          (message) =>
            message ===
            chat.find(
              (it, at) =>
                at > 1 && JSON.stringify(it).length < 300 && !it.tool_calls && !it.tool_call_id,
            ),
        ]) {
          const { messages, recap } = await compact(chat, {
            format: openaiChat,
            maxTokens,
            count,
            pin,
          });
          if (recap) folded++;
          expect(await refusal(messages)).toBeUndefined();
        }
      }
    }
    expect(folded).toBeGreaterThan(30);
  },
);
