import { describe } from "vitest";
import { testChats } from "./test-support/chats.js";
import { INTEGRATIONS } from "./test-support/integrations.js";
import { testMishaps } from "./test-support/mishaps.js";

describe.for(Object.entries(INTEGRATIONS))("%s", ([, chat]) => {
  testChats(chat);
  testMishaps(chat, 3);
});
