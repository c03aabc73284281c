import assert from 'node:assert/strict';
import { serverTest, TOKEN } from './support/fixtures.js';
import { waitUntil } from './support/wait.js';

const waitForTicks = async (server, ticks) => {
  const { tick } = await server.rpc('stats.get');
  await waitUntil(async () => (await server.rpc('stats.get')).tick >= tick + ticks);
};

serverTest('a paused room sends a frame immediately, and another after each change', [], async ({ server, open }) => {
  await server.rpc('sim.pause');
  const viewer = await open();
  assert.equal((await viewer.startStream()).isPaused, true);
  assert.deepEqual([...viewer.lastFrameBytes.subarray(0, 2)], [1, 0]);
  for (const change of [
    () => server.rpc('params.set', { capacity: 9 }),
    () => server.rpc('sim.step'),
    () => server.rpc('sim.reset'),
    () => server.rpc('query.set', { box: [0, 0, 0.5, 0.5] }),
    () => server.rpc('scene.set', { scene: 'points' }),
    () => viewer.call('view.set', { view: [0.1, 0.1, 0.2, 0.2] }),
    () => viewer.call('view.set', { view: [0.1, 0.1, 0.2, 0.2] }),
    () => viewer.call('stream.start', { width: 5, height: 5, fps: 5 }),
    () => server.rpc('sim.step'),
  ]) {
    await viewer.waitForFrameAfter(change);
  }
  assert.deepEqual(
    viewer.frames.map((frame) => frame.number),
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
  );
});

serverTest("a watcher's own query affects no other viewer", ['--token', TOKEN], async ({ server, open }) => {
  await server.rpc('sim.pause', {}, { token: TOKEN });
  const [watcher, other] = [await open(), await open()];
  await watcher.startStream();
  await other.startStream({ width: 1440, height: 900 });
  assert.deepEqual(watcher.lastFrameBytes, other.lastFrameBytes);
  assert.equal(await server.getMetric('encode_seconds_count'), 1, 'one frame serves both');
  assert.equal(
    (await watcher.waitForFrameAfter(() => watcher.call('view.set', { query: [0, 0, 1, 1] }))).hasOwnQuery,
    true,
  );
  assert.equal((await watcher.waitForFrameAfter(() => watcher.call('view.set', { query: null }))).hasOwnQuery, false);
  assert.equal(other.frames.length, 1);
});

serverTest('after a burst of view.set calls, a frame has the last query', [], async ({ server, open }) => {
  await server.rpc('sim.pause');
  const viewer = await open();
  await viewer.startStream();
  for (let step = 0; step < 500; step++) viewer.notify('view.set', { query: [0, 0, step / 500, 1] });
  viewer.notify('view.set', { query: { center: [0.125, 0.25], radius: 0.375 } });
  const queryBytes = Buffer.from(new Float64Array([0.125, 0.25, 0.375]).buffer);
  await waitUntil(() => viewer.lastFrameBytes.includes(queryBytes));
});

serverTest('a viewer that stops acknowledging resumes at the current frame', [], async ({ open }) => {
  const [stalledViewer, healthyViewer] = [await open(), await open()];
  stalledViewer.autoAck = false;
  await stalledViewer.startStream();
  await healthyViewer.startStream();
  await waitUntil(() => healthyViewer.frames.length > 10);
  const stalledCount = stalledViewer.frames.length;
  const staleTimeMs = healthyViewer.frames.at(-5).timeMs;
  stalledViewer.autoAck = true;
  stalledViewer.notify('stream.ack', { frame: stalledViewer.frames.at(-1).number });
  await waitUntil(() => stalledViewer.frames.length > stalledCount + 10);
  assert.ok(stalledViewer.frames.slice(stalledCount + 2).every((frame) => frame.timeMs >= staleTimeMs));
});

serverTest('fps caps the rate, and ack: false needs no acks', [], async ({ open }) => {
  const viewer = await open({ protocols: [] });
  const startTime = Date.now();
  await viewer.startStream({ fps: 10, ack: false });
  await waitUntil(() => viewer.frames.length >= 11);
  assert.ok(Date.now() - startTime >= 950);
  assert.ok(viewer.frames.every((frame) => !frame.requiresAck));
});

serverTest('viewers are counted, and a stopped stream sends no frames', [], async ({ server, open }) => {
  const [first, second] = [await open(), await open()];
  const waitForViewerCount = (viewers) =>
    waitUntil(() => first.getNotifications('room.changed').at(-1)?.viewers === viewers);
  await first.startStream();
  await second.startStream();
  await waitForViewerCount(2);
  assert.equal(await server.getMetric('viewers'), 2);
  await second.call('stream.stop');
  const frameCount = second.frames.length;
  await waitForTicks(server, 10);
  await waitForViewerCount(1);
  assert.equal(second.frames.length, frameCount);
});

serverTest('view.set is answered before queued calls', ['--set', 'count=200000'], async ({ open }) => {
  const client = await open();
  await client.call('sim.pause');
  const order = [];
  await Promise.all(
    ['snapshot.get', 'stats.get', 'view.set'].map((method) => client.call(method).then(() => order.push(method))),
  );
  assert.deepEqual(order, ['view.set', 'snapshot.get', 'stats.get']);
});

serverTest('statistics are sent until stats.unsubscribe', [], async ({ server, open }) => {
  const client = await open();
  await client.call('stats.subscribe', { hz: 30 });
  await waitUntil(() => client.getNotifications('stats').at(-1)?.tick > 10);
  await client.call('stats.unsubscribe');
  client.textMessages = [];
  await waitForTicks(server, 10);
  assert.deepEqual(client.getNotifications('stats'), []);
});

serverTest(
  'shutdown sends viewers a close reason, and a stalled viewer does not delay it',
  ['--set', 'count=10000'],
  async ({ server, open }) => {
    const [viewer, stalled] = [await open(), await open()];
    await viewer.startStream();
    await stalled.startStream({ ack: false });
    stalled.socket.pause();
    await server.stop('SIGINT');
    assert.deepEqual(await viewer.closed, { code: 1001, reason: 'the server is stopping' });
  },
);
