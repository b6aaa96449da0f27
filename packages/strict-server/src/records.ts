import type { Problem, SeenRequest, ServedApi } from "./types.js";

export interface Rejection extends Problem {
  api: ServedApi;
  rawBody: string;
}

export interface Records {
  /** The requests that reached `reply`. */
  requests: SeenRequest[];
  /** The first problem of each request that broke a rule. */
  rejections: Rejection[];
  /** The valid requests that did not fit the window, as they were sent. */
  overflows: SeenRequest[];
}

export interface Recorder extends Records {
  counts: Record<keyof Records, number>;
  add: <List extends keyof Records>(list: List, entry: Records[List][number]) => void;
}

export function createRecorder(keep: "all" | "last"): Recorder {
  const records: Records = { requests: [], rejections: [], overflows: [] };
  const counts = { requests: 0, rejections: 0, overflows: 0 };
  return {
    ...records,
    counts,
    add(list, entry) {
      records[list][keep === "last" ? 0 : counts[list]] = entry;
      counts[list] += 1;
    },
  };
}
