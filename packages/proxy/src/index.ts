export type { Conversation, LastRequest } from "./conversations.js";
export type { ProxyEvent, ProxyOptions } from "./options.js";
export { createProxy, type WindrowProxy } from "./proxy.js";
export type { StateStore } from "./shared-state.js";
