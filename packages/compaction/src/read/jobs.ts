// Calls that go on after they return, and what later calls and notices say of them.
import { wentWrong, type Called, type Event } from "./facts.js";
import { findMark } from "./harnesses.js";
import { hintsIn } from "./tool-names.js";

/** The folded calls that are still running, by their job's id. */
export type Jobs = Map<string, Called>;

const MOST_JOBS = 32;
const MOST_JOB_LINES = 400;

function jobIn({ outcome }: Called): string | undefined {
  if (outcome?.verdict !== "running") return undefined;
  return findMark("running", outcome.quote)?.captured ?? /id[=>]([\w-]+)/i.exec(outcome.quote)?.[1];
}

export function trackJob(jobs: Jobs, call: Called, job = jobIn(call)): void {
  if (!job || call.later === "ended later") return;
  jobs.set(job, call);
  const [oldest = ""] = jobs.keys();
  if (jobs.size > MOST_JOBS) jobs.delete(oldest);
}

/** The id of a running job that `text` names. */
function jobNamedIn(jobs: Jobs, text: string): string | undefined {
  if (jobs.size === 0) return undefined;
  const ids = text.matchAll(/(?:id|job|task|session|target)s?(?=\W{1,3}([\w-]+))/gi);
  return [...ids].map(([, id = ""]) => id).find((id) => jobs.has(id));
}

function noteNews(jobs: Jobs, job: string, hasEnded: boolean): void {
  Object.assign(jobs.get(job) ?? {}, { later: hasEnded ? "ended later" : "checked later" });
  if (hasEnded) jobs.delete(job);
}

export function followNotice(jobs: Jobs, text: string): void {
  const job = jobNamedIn(jobs, text);
  if (job && /\b(?:completed|failed|killed|stopped)\b/.test(text)) noteNews(jobs, job, true);
}

/** A poll of a running job is news of that job, and takes its place. Gives the job if it goes on. */
export function followJob(jobs: Jobs, events: Set<Event>, call: Called): string | undefined {
  const job = jobNamedIn(jobs, call.label);
  const started = job && jobs.get(job);
  if (!job || !started) return undefined;
  const { polls, stops, looks } = hintsIn(call.label.split("(", 1)[0] ?? "");
  const { verdict, exitCode } = call.outcome ?? {};
  if (polls && (verdict === "running" || verdict === "ok" || exitCode !== undefined)) {
    events.delete(started);
    jobs.delete(job);
    const lines = started.lines.concat(call.lines).slice(-MOST_JOB_LINES);
    const length =
      started.lines.length > 0 ? (started.length ?? 0) + (call.length ?? 1) : call.length;
    const { kind, label, folder, inputLines } = started;
    Object.assign(call, { kind, label, folder, inputLines, lines, length });
    return verdict === "running" ? job : undefined;
  }
  // What it shows now is for the reader to judge, but "still running" can no longer be relied on.
  if ((polls || stops || looks) && !wentWrong(call)) noteNews(jobs, job, stops);
  return undefined;
}
