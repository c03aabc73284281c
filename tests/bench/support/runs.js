import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client } from '../../integration/support/client.js';
import { runQuadscope, startServer } from '../../integration/support/server.js';

export async function withServer(args, body) {
  const server = await startServer(args.split(' ').filter(Boolean));
  try {
    return await body(server);
  } finally {
    await server.stop();
  }
}

export async function openViewer(server, streamParams) {
  const viewer = await Client.open(server);
  await viewer.startStream(streamParams);
  return viewer;
}

export async function runLoadTest(url, args, env) {
  const { status, stdout, stderr } = await runQuadscope(['loadtest', '--json', '--url', url, ...args.split(' ')], env);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Measures the frame rate and the largest frame of each streaming client over `seconds`. */
export async function observeFrames(clients, seconds) {
  for (const client of clients) client.frames = [];
  const start = performance.now();
  await delay(1000 * seconds);
  const elapsed = (performance.now() - start) / 1000;
  return clients.map(({ frames }) => ({
    fps: frames.length / elapsed,
    maxFrameBytes: Math.max(...frames.map((frame) => frame.size)),
  }));
}

/** Runs the suites that the command line names, or all. */
export async function runSuites(suites) {
  const { positionals } = parseArgs({ allowPositionals: true });
  const suiteNames = Object.keys(suites);
  const unknownName = positionals.find((name) => !suiteNames.includes(name));
  if (unknownName !== undefined) throw new Error(`a suite must be one of ${suiteNames.join(', ')}, got ${unknownName}`);
  for (const name of positionals.length > 0 ? positionals : suiteNames) await suites[name]();
}
