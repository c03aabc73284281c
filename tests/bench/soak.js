// Usage: node tests/bench/soak.js [minutes] [seconds per cycle]
// An origin and an edge under a load that repeats each minute: one phase for each scene, then an idle phase.
// Resident memory and open files are sampled after each idle phase, and each sample is compared with that of cycle 5.
// The server releases memory after 2 s of idle time, so a cycle under 30 s tests only the traffic.

import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client } from '../integration/support/client.js';
import { startBroker, startEdge, startOrigin } from '../integration/support/cluster.js';
import { TOKEN } from '../integration/support/fixtures.js';
import { getResourceUsage, runProgram } from '../integration/support/server.js';
import { waitUntil } from '../integration/support/wait.js';
import {
  openStalledViewer,
  runGuestClient,
  runViewerClient,
  startPartialUpload,
  uploadFile,
  withClient,
} from './soak/clients.js';
import { generateCsv } from './soak/files.js';
import { phases, runIdlePhase } from './soak/phases.js';
import { atLeast, atMost, printHeading, printRow } from './support/table.js';

const [minutes = 60, cycleSeconds = 60] = parseArgs({ allowPositionals: true }).positionals.map(Number);
const cycleCount = Math.floor((60 * minutes) / cycleSeconds);
const phaseSeconds = cycleSeconds / (phases.length + 1);
const WARM_UP_CYCLES = 5;
// So the limit of 100 guest rooms is reached in the warm-up, and each that expires is replaced.
const GUESTS_PER_PHASE = 5;
const VIEWERS_PER_PHASE = 16;
if (!(cycleCount > WARM_UP_CYCLES + 1)) throw new Error(`the soak needs at least ${WARM_UP_CYCLES + 2} cycles`);

// process.exit runs the exit handler, which kills the servers.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const broker = await startBroker();
const origin = await startOrigin(broker, ['--token', TOKEN]);
const edge = await startEdge(broker);
const servers = [origin, edge];
const serverNames = ['origin', 'edge'];
await waitUntil(() => withClient(edge, {}, (client) => client.call('room.describe')).catch(() => false));

const persistentRoom = await origin.rpc('room.create');
const persistentRoomFile = generateCsv(20_000);
const healthyViewers = [];
for (const server of servers) {
  const streams = [
    { fps: 60 },
    { fps: 20 },
    { fps: 5, view: [0, 0, 0.5, 0.5] },
    { fps: 10, room: persistentRoom.room },
  ];
  for (const { room, ...stream } of streams) {
    healthyViewers.push(await Client.open(server, { room }));
    await healthyViewers.at(-1).startStream(stream);
  }
}

const counters = { viewers: 0, guests: 0, guestRooms: 0, failures: 0, starvedViewers: 0, recoveries: 0 };
const countOpenFiles = (server) => readdirSync(`/proc/${server.pid}/fd`).length;

/** The kernel may evict code pages at any time, so their size is fixed at its value after the warm-up. */
function getMemoryBytes(server, cycle) {
  const { memory, allocatedMemory } = getResourceUsage(server.pid);
  if (cycle <= WARM_UP_CYCLES) server.codeBytes = memory - allocatedMemory;
  return allocatedMemory + server.codeBytes;
}

async function countFailure(job) {
  try {
    return await job;
  } catch (error) {
    counters.failures++;
    console.error(error);
  }
}

/** Starts `job` `runCount` times during one phase, at equal intervals. */
function repeatDuringPhase(runCount, job) {
  const runDelayedJob = async (_, index) =>
    countFailure(job(await delay((1000 * phaseSeconds * index) / runCount, index)));
  return Promise.all(Array.from({ length: runCount }, runDelayedJob));
}

const runGuestClients = () =>
  repeatDuringPhase(GUESTS_PER_PHASE, async (index) => {
    if (await runGuestClient(servers[index % 2], counters.guests++)) counters.guestRooms++;
  });

/** Exhausts the server's file descriptors with idle connections, then checks that it recovers under the same limit. */
async function exhaustFileDescriptors(server) {
  const runPrlimit = (...args) => runProgram('prlimit', ['--pid', `${server.pid}`, ...args]);
  const originalLimit = (await runPrlimit('--nofile', '--output=SOFT', '--noheadings')).stdout.trim();
  await runPrlimit(`--nofile=${countOpenFiles(server) + 20}:`);
  const idleSockets = Array.from({ length: 60 }, () => connect(server.port, '127.0.0.1').on('error', () => {}));
  try {
    await waitUntil(() => server.getLog().includes('Too many open files'));
    await Promise.all(healthyViewers.map((viewer) => viewer.waitForFrameAfter(() => {})));
    for (const socket of idleSockets) socket.destroy();
    await runViewerClient(server, 0);
    await uploadFile(server, persistentRoomFile, persistentRoom);
    counters.recoveries++;
  } finally {
    for (const socket of idleSockets) socket.destroy();
    await runPrlimit(`--nofile=${originalLimit}:`);
  }
}

async function runCycle(cycle) {
  const orderedServers = cycle % 2 === 0 ? servers : servers.toReversed();
  const runPhase = (phase) =>
    countFailure(
      withClient(orderedServers[0], { token: TOKEN }, (controller) =>
        phase({ controller, servers: orderedServers, seed: cycle, seconds: phaseSeconds }),
      ),
    );
  // These connections stay open, so that the server must time them out.
  const stalledSockets = await Promise.all(
    servers.flatMap((server) => [
      openStalledViewer(server, true),
      openStalledViewer(server, false),
      startPartialUpload(server, persistentRoomFile),
    ]),
  );
  await countFailure(uploadFile(orderedServers[1], persistentRoomFile, persistentRoom));
  for (const phase of phases) {
    await Promise.all([
      runPhase(phase),
      repeatDuringPhase(VIEWERS_PER_PHASE, (index) => runViewerClient(servers[index % 2], counters.viewers++ >> 1)),
      runGuestClients(),
      delay(1000 * phaseSeconds),
    ]);
  }
  await runPhase(runIdlePhase);
  if (cycle === WARM_UP_CYCLES + 1) for (const server of servers) await countFailure(exhaustFileDescriptors(server));
  await delay(1000 * phaseSeconds);

  const sample = servers.map((server) => ({
    memory: getMemoryBytes(server, cycle) / 1e6,
    files: countOpenFiles(server),
  }));
  for (const socket of stalledSockets) socket.destroy();
  for (const viewer of healthyViewers) {
    if (viewer.frames.length === 0) counters.starvedViewers++;
    viewer.frames = [];
    viewer.textMessages = [];
  }
  return sample;
}

const start = performance.now();
const getElapsedSeconds = () => (performance.now() - start) / 1000;
const samples = [];
for (let cycle = 1; cycle <= WARM_UP_CYCLES + 2 || getElapsedSeconds() < 60 * minutes; cycle++) {
  const sample = await runCycle(cycle);
  if (cycle >= WARM_UP_CYCLES) samples.push(sample);
  const summaries = sample.map(
    ({ memory, files }, index) => `${serverNames[index]} ${memory.toFixed(2)} MB, ${files} files`,
  );
  console.error(`cycle ${cycle}, ${getElapsedSeconds().toFixed(0)} s: ${summaries.join('; ')}`);
}

printHeading(`A soak of ${Math.round(getElapsedSeconds() / 60)} minutes`);
for (const [index, name] of serverNames.entries()) {
  for (const [key, label] of Object.entries({ memory: 'resident MB', files: 'open files' })) {
    const values = samples.map((sample) => sample[index][key]);
    printRow(`${name}: ${label} after the warm-up`, values[0]);
    printRow(
      'greatest change from that, %',
      100 * Math.max(...values.map((value) => Math.abs(value / values[0] - 1))),
      atMost(5),
    );
  }
}
printRow(
  'healthy viewers dropped',
  healthyViewers.filter(({ socket }) => socket.readyState !== socket.OPEN).length,
  atMost(0),
);
printRow('cycles in which one got no frame', counters.starvedViewers, atMost(0));
printRow('visits, calls and transfers that failed', counters.failures, atMost(0));
printRow('servers that ran out of descriptors and recovered', counters.recoveries, atLeast(servers.length));
printRow('visits', counters.viewers);
printRow('guest rooms made', counters.guestRooms);
const cpuSeconds = [process, broker, ...servers].reduce((sum, { pid }) => sum + getResourceUsage(pid).cpuSeconds, 0);
printRow('CPU of servers, broker and generator, cores', cpuSeconds / getElapsedSeconds());

for (const viewer of healthyViewers) viewer.close();
for (const service of [edge, origin, broker]) await service.stop();
