import { expect, screens, TOKEN, test } from './support/fixtures.js';

const PAIR_STATS = ['pairs', 'pair_tests', 'relocated', 'splits', 'merges'];

async function serveBoxes(serve, params = {}) {
  const server = await serve();
  await server.rpc('scene.set', { scene: 'boxes', params });
  await server.rpc('sim.step', { ticks: 20 });
  return server;
}

async function visitBoxes(visit, server, screen) {
  return Object.assign(await visit(server.url, screen), { side: 1000, initialView: [500, 500, 4] });
}

async function expectReadouts(viewer, server) {
  const stats = await server.rpc('stats.get');
  await viewer.expectStats(stats);
  for (const name of PAIR_STATS) await expect(viewer.stat(name), name).toHaveText(String(stats[name]));
  return stats;
}

const getCenter = ({ items }, id) => [(items.x0[id] + items.x1[id]) / 2, (items.y0[id] + items.y1[id]) / 2];
const channels = (color) => color.match(/../g).map((hex) => Number.parseInt(hex, 16));
const isOrange = ([red, , blue]) => red > blue + 20;
const isBrightBlue = ([red, , blue]) => blue > red && blue > 85;

for (const [name, screen] of Object.entries(screens)) {
  test(`${name}: boxes and hits are drawn, with the readouts of stats.get`, async ({ serve, visit }) => {
    const server = await serveBoxes(serve);
    const viewer = await visitBoxes(visit, server, screen);
    const stats = await expectReadouts(viewer, server);
    await expect(viewer.page.locator('.stat-pair_tests')).toHaveText(`Pair tests ${stats.pair_tests} / 50M`);
    for (const time of ['build_us', 'query_us', 'pairs_us']) {
      expect(Math.abs((await viewer.readStat(time)) - stats[time]), time).toBeLessThanOrEqual(1);
    }

    // Lines and other boxes' outlines cross some centres.
    const snapshot = await server.rpc('snapshot.get');
    const shareDrawn = async (centers, looksRight) =>
      (await viewer.getColors(centers)).map(channels).filter(looksRight).length / centers.length;
    const hits = snapshot.found.map((id) => getCenter(snapshot, id));
    const others = snapshot.items.id
      .map((id) => getCenter(snapshot, id))
      .filter(([x, y]) => Math.abs(x - 500) < 120 && y > 380 && y < 420);
    expect(await shareDrawn(hits, isOrange)).toBeGreaterThan(0.8);
    expect(await shareDrawn(others, isBrightBlue)).toBeGreaterThan(0.8);

    for (const shown of ['pair_tests', 'pairs', 'count', 'found']) {
      await expect(viewer.stat(shown)).toBeInViewport({ ratio: 1 });
    }
    await expect(viewer.choice('Points')).toBeInViewport({ ratio: 1 });
    await viewer.expectAccessible();
  });
}

test('the scene is switched both ways, for every viewer', async ({ serve, visit }) => {
  const server = await serve();
  const [first, second] = [await visit(`${server.url}#view=0.3,0.3,2`), await visit(server.url)];
  await first.choice('Boxes').click();
  for (const viewer of [first, second]) {
    await expect(viewer.stat('count')).toHaveText('10000');
    await expectReadouts(viewer, server);
    await expect(viewer.choice('Boxes')).toBeChecked();
    await expect(viewer.page.locator('.zoom-level')).toHaveText('4×');
  }

  await second.choice('Points').click();
  for (const viewer of [first, second]) {
    await expect(viewer.stat('count')).toHaveText('260');
    await expect(viewer.stat('pairs')).toHaveCount(0);
    await expect(viewer.param('strategy')).toHaveCount(0);
    await expect(viewer.page.locator('.zoom-level')).toHaveText('1×');
  }
});

test('a watcher who picks a scene gets it in a room of their own', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const viewer = await visit(server.url);
  await viewer.choice('Boxes').click();
  await viewer.button('Not now').click();
  await expect(viewer.choice('Points')).toBeChecked();

  await viewer.choice('Boxes').click();
  await viewer.button('Open my own room').click();
  await expect(viewer.stat('pairs')).toHaveText(/^\d+$/);
  await expect(viewer.page.getByText('In control')).toBeVisible();
  expect((await server.rpc('room.describe')).scene).toBe('points');
});

test('the query follows a click and a drag, and goes back to the centre', async ({ serve, visit }) => {
  const server = await serveBoxes(serve);
  const viewer = await visitBoxes(visit, server);
  const expectQuery = (box) =>
    expect
      .poll(async () => (await server.rpc('snapshot.get')).query)
      .toEqual(box.map((coordinate) => expect.closeTo(coordinate, 0)));
  await viewer.drag([420, 580], [420, 580]);
  await expectQuery([370, 530, 470, 630]);
  await viewer.drag([420, 580], [560, 450]);
  await expectQuery([510, 400, 610, 500]);
  await expectReadouts(viewer, server);
  await viewer.button('Centre query').click();
  await expectQuery([450, 450, 550, 550]);
});

test('the view follows a growing world, and a rejected strategy reverts', async ({ serve, visit }) => {
  const server = await serveBoxes(serve);
  const viewer = await visitBoxes(visit, server);
  await viewer.type('Boxes', '40000');
  await expect.poll(() => viewer.view).toEqual([1000, 1000, 8]);

  await viewer.choice('Scan').click();
  const rpcError = await server.rpc('params.set', { strategy: 'scan' }).catch((error) => error);
  await expect(viewer.page.locator('.toast')).toHaveText(`The server's limits do not allow that: ${rpcError.message}`);
  await expect(viewer.choice('Incremental')).toBeChecked();

  await viewer.button('Whole world').click();
  await expect.poll(() => viewer.view).toEqual([1000, 1000, 1]);
  await viewer.page.reload();
  await expect(viewer.page.locator('.zoom-level')).toHaveText('1×');
});

test('a pair search past its work budget shows a notice', async ({ serve, visit }) => {
  const server = await serve();
  await server.rpc('scene.set', { scene: 'boxes', params: { count: 200_000, max_depth: 1 } });
  const viewer = await visit(server.url);
  await expect(viewer.stat('pairs')).toHaveText('–');
  await expect(viewer.page.locator('#badges')).toContainText('work budget');
});
