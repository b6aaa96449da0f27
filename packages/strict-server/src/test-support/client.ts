import { onTestFinished } from "vitest";
import { startStrictServer } from "../index.js";

export const APIS = ["openai-chat", "openai-responses", "anthropic"];
const PATHS = {
  "openai-chat": "chat/completions",
  "openai-responses": "responses",
  anthropic: "messages",
};

export const user = (content) => ({ role: "user", content });
export const assistant = (content) => ({ role: "assistant", content });
/** Text of exactly `count` tokens. */
export const words = (count) => " cat".repeat(count);
const bodyOf = (api, list, extra = {}) => ({
  [api === "openai-responses" ? "input" : "messages"]: list,
  ...(api === "anthropic" && { max_tokens: 100 }),
  ...extra,
});

/** A server for one test, with ways to post to it. */
export async function serve(options = {}) {
  const server = await startStrictServer(options);
  onTestFinished(server.close);
  const post = (api, list, extra = {}, { headers = {}, signal } = {}) =>
    fetch(`${server.url}/v1/${PATHS[api]}`, {
      method: "POST",
      headers: { "anthropic-version": "2026-10-21", ...headers },
      body: JSON.stringify({ model: "test", ...bodyOf(api, list, extra) }),
      signal,
    });
  const json = async (...args) => (await post(...args)).json();
  /** "accepted", or the status and the rule of the rejection. */
  async function verdict(...args) {
    const response = await post(...args);
    await response.text();
    return response.ok ? "accepted" : `${response.status} ${server.rejections.at(-1)?.rule}`;
  }
  return { ...server, post, json, verdict };
}
