import { clipText } from "../clip/text.js";
import type { Request } from "../ledger/ledger.js";
import { fairShare, sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { writeRequest } from "./write.js";

/** No request is clipped below this many tokens while another could be dropped instead. */
const LEAST_CLIP = 96;
/** The first request and the latest open one get this many shares of the room, to the others' one. */
const WEIGHT = 4;

export interface SizedRequest {
  request: Request;
  tokens: number;
}

export function sizeRequest(request: Request, { count }: Settings): SizedRequest {
  return { request, tokens: count(`${writeRequest(request)}\n`) };
}

function clipTo(sized: SizedRequest, cap: number, settings: Settings): SizedRequest {
  if (sized.tokens <= cap) return sized;
  const { request } = sized;
  // The question goes only where it would leave the reply itself no room.
  const withQuestion = sizeRequest({ ...request, text: "" }, settings).tokens;
  if (request.question && cap >= LEAST_CLIP && withQuestion < 2 * cap) return sized;
  const bare = { ...request, question: undefined };
  const room = cap - sizeRequest({ ...bare, text: "" }, settings).tokens;
  return sizeRequest({ ...bare, text: clipText(request.text, room, settings) }, settings);
}

/**
 * Clips long requests until all fit in `share`, though not below a useful length. If they then
 * exceed `room`, the oldest go, and the first and the open one last of all.
 */
export function fitRequests(
  all: SizedRequest[],
  { share, room }: { share: number; room: number },
  settings: Settings,
): SizedRequest[] {
  const current = all.findLast(({ request }) => request.status === "open");
  const first = all.find(({ request }) => request.status !== "carried");
  const vital = [...new Set([current, first])].filter((sized) => sized !== undefined);
  const weightOf = (sized: SizedRequest): number => (vital.includes(sized) ? WEIGHT : 1);
  const slices = all.flatMap((sized) =>
    Array<number>(weightOf(sized)).fill(sized.tokens / weightOf(sized)),
  );
  const cap = Math.max(LEAST_CLIP, fairShare(slices, share));

  const capOf = (sized: SizedRequest): number => Math.min(sized.tokens, cap * weightOf(sized));
  const vitalCap = fairShare(
    vital.map(capOf),
    sum(all, capOf) > room && all.length > vital.length ? room * 0.75 : room,
  );
  const kept = new Map<SizedRequest, SizedRequest>();
  let left = room;
  for (const sized of new Set([...vital, ...all.toReversed()])) {
    const isVital = vital.includes(sized);
    const clipped = clipTo(
      sized,
      Math.min(capOf(sized), isVital ? Math.max(vitalCap, 40) : Infinity),
      settings,
    );
    if (clipped.tokens > left && isVital) continue;
    if (clipped.tokens > left) break;
    kept.set(sized, clipped);
    left -= clipped.tokens;
  }
  return all.flatMap((sized) => kept.get(sized) ?? []);
}
