// Usage: node tests/bench/load.js [many_clients] [cost] [slow_networks] [fairness]
// Many viewers, with the server and the load generator on this machine.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '../integration/support/client.js';
import { serializeCall } from '../integration/support/fixtures.js';
import { upgradeRequest } from '../integration/support/http.js';
import { startNginx } from '../integration/support/nginx.js';
import { getResourceUsage, repositoryRoot, spawnManaged } from '../integration/support/server.js';
import { waitUntil } from '../integration/support/wait.js';
import { observeFrames, runLoadTest, runSuites, withServer } from './support/runs.js';
import { atLeast, atMost, computeMedian, printHeading, printRow } from './support/table.js';

async function measureManyClients() {
  printHeading('Thousands of viewers of the default scene');
  await withServer('', async (server) => {
    const report = await runLoadTest(server.url, '--viewers 2000 --seconds 5');
    printRow('2,000 viewers: least frames a second', report.fps.min, atLeast(55));
    printRow('p99 frame age, ms', report.age_ms.p99, atMost(50));
    printRow("generator's CPU, cores", report.generator_cpu);
  });
  await withServer('', async (server) => {
    const before = getResourceUsage(server.pid).memory;
    const report = await runLoadTest(server.url, '--viewers 10000 --fps 10 --seconds 5');
    printRow('10,000 viewers at 10 a second: median frames a second', report.fps.p50, atLeast(9.5));
    printRow(
      "server's memory for each, KB",
      (getResourceUsage(server.pid).peakMemory - before) / 10_000 / 1000,
      atMost(16),
    );
  });
}

/** CPU seconds and frames, each per second. */
async function measureRates(pid, getFrameCount) {
  const takeSample = async () => [await getFrameCount(), getResourceUsage(pid).cpuSeconds, performance.now() / 1000];
  const before = await takeSample();
  await delay(3000);
  const [frames, cpu, seconds] = (await takeSample()).map((value, index) => value - before[index]);
  return { frames: frames / seconds, cpu: cpu / seconds };
}

async function measureMarginalMicroseconds(sampleRates) {
  const [lowLoad, highLoad] = [await sampleRates(10), await sampleRates(410)];
  return (1e6 * (highLoad.cpu - lowLoad.cpu)) / (highLoad.frames - lowLoad.frames);
}

function createQuadscopeSampler(server) {
  return async (viewers) => {
    const run = runLoadTest(server.url, `--viewers ${viewers} --seconds 3`);
    await waitUntil(async () => (await server.getMetric('viewers')) === viewers);
    await delay(500);
    return (await Promise.all([measureRates(server.pid, () => server.getMetric('frames_sent_total')), run]))[0];
  };
}

function createBaselineSampler(positions) {
  return async (viewers) => {
    const baseline = spawnManaged(process.execPath, [`${repositoryRoot}tests/bench/support/ws_baseline.js`]);
    baseline.stdin.end(positions);
    const port = Number(`${await once(baseline.stdout, 'data')}`);
    let bytes = 0;
    // Sleep 250 µs per event loop iteration, like `quadscope loadtest`, so that neither server pays for wakeups.
    let isSleepScheduled = false;
    const countBytes = (size) => {
      bytes += size;
      if (isSleepScheduled) return;
      isSleepScheduled = true;
      setImmediate(() => {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.25);
        isSleepScheduled = false;
      });
    };
    const onread = { buffer: Buffer.alloc(1 << 20), callback: countBytes };
    const sockets = Array.from({ length: viewers }, () => connect({ port, host: '127.0.0.1', onread }));
    for (const socket of sockets) socket.write(upgradeRequest);
    await delay(1500);
    const rates = await measureRates(baseline.pid, () => bytes / positions.length);
    for (const socket of sockets) socket.destroy();
    baseline.kill();
    return rates;
  };
}

async function measureViewerCost() {
  printHeading('Server CPU for one more viewer of 10,000 points');
  await withServer('--set count=10000', async (server) => {
    const { x, y } = (await server.rpc('snapshot.get')).items;
    const quadscopeMicroseconds = await measureMarginalMicroseconds(createQuadscopeSampler(server));
    const baselineMicroseconds = await measureMarginalMicroseconds(
      createBaselineSampler(Buffer.from(new Float32Array([...x, ...y]).buffer)),
    );
    printRow('quadscope, µs a frame', quadscopeMicroseconds);
    printRow('Node `ws` with float32, µs a frame', baselineMicroseconds);
    printRow('lead', baselineMicroseconds / quadscopeMicroseconds, atLeast(2));
  });
}

/** Starts a TCP proxy that delays all bytes by `delayMs` in each direction, and returns its URL. */
async function startDelayProxy(server, delayMs) {
  const proxy = createServer({ noDelay: true }, (downstream) => {
    const upstream = connect({ port: server.port, host: '127.0.0.1', noDelay: true });
    for (const [source, destination] of [
      [downstream, upstream],
      [upstream, downstream],
    ]) {
      source.on('data', (bytes) => setTimeout(() => destination.write(bytes), delayMs));
      source.on('error', () => {}).on('close', () => destination.destroy());
    }
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${proxy.address().port}/`;
}

async function measureSlowNetworks() {
  printHeading('Good and bad links at 20,000 points');
  await withServer('--set count=20000', async (server) => {
    const proxy = await startNginx(server);
    const slowViewerArgs = '--viewers 1 --slow 1 --seconds 10';
    const [direct, proxied, delayed] = await Promise.all([
      runLoadTest(server.url, slowViewerArgs),
      runLoadTest(proxy.url, slowViewerArgs, { SSL_CERT_FILE: proxy.certificateFile }),
      runLoadTest(await startDelayProxy(server, 100), '--viewers 1 --seconds 10'),
    ]);
    await proxy.stop();
    printRow('draws six frames a second: p99 age once drawn, ms', direct.age_ms.p99, atMost(600));
    printRow('the same through nginx', proxied.age_ms.p99, atMost(600));
    printRow('round trip of 200 ms: frames a second', delayed.fps.min, atLeast(55));

    const before = getResourceUsage(server.pid).memory;
    const stalled = await Promise.all(Array.from({ length: 20 }, () => Client.open(server)));
    for (const [index, viewer] of stalled.entries()) {
      await viewer.startStream({ ack: index % 2 === 0 });
      viewer.socket.pause();
    }
    await delay(5000);
    printRow('twenty stop reading: added memory, MB', (getResourceUsage(server.pid).memory - before) / 1e6, atMost(10));
    for (const viewer of stalled) viewer.close();
  });
}

async function measureFairness() {
  printHeading('250,000 points, ten greedy watchers and 100 guest rooms of 50,000');
  await withServer('--token secret --set count=250000', async (server) => {
    const guests = [];
    for (let index = 0; index < 100; index++) {
      const creator = await Client.open(server, { localAddress: `127.0.1.${index + 1}` });
      const guest = await Client.open(server, await creator.call('room.create', { copy: true }));
      creator.close();
      guests.push(guest);
    }
    for (const guest of guests) guest.notify('stream.start', { width: 1170, height: 1170 });
    const expensiveCalls = [
      ['snapshot.get'],
      ['query.nearest', { point: [0.5, 0.5], k: 10_000 }],
      ['query.circle', { center: [0.5, 0.5], radius: 0.4 }],
    ];
    const watchers = await Promise.all(Array.from({ length: 10 }, () => Client.open(server)));
    const loadTimers = watchers.map((watcher) => {
      // Parsing megabytes of replies would measure this script.
      watcher.socket.removeAllListeners('message');
      watcher.notify('stream.start', { width: 16_384, height: 16_384, ack: false });
      return setInterval(() => {
        for (const [method, params] of expensiveCalls) watcher.socket.send(serializeCall(method, params));
        watcher.notify('view.set', { view: [0, 0, 0.9, 0.9], query: { point: [Math.random(), 0.5], k: 500 } });
      }, 15);
    });
    await delay(2000);
    const before = await server.rpc('stats.get');
    const start = performance.now();
    const [report, frameStatistics] = await Promise.all([
      runLoadTest(server.url, '--viewers 1 --seconds 5'),
      observeFrames(guests, 6),
    ]);
    const ticks = (await server.rpc('stats.get')).tick - before.tick;
    printRow('main room: ticks a second', (1000 * ticks) / (performance.now() - start), atLeast(57));
    printRow('its viewer: frames a second', report.fps.min, atLeast(55));
    printRow('guest rooms: median frames a second', computeMedian(frameStatistics.map(({ fps }) => fps)));
    loadTimers.forEach(clearInterval);
    for (const client of [...watchers, ...guests]) client.close();
  });
}

await runSuites({
  many_clients: measureManyClients,
  cost: measureViewerCost,
  slow_networks: measureSlowNetworks,
  fairness: measureFairness,
});
