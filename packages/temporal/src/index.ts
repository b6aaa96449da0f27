export { conversationClient } from "./client.js";
export type { ClientOptions, ConversationClient, Started } from "./client.js";
export { ConversationError, type ConversationErrorCode } from "./errors.js";
export type { FollowOptions, StoredEvent } from "./follow.js";
