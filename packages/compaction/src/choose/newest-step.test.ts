import { anthropic, openaiChat } from "@windrow/messages";
import { expect, test } from "vitest";
import { compact, ContextTooSmallError, handOver } from "../index.js";
import {
  count,
  faultsIn,
  filler,
  requestsIn,
  step,
  textOf,
  times,
  user,
} from "../test-support/build.js";

const picture = (at) => ({ type: "media", mediaType: "image/png", data: btoa(`picture ${at}`) });
const sent = (...files) => ({ role: "user", parts: [{ type: "text", text: "Look." }, ...files] });

test("a result with more images than fit keeps its text, and says what is missing", async () => {
  const [call, result] = step("screenshots", {}, "Twenty pages.");
  result.parts[0].attachments = times(20, picture);
  const { messages } = await compact(anthropic.write([user("Go."), call, result]), {
    format: anthropic,
    maxTokens: 8000,
    count,
  });
  expect(faultsIn(anthropic, messages)).toEqual([]);
  expect(textOf(messages)).toMatch(/Twenty pages.\n.*the 20 attached files did not fit/);
});

test("of a user's images the last that fit stay, and one that cannot fit is an error", async () => {
  const messages = openaiChat.write([sent(...times(20, picture))]);
  const text = textOf(
    (await compact(messages, { format: openaiChat, maxTokens: 4000, count })).messages,
  );
  expect(text).toContain(picture(19).data);
  expect(text).not.toContain(picture(0).data);
  expect(text).toContain("image/png masked");
  await expect(compact([sent(picture(0))], { maxTokens: 300, count })).rejects.toThrow(
    ContextTooSmallError,
  );
});

test("a long text attachment is clipped as text is, and is not taken for the user's words", async () => {
  const file = {
    type: "media",
    mediaType: "text/plain",
    filename: "server.log",
    data: btoa(`FIRST\n${filler(20_000)}\nLAST`),
  };
  const { messages } = await compact([sent(file)], { maxTokens: 3000, count });
  expect(textOf(messages)).toMatch(/server.log\nFIRST\n.*characters clipped.*\nLAST/s);
  const smaller = await compact(messages, { maxTokens: 1000, count });
  expect(requestsIn(await handOver(smaller.messages, { maxTokens: 3000, count }))).toEqual([
    "Look.",
  ]);
});
