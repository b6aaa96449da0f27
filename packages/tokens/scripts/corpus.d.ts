export interface TextFile {
  kind: string;
  name: string;
  text: string;
}

export function textFiles(data: string): TextFile[];
export function codeFiles(): TextFile[];
export function transcriptFiles(data: string): TextFile[];
export function transcriptStrings(file: TextFile): string[];
export function seededPicker(seed: string): (limit: number) => number;
export function heldOutSamples(data: string): Record<"kinds" | "agents", Map<string, string[]>>;
export function familySamples(data: string): Map<string, string[]>;
export function score(
  count: (text: string) => number,
  samples: string[],
  exact: number[],
): Record<"error" | "bias" | "under", number>;
