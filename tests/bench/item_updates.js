// Usage: node tests/bench/item_updates.js [moving] [static]
// Live items in the real binary, with a viewer watching.

import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '../integration/support/client.js';
import { createRandom } from '../integration/support/random.js';
import { getResourceUsage } from '../integration/support/server.js';
import { observeFrames, openViewer, runSuites, withServer } from './support/runs.js';
import { atLeast, atMost, computeMedian, printHeading, printRow } from './support/table.js';

const random = createRandom(1);
const itemFactories = {
  points: (id, x, y) => ({ id, x, y }),
  boxes: (id, x, y) => ({ id, box: [x, y, x + 5, y + 5] }),
};

const SCREEN = { width: 2880, height: 1800 };

async function measureMovingItems() {
  printHeading('10,000 live items, all updated 30 times a second');
  const seconds = 4;
  for (const [name, createItem] of Object.entries(itemFactories)) {
    await withServer('', async (server) => {
      const orbits = Array.from({ length: 10_000 }, () => [1000 * random(), 1000 * random(), 7 * random()]);
      const createItems = (time) =>
        orbits.map(([x, y, phase], index) =>
          createItem(`entity-${index}`, x + 30 * Math.cos(phase + time), y + 30 * Math.sin(phase + time)),
        );
      // Serialized in advance, so that the measurement excludes this script's CPU time.
      const messages = Array.from({ length: 30 * seconds }, (_, id) =>
        Buffer.from(
          JSON.stringify({ jsonrpc: '2.0', id, method: 'items.update', params: { items: createItems(id / 30) } }),
        ),
      );
      const publisher = await Client.open(server);
      const first = await publisher.call('items.set', { items: createItems(0) });
      const viewer = await openViewer(server, SCREEN);
      const latencies = [];
      const done = new Promise((resolve, reject) =>
        publisher.socket.on('message', (text) => {
          const { id, result, error } = JSON.parse(text);
          if (error) reject(new Error(error.message));
          if (result) latencies.push(performance.now() - start - (1000 * id) / 30);
          if (latencies.length === messages.length) resolve();
        }),
      );

      const { tick } = await server.rpc('stats.get');
      const cpuBefore = getResourceUsage(server.pid).cpuSeconds;
      const start = performance.now();
      const frameStatistics = observeFrames([viewer], seconds);
      for (const [index, message] of messages.entries()) {
        publisher.socket.send(message, { binary: false });
        await delay(start + (1000 * (index + 1)) / 30 - performance.now());
      }
      await done;
      const last = await server.rpc('stats.get');
      const elapsed = (performance.now() - start) / 1000;
      printRow(`${first.count} ${name}: ticks a second`, (last.tick - tick) / elapsed, atLeast(59));
      printRow('updates applied a second', messages.length / elapsed, atLeast(29.5));
      printRow("the viewer's frames a second", (await frameStatistics)[0].fps, atLeast(57));
      printRow('from sending an update to its reply, median ms', computeMedian(latencies));
      printRow("server's CPU, cores", (getResourceUsage(server.pid).cpuSeconds - cpuBefore) / elapsed);
    });
  }
}

async function measureStaticItems() {
  printHeading('A million items at rest');
  for (const [name, createItem] of Object.entries(itemFactories)) {
    await withServer('--scene data', async (server) => {
      const publisher = await Client.open(server);
      const createRandomItem = (id) =>
        createItem(id, Math.round(2e6 * random()) / 100, Math.round(2e6 * random()) / 100);
      for (let first = 0; first < 1_000_000; first += 250_000)
        await publisher.call('items.update', {
          items: Array.from({ length: 250_000 }, (_, id) => createRandomItem(first + id)),
        });
      const viewer = await openViewer(server, SCREEN);
      const cpuBefore = getResourceUsage(server.pid).cpuSeconds;
      const [{ fps }] = await observeFrames([viewer], 2);
      printRow(`1,000,000 ${name}: frames a second`, fps, atLeast(57));
      printRow("server's CPU, cores", (getResourceUsage(server.pid).cpuSeconds - cpuBefore) / 2, atMost(0.1));
      const times = [];
      for (let round = 0; round < 11; round++) {
        const start = performance.now();
        await publisher.call('items.update', {
          items: Array.from({ length: 10 }, (_, id) => createRandomItem(1000 * id + round)),
        });
        times.push(performance.now() - start);
      }
      printRow('moving ten of them, median ms', computeMedian(times));
    });
  }
}

await runSuites({ moving: measureMovingItems, static: measureStaticItems });
