import { clipText } from "../clip/text.js";
import type { Request } from "../read/ledger.js";
import { fairShare, sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { writeRequest } from "./write.js";

/** No request is clipped below this many tokens while another could be dropped instead. */
const LEAST_CLIP = 96;
const LEAST_VITAL_CLIP = 48;
/** A request that sets a rule does not age as others do. Those may take this share of the room. */
const STANDING_RULE = /\b(?:never|always|don['’]?t|do not|must|from now on|remember|rule)\b/i;
const RULES_SHARE = 0.3;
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

/** The order in which requests are kept: the vital ones, then standing rules, then the newest. */
function byImportance(all: SizedRequest[], vital: SizedRequest[], room: number): Set<SizedRequest> {
  let left = room * RULES_SHARE;
  const rules = all
    .filter(({ request, tokens }) => tokens <= 2 * LEAST_CLIP && STANDING_RULE.test(request.text))
    .filter(({ tokens }) => (left -= tokens) >= 0);
  return new Set([...vital, ...rules, ...all.toReversed()]);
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

  const forOthers = sum(all, capOf) - sum(vital, capOf);
  const vitalRoom = Math.max(room - forOthers, room / 2);
  const vitalCap = Math.max(LEAST_VITAL_CLIP, fairShare(vital.map(capOf), vitalRoom));

  const kept = new Map<SizedRequest, SizedRequest>();
  let left = room;
  for (const sized of byImportance(all, vital, room)) {
    const isVital = vital.includes(sized);
    const clipped = clipTo(
      sized,
      Math.min(capOf(sized), isVital ? Math.min(vitalCap, left) : Infinity),
      settings,
    );
    if (clipped.tokens <= left) {
      kept.set(sized, clipped);
      left -= clipped.tokens;
    } else if (!isVital) break;
  }
  return all.flatMap((sized) => kept.get(sized) ?? []);
}
