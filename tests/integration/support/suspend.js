import { readdirSync, readFileSync } from 'node:fs';
import { waitUntil } from './wait.js';

/** Resolves once every thread has stopped. `kill` returns earlier, while the process can still answer a request. */
export async function suspendProcess(pid) {
  process.kill(pid, 'SIGSTOP');
  const isStopped = (threadId) => /^State:\s+T/m.test(readFileSync(`/proc/${pid}/task/${threadId}/status`, 'utf8'));
  await waitUntil(() => readdirSync(`/proc/${pid}/task`).every(isStopped));
}
