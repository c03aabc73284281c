import { quadtree } from 'd3-quadtree';
import { FrameReader } from '../../web_client/src/protocol/frame_reader.ts';
import { readHeader } from '../../web_client/src/protocol/header.ts';
import { PointsDecoder } from '../../web_client/src/protocol/points_frame.ts';
import { expect, screens, test } from './support/fixtures.js';
import { colors, getPoints, near } from './support/page_object.js';
import { startProxy } from './support/tcp_proxy.js';
import { recordWebSocket } from './support/websocket_recorder.js';

function decode(message) {
  const reader = new FrameReader(message);
  readHeader(reader);
  return new PointsDecoder().decode(reader);
}

function toWorldPoints({ window, pointLevel, layers }) {
  const toWorld = (tile, square) => tile / 2 ** window.level + (square + 0.5) / 2 ** pointLevel;
  return layers.flatMap(({ values, count }) =>
    Array.from({ length: count }, (_, i) => [toWorld(window.x, values[2 * i]), toWorld(window.y, values[2 * i + 1])]),
  );
}

const isInside =
  ([x0, y0, x1, y1]) =>
  ([x, y]) =>
    x >= x0 && x < x1 && y >= y0 && y < y1;

/** The largest distance from one of `points` to the nearest of `others`. */
function getMaxDistance(points, others) {
  const tree = quadtree(others);
  const gap = ([x, y]) => {
    const [u, v] = tree.find(x, y);
    return Math.hypot(x - u, y - v);
  };
  return Math.max(...points.map(gap));
}

const expectView = (viewer, view) => expect.poll(() => viewer.view).toEqual(near(view));

test('wheel, drag, keys and buttons move the view, which is kept in the address', async ({ serve, visit }) => {
  const server = await serve({ params: { query: false } });
  const traffic = recordWebSocket();
  const viewer = await visit(server.url, { beforeLoad: traffic.attach });
  expect(traffic.getCalls('stream.start')[0].params.view).toBeUndefined();

  await viewer.page.mouse.move(...(await viewer.locate([[0.3, 0.3]]))[0]);
  await viewer.page.mouse.wheel(0, -300);
  await expectView(viewer, [0.4, 0.4, 2]);
  await viewer.drag([0.5, 0.5], [0.4, 0.45]);
  await expectView(viewer, [0.5, 0.45, 2]);
  for (const key of ['d', '+', '+']) await viewer.canvas.press(key);
  await expectView(viewer, [0.55, 0.45, 4]);

  await viewer.page.reload();
  await viewer.button('Zoom in').click();
  await expectView(viewer, [0.55, 0.45, 8]);
  await viewer.button('Whole world').click();
  await expect(viewer.page).toHaveURL(server.url);
  await expect.poll(() => traffic.getCalls('view.set').at(-1).params.view).toBeNull();
});

test('a pinch zooms around the fingers', async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url, screens.portrait);
  const fingers = (spread) => [-spread, spread].map((offset) => [0.4 + offset, 0.5]);
  await viewer.swipe(fingers(0.1), fingers(0.3));
  await expect.poll(() => viewer.view[2]).toBeCloseTo(3, 1);
  expect(viewer.view[0]).toBeCloseTo(0.4 + 0.1 / 3, 1);
  expect((await server.rpc('room.describe')).touring).toBe(true);
});

test('a zoom shows at once, from the last frame', async ({ serve, visit }) => {
  const server = await serve({ params: { query: false } });
  const proxy = await startProxy(server);
  const viewer = await visit(proxy.url);
  const points = getPoints(await server.rpc('snapshot.get')).filter(isInside([0.3, 0.3, 0.7, 0.7]));
  proxy.dropAllData();
  await viewer.button('Zoom in').click();
  await expectView(viewer, [0.5, 0.5, 2]);
  expect(points.length).toBeGreaterThan(10);
  await expect.poll(() => viewer.getColors(points)).toEqual(points.map(() => colors.point));
  proxy.stop();
});

test('200,000 points show as density, and zoomed in lie within half a device pixel', async ({ serve, visit }) => {
  const server = await serve({ params: { count: 200_000, capacity: 16, max_depth: 12 } });
  await server.rpc('query.set', { box: [0.05, 0.05, 0.31, 0.25] });
  const expectedPoints = getPoints(await server.rpc('snapshot.get'));
  const traffic = recordWebSocket();
  const viewer = await visit(server.url, { ...screens.portrait, beforeLoad: traffic.attach });
  await expect.poll(() => traffic.frames.length).toBeGreaterThan(0);
  expect(decode(traffic.frames.at(-1)).density).not.toBeNull();

  // At tick 200 the first swarm is near (0.47, 0.70), and no swarm is near the other two positions.
  const channels = (color) => [0, 2, 4].map((offset) => Number.parseInt(color.slice(offset, offset + 2), 16));
  const positions = [
    [0.473, 0.703],
    [0.9, 0.1],
    [0.18, 0.15],
  ];
  const [swarm, sparse, hit] = (await viewer.getColors(positions)).map(channels);
  expect(swarm[2]).toBeGreaterThan(sparse[2] + 50);
  expect(hit[0]).toBeGreaterThan(hit[2]);

  for (const zoom of [12, 300]) {
    const center = expectedPoints.find(isInside([0.46, 0.69, 0.48, 0.71]));
    const frameCount = traffic.frames.length;
    await viewer.page.goto(`${server.url}#view=${center},${zoom}`);
    await expect.poll(() => traffic.frames.length).toBeGreaterThan(frameCount);
    const { view } = traffic.getCalls('view.set').at(-1).params;
    const pixel = (view[2] - view[0]) / (await viewer.canvas.evaluate((canvas) => canvas.width));
    const decoded = toWorldPoints(decode(traffic.frames.at(-1)));
    const nearby = expectedPoints.filter(isInside(view.map((edge, i) => edge + (i < 2 ? -pixel : pixel))));
    expect(getMaxDistance(expectedPoints.filter(isInside(view)), decoded) / pixel).toBeLessThanOrEqual(0.5);
    expect(getMaxDistance(decoded.filter(isInside(view)), nearby) / pixel).toBeLessThanOrEqual(0.5);
    await expect.poll(() => viewer.getColors([center])).toEqual([colors.point]);
  }
});
