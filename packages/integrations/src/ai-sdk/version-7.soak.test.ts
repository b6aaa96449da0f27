import { testAiSdk } from "../test-support/ai-sdk.js";

testAiSdk({ middleware: 200, prepareStep: 200 });
