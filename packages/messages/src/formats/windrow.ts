import { readAll } from "../errors.js";
import { each, oneOf, readAs, string, type Fields } from "../fields.js";
import type { Format } from "../format.js";
import type { Message, Part, Role } from "../message.js";
import { checkPairing } from "../pairing.js";

const ROLES: Record<Role, true> = { system: true, user: true, assistant: true, tool: true };

/** The text fields that each type of part must have. */
const REQUIRED: Record<Part["type"], string[]> = {
  text: ["text"],
  tool: ["name", "input", "output"],
  "tool-call": ["id", "name", "input"],
  "tool-result": ["id", "output"],
  reasoning: ["text"],
  media: ["mediaType"],
  approval: ["id"],
  opaque: ["format"],
};

function checkPart(part: Fields): void {
  for (const field of oneOf(part.type, "type", REQUIRED)) string(part[field], field);
}

function checkMessage({ role, parts }: Fields): void {
  oneOf(role, "role", ROLES);
  each(parts, "parts", (part) => {
    checkPart(part);
    if (part.attachments !== undefined) each(part.attachments, "attachments", checkPart);
  });
}

function read(message: Message): Message {
  readAs("windrow", message, checkMessage);
  return message;
}

/** Windrow's own `Message`, as a format. */
export const windrow: Format<Message> = {
  name: "windrow",
  read,
  write: (messages) => [...messages],
  check: (messages) => checkPairing(readAll(read, messages)),
};
