// Usage: node tests/bench/server.js [frames] [millions] [tick] [boxes] [calls]
// One or two viewers of the real binary.

import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '../integration/support/client.js';
import { getResourceUsage, runQuadscope } from '../integration/support/server.js';
import { observeFrames, openViewer, runSuites, withServer } from './support/runs.js';
import { atLeast, atMost, computeMedian, printHeading, printRow } from './support/table.js';

const phone = { width: 1170, height: 2532 };
const desktop = { width: 2880, height: 1800 };

async function measureMedianMs(job, runCount) {
  const samples = [];
  for (let round = 0; round < runCount; round++) {
    const start = performance.now();
    await job(round);
    samples.push(performance.now() - start);
  }
  return computeMedian(samples);
}

async function measureFrames() {
  printHeading('Frames');
  for (const [count, byteLimit] of [
    [260, 800],
    [10_000, 18_000],
  ]) {
    await withServer(`--set count=${count}`, async (server) => {
      const frameStatistics = await observeFrames(
        [await openViewer(server, phone), await openViewer(server, desktop)],
        5,
      );
      printRow(`${count} points: frames a second`, Math.min(...frameStatistics.map(({ fps }) => fps)), atLeast(59.5));
      printRow(
        `${count} points: largest frame, bytes`,
        Math.max(...frameStatistics.map(({ maxFrameBytes }) => maxFrameBytes)),
        atMost(byteLimit),
      );
      printRow(
        `${count} points: server's peak memory, MB`,
        getResourceUsage(server.pid).peakMemory / 1e6,
        count === 260 && atMost(20),
      );
    });
  }
}

async function measureMillionsOfPoints() {
  printHeading('Millions of points (capacity 16, depth 12)');
  await withServer('--set count=2000000 --set capacity=16 --set max_depth=12', async (server) => {
    const screens = {
      'phone, whole world': phone,
      'desktop, zoomed 4x': { ...desktop, view: [0.5, 0.45, 0.9, 0.7] },
      'desktop, zoomed to points': { ...desktop, view: [0.1, 0.1, 0.24, 0.1875] },
    };
    const viewers = await Promise.all(Object.values(screens).map((screen) => openViewer(server, screen)));
    await delay(1000);
    for (const [index, { fps, maxFrameBytes }] of (await observeFrames(viewers, 8)).entries()) {
      printRow(`2,000,000, ${Object.keys(screens)[index]}: frames a second`, fps, atLeast(57));
      printRow('its largest frame, bytes', maxFrameBytes, atMost(48_000));
    }
    const stats = [];
    for (let sample = 0; sample < 21; sample++) stats.push(await delay(20).then(() => server.rpc('stats.get')));
    for (const phase of ['step', 'build', 'query'])
      printRow(`${phase}, ms`, computeMedian(stats.map((sample) => sample[`${phase}_us`])) / 1000);
    printRow(
      'encoding a frame, mean ms',
      (1000 * (await server.getMetric('encode_seconds_sum'))) / (await server.getMetric('encode_seconds_count')),
    );
    printRow("server's peak memory, MB", getResourceUsage(server.pid).peakMemory / 1e6, atMost(250));

    await server.rpc('params.set', { count: 10_000_000 });
    await delay(1000);
    printRow('10,000,000: frames a second', (await observeFrames(viewers, 3))[0].fps);
    printRow('reply to `stats.get`, ms', await measureMedianMs(() => viewers[0].call('stats.get'), 21));
    printRow(
      'reply to `params.set`, ms',
      await measureMedianMs((round) => viewers[0].call('params.set', { capacity: 17 + round }), 5),
    );
    printRow("server's peak memory, MB", getResourceUsage(server.pid).peakMemory / 1e6);
  });
}

/** Release 0.1.0 took as long as seven copies, and the target is 1.6 times its speed. */
async function measureLargeTick() {
  const count = 5_000_000;
  printHeading('One tick of five million points, at the default parameters');
  await withServer(`--set count=${count}`, async (server) => {
    const tickMs = await measureMedianMs(() => server.rpc('sim.step'), 51);
    const [source, target] = [new Float32Array(2 * count).fill(1), new Float32Array(2 * count)];
    const copyMs = await measureMedianMs(() => target.set(source), 51);
    printRow('`sim.step`, ms', tickMs);
    printRow('in copies of the coordinates on one thread', tickMs / copyMs, atMost(7 / 1.6));
  });
}

async function measureBoxes() {
  printHeading('The boxes scene');
  await withServer('--scene boxes --set count=200000', async (server) => {
    const viewers = [
      await openViewer(server, phone),
      await openViewer(server, { ...desktop, view: [1900, 2000, 2540, 2400] }),
    ];
    await delay(1000);
    const frameStatistics = await observeFrames(viewers, 5);
    printRow(
      '200,000, whole and zoomed: least frames a second',
      Math.min(...frameStatistics.map(({ fps }) => fps)),
      atLeast(57),
    );
    printRow('largest frame, bytes', Math.max(...frameStatistics.map(({ maxFrameBytes }) => maxFrameBytes)));
    printRow("server's peak memory, MB", getResourceUsage(server.pid).peakMemory / 1e6, atMost(150));
    await server.rpc('params.set', { count: 1_000_000 });
    printRow('1,000,000: frames a second', (await observeFrames(viewers, 3))[0].fps);
    printRow('its pairs', (await server.rpc('stats.get')).pairs ?? 0, atLeast(1));
  });
  await withServer('--scene boxes', async (server) => {
    const client = await Client.open(server);
    const getMemoryAfterTicks = async (ticks) => {
      for (let tickCount = 0; tickCount < ticks; tickCount += 100)
        await Promise.all(Array.from({ length: 100 }, () => client.call('sim.step')));
      return getResourceUsage(server.pid).memory;
    };
    const warmMemory = await getMemoryAfterTicks(2000);
    printRow(
      '10,000: memory gained over 100,000 ticks, MB',
      ((await getMemoryAfterTicks(100_000)) - warmMemory) / 1e6,
      atMost(0.5),
    );
  });
}

async function measureCalls() {
  const counts = [260, 20_000, 200_000];
  console.log(
    `\n### Calls: median ms to the parsed reply\n\n| Call | ${counts.join(' points | ')} points |\n|---|--:|--:|--:|`,
  );
  await withServer('', async (server) => {
    const client = await Client.open(server);
    await client.call('sim.pause');
    const jobs = {
      '`stats.get`': () => client.call('stats.get'),
      '`stats.get` over HTTP': () => server.rpc('stats.get'),
      '`quadscope ctl stats.get`': () => runQuadscope(['ctl', '--url', server.url, 'stats.get']),
      '`sim.step`': () => client.call('sim.step'),
      '`query.box`, 0.26 x 0.2': () => client.call('query.box', { box: [0.6, 0.4, 0.86, 0.6] }),
      '`query.circle`, radius 0.1': () => client.call('query.circle', { center: [0.7, 0.5], radius: 0.1 }),
      '`query.nearest`, 10': () => client.call('query.nearest', { point: [0.7, 0.5], k: 10 }),
      '`snapshot.get`': () => client.call('snapshot.get'),
    };
    for (const [name, job] of Object.entries(jobs)) {
      const times = [];
      for (const count of counts) {
        await client.call('scene.set', { scene: 'points', params: { count } });
        times.push((await measureMedianMs(job, 31)).toPrecision(2));
      }
      console.log(`| ${name} | ${times.map(Number).join(' | ')} |`);
    }
  });
}

await runSuites({
  frames: measureFrames,
  millions: measureMillionsOfPoints,
  tick: measureLargeTick,
  boxes: measureBoxes,
  calls: measureCalls,
});
