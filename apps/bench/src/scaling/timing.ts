import { median } from "../report.js";

/** The median CPU time of each job, in milliseconds. They take turns, so that all meet the same load. */
export async function timeInTurns(jobs: readonly (() => unknown)[], rounds = 7): Promise<number[]> {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const start = process.cpuUsage();
      await job();
      const { user, system } = process.cpuUsage(start);
      times[index]?.push((user + system) / 1000);
    }
  }
  return times.map(median);
}
