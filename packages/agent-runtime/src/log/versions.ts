import * as z from "zod";
import { AgentError, faultIn } from "../errors.js";
import type { EventBody, LogEvent } from "./events.js";

const count = z.int().min(0);
const part = z
  .object({ type: z.string(), text: z.string().optional(), output: z.string().optional() })
  .refine(({ type, text }) => type !== "text" || text !== undefined, "has no text");
const message = z.object({ role: z.string(), parts: z.array(part) });
const id = z.string();

/** The fields that the state cannot be built without, by the version that brought the type. */
const VERSION_1 = {
  user: z.object({ id, message }),
  reply: z.object({ seen: count, key: z.string(), message }),
  overflow: z.object({ model: z.string() }),
  started: z.object({ index: count }),
  result: z.object({ index: count, message }),
  compact: z.object({}),
  checkpoint: z.object({
    state: z.object({
      epoch: count,
      view: z.array(message),
      inbox: z.array(z.object({ message })),
    }),
  }),
  end: z.object({ reason: z.string(), text: z.string() }),
};
const VERSION_2 = {
  import: z.object({ messages: z.array(message) }),
  held: z.object({ calls: z.array(z.object({ id })) }),
  decision: z.object({ id, decision: z.union([z.boolean(), z.string()]) }),
  retry: z.object({ note: z.string() }),
  usage: z.object({ model: z.string(), usage: z.object({ inputTokens: z.number() }) }),
};
const SCHEMAS = new Map<string, z.ZodType>(Object.entries({ ...VERSION_1, ...VERSION_2 }));
const header = z.object({ v: z.literal([1, 2]), type: z.enum([...SCHEMAS.keys()]) });

/** The oldest version that can hold `body`, so that an older worker refuses only what it must. */
export function versionFor(body: EventBody): LogEvent["v"] {
  const isNew = body.type in VERSION_2 || body.type === "checkpoint";
  const hasNewField =
    (body.type === "user" && body.notes) ||
    (body.type === "reply" && (body.paused || body.request?.withheld));
  return isNew || hasNewField ? 2 : 1;
}

/** Checks an event that a store gave back. `place` names it in an error. */
export function checkEvent(stored: LogEvent, place: string): void {
  const schema = SCHEMAS.get(stored?.type);
  if (Number(stored?.v) > (schema ? 2 : 1)) {
    const advice = "Upgrade @windrow/agent-runtime to open it.";
    throw new AgentError("newer_log", `${place} is from a newer release. ${advice}`);
  }
  const fault = faultIn(header, stored, "event") ?? (schema && faultIn(schema, stored, "event"));
  if (fault) throw new AgentError("damaged_log", `${place} is damaged. ${fault}`);
}
