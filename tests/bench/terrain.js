// Usage: node tests/bench/terrain.js [culling] [largest]
// Frustum culling compared with a scan of every cell, and the real binary at the largest terrain size.

import { dirname, join } from 'node:path';
import { Client } from '../integration/support/client.js';
import { binaryPath, getResourceUsage, runOrThrow } from '../integration/support/server.js';
import { observeFrames, runSuites, withServer } from './support/runs.js';
import { atLeast, atMost, computeMedian, printHeading, printRow } from './support/table.js';

const CAMERA_PATH_TICKS = 6000;

async function measureCulling() {
  printHeading('Culling at size 1025: medians over the tour, one thread');
  const stdout = await runOrThrow(join(dirname(binaryPath), 'terrain_bench'), ['1025', '100']);

  const poseSamples = stdout.trim().split('\n').map(JSON.parse);
  const getMedianOverPoses = (getValue) => computeMedian(poseSamples.map(getValue));
  printRow(
    'cells in view, %',
    getMedianOverPoses(({ visible }) => (100 * visible) / 1024 ** 2),
  );
  printRow(
    '`scan`, µs',
    getMedianOverPoses(({ scan_us }) => scan_us),
  );
  printRow(
    '`tree_only`, µs',
    getMedianOverPoses(({ walk_us }) => walk_us),
  );
  printRow(
    '`frustum`, µs',
    getMedianOverPoses(({ cull_us }) => cull_us),
  );
  printRow(
    'its nodes tested',
    getMedianOverPoses(({ tested }) => tested),
  );
  printRow(
    'cells kept for each in view',
    getMedianOverPoses(({ kept, visible }) => kept / visible),
    atMost(1.25),
  );
  printRow(
    '`frustum` is faster than `scan` by',
    getMedianOverPoses(({ scan_us, cull_us }) => scan_us / cull_us),
    atLeast(300),
  );

  // In the server, other work between two culling passes evicts the tree from the L1 cache.
  await withServer('--scene terrain --set size=1025', async (server) => {
    const client = await Client.open(server);
    const times = {};
    for (const mode of ['scan', 'frustum']) {
      await client.call('params.set', { culling: mode });
      const samples = [];
      for (let poseIndex = 0; poseIndex < 100; poseIndex++) {
        await client.call('sim.step', { ticks: CAMERA_PATH_TICKS / 100 });
        samples.push((await client.call('stats.get')).cull_us);
      }
      times[mode] = computeMedian(samples);
    }
    printRow("the same, by the server's `cull_us`", times.scan / times.frustum);
  });
}

async function measureMaxFrameBytes(viewer) {
  let maxFrameBytes = 0;
  for (let poseIndex = 0; poseIndex < 25; poseIndex++) {
    maxFrameBytes = Math.max(
      maxFrameBytes,
      (await viewer.waitForFrameAfter(() => viewer.call('sim.step', { ticks: CAMERA_PATH_TICKS / 25 }))).size,
    );
  }
  return maxFrameBytes;
}

async function measureLargestTerrain() {
  printHeading('Terrain of size 4097');
  await withServer('--scene terrain', async (server) => {
    const viewer = await Client.open(server);
    await viewer.startStream({ width: 1170, height: 2532 });
    const loadTimes = [];
    for (const seed of [3, 2, 1]) {
      const start = performance.now();
      await viewer.call('params.set', { size: 4097, seed });
      loadTimes.push(performance.now() - start);
    }
    printRow('ready after, ms (the slowest of three seeds)', Math.max(...loadTimes), atMost(1000));
    await (await fetch(`${server.url}heights.bin`)).arrayBuffer();

    const [{ fps }] = await observeFrames([viewer], 4);
    printRow('ticks a second', (await viewer.call('stats.get')).tick_rate, atLeast(59));
    printRow('frames a second', fps, atLeast(59));
    printRow('largest frame on the tour, bytes', await measureMaxFrameBytes(viewer), atMost(16_000));
    let worstFrameBytes = 0;
    for (const mode of ['frustum', 'tree_only', 'scan']) {
      await viewer.call('params.set', { culling: mode, lod_error: 0, fov: 120 });
      worstFrameBytes = Math.max(worstFrameBytes, await measureMaxFrameBytes(viewer));
    }
    printRow('with `lod_error` 0 and `fov` 120, in any mode', worstFrameBytes, atMost(16_000));
    await viewer.call('sim.resume');
    printRow('frames a second with `scan`', (await observeFrames([viewer], 2))[0].fps);
    printRow("server's peak memory through all this, MB", getResourceUsage(server.pid).peakMemory / 1e6, atMost(200));
  });
}

await runSuites({ culling: measureCulling, largest: measureLargestTerrain });
