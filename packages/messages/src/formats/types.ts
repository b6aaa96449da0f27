// Each API has two types. The first is loose, so that any client's messages go in. The second is
// narrow, so that the official SDK takes what comes out; it lists the shapes that Windrow makes
// itself, while whatever it only carries (an unknown block, say) is written back as it came.

/** The first arm takes an SDK's interfaces, the second a literal with further fields. */
type Loose<Known> = Known | (Known & Record<string, unknown>);

type RoleAndContent = Loose<{ role: string; content?: unknown }>;

type Json = null | string | number | boolean | Json[] | { [key: string]: Json };

interface Text<Type = "text"> {
  type: Type;
  text: string;
}

export type OpenAIChatMessage = RoleAndContent;

export type OpenAIChatWritten =
  | { role: "system"; content: string | Text[] }
  | { role: "developer"; content: string | Text[] }
  | { role: "user"; content: string | (Text | ChatMedia)[] }
  | { role: "assistant"; content?: string | Text[] | null; tool_calls?: ChatCall[] }
  | { role: "tool"; tool_call_id: string; content: string | Text[] };

type ChatMedia =
  | { type: "image_url"; image_url: { url: string } }
  | { type: "input_audio"; input_audio: { data: string; format: "wav" | "mp3" } }
  | { type: "file"; file: { file_data?: string; filename?: string } };

type ChatCall =
  | { type: "function"; id: string; function: { name: string; arguments: string } }
  | { type: "custom"; id: string; custom: { name: string; input: string } };

export type OpenAIResponsesItem = Loose<{
  type?: string | null | undefined;
  role?: string | undefined;
  id?: string | null | undefined;
}>;

export type OpenAIResponsesWritten =
  | {
      type?: "message";
      role: "system" | "developer" | "user" | "assistant";
      content: string | ResponsesContent[];
    }
  | { type: "function_call"; call_id: string; name: string; arguments: string }
  | { type: "function_call_output"; call_id: string; output: string | ResponsesContent[] }
  | { type: "custom_tool_call"; call_id: string; name: string; input: string }
  | { type: "custom_tool_call_output"; call_id: string; output: string | ResponsesContent[] }
  | { type: "reasoning"; id: string; summary: Text<"summary_text">[]; encrypted_content?: string };

type ResponsesContent =
  | Text<"input_text">
  | { type: "input_image"; image_url: string; detail: "auto" | "low" | "high" }
  | { type: "input_file"; file_data?: string; file_url?: string; filename?: string };

export type AnthropicMessage = RoleAndContent;

export type AnthropicWritten =
  | { role: "user"; content: string | AnthropicBlock[] }
  | { role: "assistant"; content: string | AnthropicBlock[] };

type AnthropicSource<MediaType> =
  { type: "base64"; media_type: MediaType; data: string } | { type: "url"; url: string };

type AnthropicContent =
  | Text
  | { type: "image"; source: AnthropicSource<`image/${"png" | "jpeg" | "gif" | "webp"}`> }
  | { type: "document"; source: AnthropicSource<"application/pdf"> };

type AnthropicBlock =
  | AnthropicContent
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "redacted_thinking"; data: string }
  | { type: "tool_use"; id: string; name: string; input: Record<string, unknown> }
  | {
      type: "tool_result";
      tool_use_id: string;
      content?: string | AnthropicContent[];
      is_error?: boolean;
    };

export type GeminiContent = Loose<{
  role?: string | undefined;
  parts?: readonly unknown[] | undefined;
}>;

export interface GeminiWritten {
  role: "user" | "model";
  parts: {
    text?: string;
    thought?: boolean;
    thoughtSignature?: string;
    inlineData?: { mimeType: string; data: string };
    fileData?: { mimeType?: string; fileUri: string };
    functionCall?: { id?: string; name: string; args?: Record<string, unknown> };
    functionResponse?: { id?: string; name: string; response: Record<string, unknown> };
  }[];
}

export type AiSdkMessage = RoleAndContent;

export type AiSdkWritten =
  | { role: "system"; content: string }
  | { role: "user"; content: string | (Text | AiSdkFile)[] }
  | { role: "assistant"; content: string | (Text | Text<"reasoning"> | AiSdkFile | AiSdkCall)[] }
  | { role: "tool"; content: AiSdkResult[] };

interface AiSdkFile {
  type: "file";
  data: string;
  mediaType: string;
  filename?: string;
}

interface AiSdkCall {
  type: "tool-call";
  toolCallId: string;
  toolName: string;
  input: unknown;
}

interface AiSdkResult {
  type: "tool-result";
  toolCallId: string;
  toolName: string;
  output:
    | { type: "text"; value: string }
    | { type: "error-text"; value: string }
    | { type: "json"; value: Json }
    | { type: "error-json"; value: Json }
    | { type: "content"; value: Text[] };
}

export type BedrockMessage = Loose<{
  role: string | undefined;
  content: readonly unknown[] | undefined;
}>;

export interface BedrockWritten {
  role: "user" | "assistant";
  content: (
    | BedrockContent
    | { reasoningContent: { reasoningText: { text: string; signature?: string } } }
    | { reasoningContent: { redactedContent: Uint8Array } }
    | { toolUse: { toolUseId: string; name: string; input: Json } }
    | { toolResult: { toolUseId: string; content: BedrockContent[]; status?: "error" } }
  )[];
}

type BedrockContent =
  | { text: string }
  | { image: { format: "png" | "jpeg" | "gif" | "webp"; source: { bytes: Uint8Array } } }
  | {
      document: {
        format: "pdf" | "csv" | "html" | "md" | "txt";
        name: string;
        source: { bytes: Uint8Array };
      };
    };

export type OllamaMessage = RoleAndContent;

export interface OllamaWritten {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  thinking?: string;
  images?: string[];
  tool_calls?: { id?: string; function: { name: string; arguments: Record<string, unknown> } }[];
  tool_name?: string;
  tool_call_id?: string;
}
