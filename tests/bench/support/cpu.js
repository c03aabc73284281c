import { readdirSync, readFileSync } from 'node:fs';

/** Reads schedstat, because the clock ticks of /proc/PID/stat are too coarse for a nearly idle process. */
export function getCpuSeconds(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  const readNanoseconds = (thread) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return threads.reduce((sum, thread) => sum + readNanoseconds(thread), 0) / 1e9;
}
