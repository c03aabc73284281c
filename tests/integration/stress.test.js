// This test is mainly for the sanitizer builds, in which a detected error gives the server a nonzero exit status.
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { serverTest, TOKEN } from './support/fixtures.js';
import { createRandom } from './support/random.js';
import { waitUntil } from './support/wait.js';

serverTest('viewers connect, call and disconnect at random', ['--token', TOKEN], async ({ server, open }) => {
  const rooms = [{}];
  let successCount = 0;
  const runClient = async (random) => {
    const pickRandom = (list) => list[Math.floor(random() * list.length)];
    const createBox = () => [random() / 2, random() / 2, 0.5 + random() / 2, 0.5 + random() / 2];
    const createCalls = () => [
      ['stream.start', { width: 800, height: 600, ack: random() < 0.8 }],
      ['stream.start', { width: 3000, height: 3000, fps: 7, view: createBox() }],
      ['stream.stop'],
      [
        'view.set',
        { view: createBox(), query: pickRandom([createBox(), null, { point: [random(), random()], k: 5 }]) },
      ],
      ['params.set', { count: Math.floor(random() * 1500), max_depth: pickRandom([0, 3, 9]) }],
      ['scene.set', { scene: pickRandom(['points', 'boxes']), params: { count: 300 } }],
      ['query.set', { box: createBox() }],
      [pickRandom(['sim.pause', 'sim.step', 'sim.reset', 'sim.resume', 'sim.resume', 'sim.resume'])],
      [pickRandom(['snapshot.get', 'room.describe', 'stats.get', 'room.share'])],
      ['query.circle', { center: [random(), random()], radius: random() }],
      ['stats.subscribe', { hz: 60 }],
      ['control.unlock', { token: TOKEN }],
      rooms.length < 6 ? ['room.create', { copy: true }] : ['stats.unsubscribe'],
    ];
    const client = await open(pickRandom([{}, { token: TOKEN }, pickRandom(rooms)]));
    for (let step = 0; step < 12; step++) {
      const [method, params] = pickRandom(createCalls());
      const result = await client
        .call(method, params)
        .catch((error) => assert.ok([-32001, -32002].includes(error.code), error));
      if (result) successCount++;
      if (result?.token) rooms.push(result);
      await delay(random() * 20);
    }
    client.notify(...pickRandom(createCalls()));
    pickRandom([() => client.close(), () => client.socket.close()])();
    await server.getMetric('viewers');
  };
  await Promise.all(
    Array.from({ length: 12 }, async (_, index) => {
      const random = createRandom(1_000_003 * (index + 1));
      for (let round = 0; round < 15; round++) await runClient(random);
    }),
  );
  assert.ok(successCount > 1500);
  await waitUntil(async () => (await server.getMetric('viewers')) === 0);
  assert.ok((await server.getMetric('frames_sent_total')) > 100);
});
