// The resource usage of a process: CPU `seconds`, which are insensitive to other load, and peak `bytes`
// above its idle memory.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '../../integration/support/client.js';
import { startBroker, startEdge, startOrigin } from '../../integration/support/cluster.js';
import { binaryPath, getResourceUsage, runProgram, startServer } from '../../integration/support/server.js';
import { getCpuSeconds } from '../support/cpu.js';
import { loadInput, requestPath } from './fixtures.js';

const RESET_PEAK_MEMORY = '5';
/** Smaller differences are allocator noise. */
const MIN_BYTES = 2 << 20;

const subtractIdleBytes = (idleBytes, bytes) => Math.max(bytes - idleBytes, MIN_BYTES);

export async function measureAction({ pid, idleBytes }, action) {
  writeFileSync(`/proc/${pid}/clear_refs`, RESET_PEAK_MEMORY);
  const before = await getSettledCpuSeconds(pid);
  await action();
  return {
    seconds: (await getSettledCpuSeconds(pid)) - before,
    bytes: subtractIdleBytes(idleBytes, getResourceUsage(pid).peakMemory),
  };
}

/** Waits up to 100 ms for all threads to sleep: a running thread's counter lags, and cleanup may follow a reply. */
async function getSettledCpuSeconds(pid) {
  const isRunning = (thread) => readFileSync(`/proc/${pid}/task/${thread}/stat`, 'utf8').includes(') R ');
  const deadline = performance.now() + 100;
  while (performance.now() < deadline && readdirSync(`/proc/${pid}/task`).some(isRunning)) await delay(1);
  return getCpuSeconds(pid);
}

/** GNU time gives the memory, and bash the finer CPU time. */
async function getCommandUsage(args) {
  const script = 'TIMEFORMAT="%3U %3S"; time /usr/bin/time -f %M "$@" >/dev/null';
  const { status, stderr } = await runProgram('bash', ['-c', script, 'bash', binaryPath, ...args], { LC_ALL: 'C' });
  if (status !== 0) throw new Error(`quadscope ${args.join(' ')}: ${stderr}`);
  const [kibibytes, user, system] = stderr.trim().split(/\s/).slice(-3).map(Number);
  return { seconds: user + system, bytes: 1024 * kibibytes };
}

export async function measureCommand(args) {
  const { seconds, bytes } = await getCommandUsage(args);
  return { seconds, bytes: subtractIdleBytes((await getCommandUsage(['--help'])).bytes, bytes) };
}

async function getStartupUsage(args) {
  const server = await startServer(['--threads', '1', ...args]);
  const usage = { seconds: getCpuSeconds(server.pid), bytes: getResourceUsage(server.pid).peakMemory };
  await server.stop();
  return usage;
}

export async function measureStartup(args) {
  const { seconds, bytes } = await getStartupUsage(args);
  return { seconds, bytes: subtractIdleBytes((await getStartupUsage([])).bytes, bytes) };
}

/** The resource usage of an edge that relays one frame and one file. */
export async function measureEdge({ scene, inputData }) {
  const broker = await startBroker();
  const origin = await startOrigin(broker, ['--threads', '1']);
  const edge = await startEdge(broker);
  edge.idleBytes = getResourceUsage(edge.pid).memory;
  try {
    await origin.rpc('sim.pause');
    await loadInput(origin, scene, inputData);
    return await measureAction(edge, async () => {
      const client = await Client.open(edge);
      await client.startStream();
      client.close();
      await requestPath(edge, 'hits.csv');
    });
  } finally {
    for (const service of [edge, origin, broker]) await service.stop();
  }
}
