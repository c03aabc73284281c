// Usage: node tests/bench/rocks.js [bake] [files] [drag] [page]
// Mesh generation compared with a JavaScript reference, and the real binary while its rocks change.

import { globalAgent } from 'node:http';
import { dirname, join } from 'node:path';
import { Client } from '../integration/support/client.js';
import { readGlb } from '../integration/support/glb.js';
import { downloadOrThrow, sendHttpRequest } from '../integration/support/http.js';
import { binaryPath, runOrThrow } from '../integration/support/server.js';
import { recordChangeFrames } from './rocks/page_timing.js';
import { generateRock } from './rocks/reference_rock.js';
import { runSuites, withServer } from './support/runs.js';
import { atLeast, atMost, computeMedian, printHeading, printRow } from './support/table.js';

/** This seed yields the maximum rock count. */
const SEED = 3;
const SERVER_ARGS = `--scene rocks --set seed=${SEED}`;

/** The connection is kept alive, so that a timed download excludes the TCP handshake. */
const getDownloadSize = async (server, name) =>
  (await downloadOrThrow(server, `/${name}`, { agent: globalAgent })).length;

function createIcosphere({ count, directions, triangles, neighbours }) {
  return {
    directions: Float32Array.from({ length: 3 * count }, (_, i) => directions[i % 3][Math.floor(i / 3)]),
    triangles: Uint16Array.from(triangles.flat()),
    neighbours: Uint16Array.from(neighbours.flat()),
  };
}

/** The fraction of vertices that differ. A few do, where double and float fall on different sides of a threshold. */
function computeMismatchFraction(referenceRocks, servedMeshes) {
  let [mismatchCount, vertexCount] = [0, 0];
  for (const [rockIndex, { shape, normals, colours }] of referenceRocks.entries()) {
    const mesh = servedMeshes[rockIndex];
    const isEqualAt = (i) =>
      Math.abs(shape[i] - mesh.positions[i]) < 1e-4 &&
      Math.abs(normals[i] - mesh.normals[i]) < 1e-2 &&
      Math.abs(colours[i] ** 2 - mesh.colours[i]) < 1e-3;
    for (let i = 0; i < shape.length; i += 3, vertexCount++)
      if (!isEqualAt(i) || !isEqualAt(i + 1) || !isEqualAt(i + 2)) mismatchCount++;
  }
  return mismatchCount / vertexCount;
}

async function measureBake() {
  const stdout = await runOrThrow(join(dirname(binaryPath), 'rocks_bench'), [String(SEED)]);

  const { times, plans, large, small } = JSON.parse(stdout);
  const icospheres = [createIcosphere(large), createIcosphere(small)];
  const [params, glb] = await withServer(SERVER_ARGS, async (server) => [
    (await server.rpc('room.describe')).params,
    readGlb((await sendHttpRequest(server, '/rocks.glb')).bytes),
  ]);

  let rocks;
  const samples = Array.from({ length: 26 }, () => {
    const start = performance.now();
    rocks = plans.map((plan, rockIndex) => generateRock(icospheres[rockIndex < 3 ? 0 : 1], plan, params));
    return performance.now() - start;
  });
  const referenceMs = computeMedian(samples.slice(5));

  const vertices = rocks.reduce((sum, { shape }) => sum + shape.length / 3, 0);
  printHeading(`The five stages of ${rocks.length} rocks (${vertices.toLocaleString('en')} vertices), one thread`);
  printRow('plain JavaScript on typed arrays, warmed up, ms', referenceMs);
  for (const { target, ms } of times) printRow(`quadscope with the layout, ${target}, ms`, ms);
  printRow(`times faster, ${times[0].target}`, referenceMs / times[0].ms, atLeast(8));
  printRow('vertices on which the two differ, %', 100 * computeMismatchFraction(rocks, glb.meshes), atMost(0.1));
}

async function measureDownloads() {
  printHeading('From sending `params.set` to the last byte of a new file');
  await withServer(SERVER_ARGS, async (server) => {
    const client = await Client.open(server);
    for (const [name, target] of [['rocks.glb', atMost(30)], ['rocks.bin']]) {
      const samples = [];
      let size;
      for (let round = 0; round < 21; round++) {
        const start = performance.now();
        await client.call('params.set', { cuts: 5, noise: 1 + round / 1000 });
        size = await getDownloadSize(server, name);
        samples.push(performance.now() - start);
      }
      printRow(`\`/${name}\`, median ms`, computeMedian(samples), target);
      printRow('its size, KB', size / 1000);
    }
  });
}

async function measureContinuousChanges() {
  const seconds = 5;
  printHeading('While `cuts` is dragged, as fast as replies come, and a viewer fetches the meshes');
  await withServer(SERVER_ARGS, async (server) => {
    const [controller, viewer] = [await Client.open(server), await Client.open(server)];
    await viewer.startStream();
    const getTick = async () => (await viewer.call('stats.get')).tick;
    const [firstTick, start] = [await getTick(), performance.now()];
    const repeatUntilDeadline = async (job) => {
      let rounds = 0;
      while (performance.now() - start < 1000 * seconds) await job(rounds++);
      return rounds;
    };
    const [changes] = await Promise.all([
      repeatUntilDeadline((round) => controller.call('params.set', { cuts: round % 9 })),
      repeatUntilDeadline(() => viewer.waitForFrameAfter(() => getDownloadSize(server, 'rocks.bin'))),
    ]);
    const ticks = (await getTick()) - firstTick;
    printRow('bakes a second', changes / seconds);
    printRow('ticks a second', (1000 * ticks) / (performance.now() - start), atLeast(59.5));
  });
}

async function measurePage() {
  printHeading("The page: its thread's processor time, medians of 5 changes");
  const changes = await withServer(SERVER_ARGS, (server) => recordChangeFrames(server, 5));
  const getMedianOverChanges = (measure) => computeMedian(changes.map(measure));
  const findDrawnFrame = (frames) => frames.find(({ calls }) => calls > 0);
  const getDecodingMs = ({ loading }) => Math.max(...loading.map(({ ms, calls }) => (calls > 0 ? 0 : ms)));
  const morphMs = getMedianOverChanges(({ morphing }) => findDrawnFrame(morphing).ms);
  const uploadMs = getMedianOverChanges(({ loading }) => findDrawnFrame(loading).ms) - morphMs;
  const [calls, frames] = [
    findDrawnFrame(changes[0].morphing).calls,
    getMedianOverChanges(({ loading }) => loading.length),
  ];
  printRow('a frame in a morph, ms', morphMs);
  printRow('its draw calls, with shadows', calls, atMost(20));
  printRow('frames to take in new rocks', frames);
  printRow('longest frame of decoding, ms', getMedianOverChanges(getDecodingMs), atMost(3));
  printRow('what the upload adds to the last frame, ms', uploadMs, atMost(3));
}

await runSuites({ bake: measureBake, files: measureDownloads, drag: measureContinuousChanges, page: measurePage });
