import { expect, screens, TOKEN, test } from './support/fixtures.js';
import { colors, getPoints, near } from './support/page_object.js';

const BOX = [0.2, 0.2, 0.4, 0.4];

const expectQuery = (server, shape) => expect.poll(async () => (await server.rpc('snapshot.get')).query).toEqual(shape);

test('the box is dragged, resized and placed by mouse, and goes back to its tour', async ({ serve, visit }) => {
  const server = await serve();
  await server.rpc('query.set', { box: BOX });
  const viewer = await visit(server.url);
  await viewer.drag([0.25, 0.25], [0.55, 0.35]);
  await expectQuery(server, near([0.5, 0.3, 0.7, 0.5]));
  await viewer.drag([0.7, 0.5], [0.9, 0.6]);
  await expectQuery(server, near([0.5, 0.3, 0.9, 0.6]));
  await viewer.drag([0.3, 0.8], [0.3, 0.8]);
  await expectQuery(server, near([0.1, 0.65, 0.5, 0.95]));
  await viewer.expectStats(await server.rpc('stats.get'));

  await viewer.button('Resume tour').click();
  await expect.poll(async () => (await server.rpc('room.describe')).touring).toBe(true);
  await expect(viewer.button('Resume tour')).toBeDisabled();
});

test('the box is moved and resized by keyboard', async ({ serve, visit }) => {
  const server = await serve();
  await server.rpc('query.set', { box: BOX });
  const viewer = await visit(server.url);
  for (const key of ['ArrowRight', 'ArrowRight', 'ArrowDown', 'Shift+ArrowRight']) await viewer.canvas.press(key);
  await expectQuery(server, near([0.23, 0.22, 0.45, 0.42]));
});

test('touches land where they point, also after the phone turns or the ratio changes', async ({ serve, visit }) => {
  const server = await serve();
  await server.rpc('query.set', { box: BOX });
  const viewer = await visit(server.url, screens.portrait);
  await viewer.swipe([[0.25, 0.25]], [[0.55, 0.35]]);
  await expectQuery(server, near([0.5, 0.3, 0.7, 0.5]));

  const session = await viewer.page.context().newCDPSession(viewer.page);
  const changes = [
    { width: 844, height: 330, deviceScaleFactor: 3, tap: [0.8, 0.8] },
    { width: 844, height: 330, deviceScaleFactor: 1.5, tap: [0.2, 0.7] },
    { width: 390, height: 844, deviceScaleFactor: 4, tap: [0.7, 0.2] },
  ];
  for (const { tap, ...metrics } of changes) {
    await session.send('Emulation.setDeviceMetricsOverride', { ...metrics, mobile: true });
    await viewer.page.waitForFunction((width) => innerWidth === width, metrics.width);
    await viewer.expectSharp(Math.min(metrics.deviceScaleFactor, 3));
    await viewer.swipe([tap], [tap]);
    await expectQuery(server, near([tap[0] - 0.1, tap[1] - 0.1, tap[0] + 0.1, tap[1] + 0.1]));
  }
});

test('the circle and nearest tools set their queries and show the hits', async ({ serve, visit }) => {
  const server = await serve();
  await server.rpc('query.set', { box: BOX });
  const viewer = await visit(server.url);
  await viewer.button('Circle').click();
  await expectQuery(server, { center: near([0.3, 0.3]), radius: expect.closeTo(0.12) });
  const handle = 0.3 + 0.12 * Math.SQRT1_2;
  await viewer.drag([handle, handle], [0.55, 0.3]);
  await expectQuery(server, { center: near([0.3, 0.3]), radius: expect.closeTo(0.25) });
  await viewer.expectStats(await server.rpc('stats.get'));

  await viewer.button('Nearest').click();
  await viewer.page.getByRole('spinbutton').fill('25');
  await viewer.drag([0.3, 0.3], [0.8, 0.8]);
  await expectQuery(server, { point: near([0.8, 0.8]), k: 25 });
  const snapshot = await server.rpc('snapshot.get');
  await viewer.expectStats({ ...snapshot.stats, tick: snapshot.tick, found: 25 });
  const drawn = await viewer.getColors(getPoints(snapshot, snapshot.found));
  expect(drawn.filter((color) => color === colors.found).length).toBeGreaterThan(20);

  const lateViewer = await visit(server.url);
  await expect(lateViewer.button('Nearest')).toHaveAttribute('aria-pressed', 'true');
  await expect(lateViewer.page.getByRole('spinbutton')).toHaveValue('25');
});

test("a watcher's query is local, survives a restart, and can be reset to the room's", async ({ serve, visit }) => {
  const options = { token: TOKEN, params: { count: 2000 } };
  const server = await serve(options);
  await server.rpc('query.set', { box: [0.2, 0.2, 0.21, 0.21] });
  const viewer = await visit(server.url);
  await viewer.button('Nearest').click();
  await viewer.page.getByRole('spinbutton').fill('333');
  await expect(viewer.stat('found')).toHaveText('333');
  await expectQuery(server, [0.2, 0.2, 0.21, 0.21]);

  await server.stop();
  const restarted = await serve({ ...options, port: server.port, params: { count: 3000 } });
  await expect(viewer.stat('count')).toHaveText('3000');
  await expect(viewer.stat('found')).toHaveText('333');

  await viewer.button("Room's query").click();
  await viewer.expectStats(await restarted.rpc('stats.get'));
});
