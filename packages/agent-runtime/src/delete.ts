import { describeFailure } from "./errors.js";
import type { LogEvent } from "./log/events.js";
import { callsOf } from "./log/messages.js";
import { checkEvent } from "./log/versions.js";
import { SKILL_TOOL } from "./skills.js";
import { forkId } from "./steps/fork.js";
import type { ConversationRef, Store } from "./stores/store.js";

/** Forks go first, so that a delete which was cut short finds them again. */
export async function deleteWithForks(store: Store, ref: ConversationRef): Promise<void> {
  let keys: string[];
  try {
    keys = (await store.read(ref)).flatMap(forkKeys);
  } catch (error) {
    if (describeFailure(error).retryable) throw error;
    // A log that cannot be read cannot name its forks, so they are found by their ids.
    const prefix = forkId(ref.conversationId, "");
    const forks = (await store.list(ref.tenantId)).filter((id) => id.startsWith(prefix));
    for (const conversationId of forks) await store.delete({ ...ref, conversationId });
    keys = [];
  }
  for (const key of keys) {
    await deleteWithForks(store, { ...ref, conversationId: forkId(ref.conversationId, key) });
  }
  await store.delete(ref);
}

/** The keys of all forks that `event` may have led to. */
function forkKeys(event: LogEvent): string[] {
  checkEvent(event, "An event");
  if (event.type === "user") return event.fork ? [event.fork.key] : [];
  if (event.type !== "reply") return [];
  return callsOf(event.message).flatMap(({ name }, index) =>
    name === SKILL_TOOL ? [`${event.key}-${index}`] : [],
  );
}
