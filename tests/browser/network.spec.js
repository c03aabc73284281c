import { startNginx } from '../integration/support/nginx.js';
import { expect, TOKEN, test } from './support/fixtures.js';
import { startProxy } from './support/tcp_proxy.js';
import { recordWebSocket } from './support/websocket_recorder.js';

const getTick = async (server) => (await server.rpc('stats.get')).tick;

test('a viewer that draws slowly stays current, and is sent fewer frames', async ({ serve, visit }) => {
  const server = await serve();
  const traffic = recordWebSocket();
  const beforeLoad = (page) => {
    traffic.attach(page);
    return page.addInitScript(() => {
      window.requestAnimationFrame = (draw) => setTimeout(draw, 330);
    });
  };
  const viewer = await visit(server.url, { beforeLoad });
  await server.rpc('sim.resume');
  await expect.poll(() => getTick(server), { intervals: [100] }).toBeGreaterThan(200 + 240);
  const tick = await getTick(server);
  expect(tick - (await viewer.readStat('tick'))).toBeLessThan(120);
  expect(traffic.getCalls('stream.ack').length).toBeGreaterThan(2);
  expect(traffic.frames.length).toBeLessThan(0.75 * (tick - 200));
});

test('a hidden tab stops its stream, and shows the current frame when it is visible again', async ({
  serve,
  visit,
}) => {
  const server = await serve();
  const viewer = await visit(server.url);
  await viewer.setHidden(true);
  await expect.poll(async () => (await server.rpc('room.describe')).viewers).toBe(0);
  await server.rpc('sim.step', { ticks: 500 });
  await viewer.setHidden(false);
  await viewer.expectStats(await server.rpc('stats.get'));
});

test('a phone whose socket died while it slept reconnects when it wakes', async ({ serve, visit }) => {
  const server = await serve();
  const proxy = await startProxy(server);
  const viewer = await visit(proxy.url);
  proxy.dropAllData();
  await viewer.setHidden(true);
  await server.rpc('params.set', { count: 800 });
  await viewer.setHidden(false);
  await expect(viewer.stat('count')).toHaveText('800', { timeout: 8000 });
  await expect(viewer.param('count')).toHaveAttribute('aria-valuetext', '800');
  proxy.stop();
});

test('the controls respond on a connection that frames saturate', async ({ serve, visit }) => {
  const server = await serve({ params: { count: 20_000 }, running: true });
  const proxy = await startProxy(server, { bytesPerSecond: 150_000 });
  const viewer = await visit(proxy.url);
  await expect.poll(() => viewer.readStat('tick')).toBeGreaterThan((await getTick(server)) + 60);
  await viewer.button('Pause').click();
  await expect(viewer.button('Resume')).toBeVisible({ timeout: 4000 });
  await viewer.expectStats(await server.rpc('stats.get'));
  proxy.stop();
});

test('the page works behind nginx, with TLS and a sub-path', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const proxy = await startNginx(server);
  try {
    const viewer = await visit(`${proxy.url}#token=${TOKEN}`, { ignoreHTTPSErrors: true });
    await viewer.button('800').click();
    await expect(viewer.stat('count')).toHaveText('800');
    await viewer.page.getByText('Live plot').click();
    await expect(viewer.page.locator('.plot canvas')).toBeVisible();
    await viewer.button('Share').click();
    await expect(viewer.page.getByLabel('Link', { exact: true })).toHaveValue(proxy.url);
  } finally {
    await proxy.stop();
  }
});

test('memory is constant while streaming', async ({ serve, visit }) => {
  const server = await serve({ params: { count: 5000 }, running: true });
  const viewer = await visit(server.url);
  await viewer.page.getByText('Live plot').click();
  const session = await viewer.page.context().newCDPSession(viewer.page);
  const measureAfter = async (ticks) => {
    const targetTick = (await viewer.readStat('tick')) + ticks;
    await expect.poll(() => viewer.readStat('tick'), { timeout: 30_000, intervals: [250] }).toBeGreaterThan(targetTick);
    await session.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize = 0 } = await session.send('Runtime.getHeapUsage');
    return { bytes: usedSize + backingStorageSize, ...(await session.send('Memory.getDOMCounters')) };
  };
  const before = await measureAfter(180);
  const after = await measureAfter(300);
  // Keeping these frames would take 2 MB.
  expect(after.bytes - before.bytes).toBeLessThan(600_000);
  expect(after.nodes - before.nodes).toBeLessThan(100);
  expect(after.jsEventListeners - before.jsEventListeners).toBeLessThan(5);
});
