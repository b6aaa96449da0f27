import { describe } from "vitest";
import { INTEGRATIONS } from "./test-support/integrations.js";
import { testMishaps } from "./test-support/mishaps.js";

describe.for(Object.entries(INTEGRATIONS))("%s", ([, chat]) => testMishaps(chat, 40));
