import { mergeConfig } from "vitest/config";
import shared from "../../vitest.config.js";

// Some files here swap the AI SDK for another version, which must not reach the others.
export default (env) => mergeConfig(shared(env), { test: { isolate: true } });
