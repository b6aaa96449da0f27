export type Role = "system" | "user" | "assistant" | "tool";

/** One message, in no provider's spelling. It is plain JSON. */
export interface Message {
  role: Role;
  parts: Part[];
  native?: Native;
}

/**
 * What one API sent that has no field here, keyed by the format's name. That format writes it back,
 * so a round trip loses nothing; the other formats leave it out.
 */
export type Native = Record<string, Record<string, unknown>>;

export type Part =
  | TextPart
  | ToolPart
  | ToolCallPart
  | ToolResultPart
  | ReasoningPart
  | MediaPart
  | ApprovalPart
  | OpaquePart;

export interface TextPart {
  type: "text";
  text: string;
  native?: Native;
}

/** A finished call with its result, in one part. */
export interface ToolPart {
  type: "tool";
  name: string;
  input: string;
  output: string;
  isError?: boolean;
  native?: Native;
}

export interface ToolCallPart {
  type: "tool-call";
  id: string;
  name: string;
  /** JSON text, or free text for a tool that takes it. */
  input: string;
  /** The provider ran the tool itself, so the caller owes no result. */
  providerExecuted?: boolean;
  /** The conversation may go on while this call runs. */
  background?: boolean;
  native?: Native;
}

export interface ToolResultPart {
  type: "tool-result";
  /** The id of the call that this answers. */
  id: string;
  name?: string;
  /** All of the result's text. A structured result is JSON text. */
  output: string;
  isError?: boolean;
  /** The call is still running, and later messages may hold more results for it. */
  interim?: boolean;
  /** What came with the text, such as a screenshot. */
  attachments?: (MediaPart | OpaquePart)[];
  native?: Native;
}

/** The providers whose models share a way of signing reasoning and of pricing images and tools. */
export type Family = "openai" | "anthropic" | "gemini";

export interface ReasoningPart {
  type: "reasoning";
  /** Empty where the provider hides it. */
  text: string;
  /** A signature, or the encrypted reasoning. Only `issuer` accepts it, and only unchanged. */
  signature?: string;
  issuer?: Family;
  /** `signature` holds Anthropic's redacted thinking. */
  redacted?: boolean;
  native?: Native;
}

/** An image, a recording or a document. With neither `data` nor `url`, the provider holds it. */
export interface MediaPart {
  type: "media";
  /** Such as `image/png`, or `image/*` where the API does not say. */
  mediaType: string;
  /** Base64. */
  data?: string;
  url?: string;
  filename?: string;
  native?: Native;
}

/** A request for leave to run a call, or the answer to one. The two share an `id`. */
export interface ApprovalPart {
  type: "approval";
  id: string;
  /** Absent on the request. */
  approved?: boolean;
  /** The call that it is about, where the API names one. */
  callId?: string;
  native?: Native;
}

/** Anything else that a provider sent. Only the format that read it can write it. */
export interface OpaquePart {
  type: "opaque";
  format: string;
  value: unknown;
  /** The provider-run call that this is, or answers. No cut falls between the two. */
  callId?: string;
}
