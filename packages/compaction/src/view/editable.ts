import type { Part, Role } from "@windrow/messages";
import { isUnseen } from "../size/unseen.js";

export type Key = "text" | "input" | "output";

/** The texts of a part that the provider lets us shorten or mask. */
export function editableKeys(part: Part, role: Role): Key[] {
  if (isUnseen(part)) return [];
  switch (part.type) {
    case "text":
      return ["text"];
    case "reasoning":
      return part.signature === undefined && part.issuer === undefined ? ["text"] : [];
    case "tool-call":
      return part.providerExecuted ? [] : ["input"];
    case "tool-result":
      // A result inside a reply is of a tool that the provider ran, and has a shape that it checks.
      return role === "assistant" ? [] : ["output"];
    case "opaque":
      // Content such as a search result or a document in blocks becomes text.
      return role === "user" && part.callId === undefined ? ["text"] : [];
    case "tool":
      return ["input", "output"];
    default:
      return [];
  }
}
