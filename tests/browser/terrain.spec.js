import { PNG } from 'pngjs';
import { encodeGrayPng } from '../integration/support/png.js';
import { pickFile, THREE_POINTS_CSV } from './support/files.js';
import { expect, screens, small, TOKEN, test } from './support/fixtures.js';
import { recordWebSocket } from './support/websocket_recorder.js';

const SIDE = 64;
/** Over the middle, looking toward +x, so that the half of lesser x is culled. */
const EASTWARD = { position: [32, 16, 32], target: [64, 0, 32] };

async function serveTerrain(serve, { params, ...options } = {}) {
  const server = await serve({ args: ['--scene', 'terrain'], params: { size: SIDE + 1, ...params }, ...options });
  await server.rpc('camera.set', EASTWARD);
  return { ...server, camera: async () => (await server.rpc('snapshot.get')).camera };
}

/** The canvas as it is on the screen, without its focus ring and what lies over it. */
async function captureCanvas({ page, canvas }) {
  const { x, y, width, height } = await canvas.boundingBox();
  const clip = { x: x + 4, y: y + 4, width: width - 8, height: height - 8 };
  await page.evaluate(() => {
    for (const cover of document.querySelectorAll('.overlay, #map')) cover.style.opacity = 0;
  });
  const image = PNG.sync.read(await page.screenshot({ clip, scale: 'css' }));
  await page.evaluate(() => {
    for (const cover of document.querySelectorAll('.overlay, #map')) cover.style.opacity = '';
  });
  return image;
}

function getPixelFraction({ data, width, height }, matches) {
  let count = 0;
  for (let offset = 0; offset < data.length; offset += 4) count += matches(data.subarray(offset, offset + 3), offset);
  return count / (width * height);
}

/** Sunlit ground has a warm hue. The background, the water and culled ground are all blue. */
const getLitFraction = async (viewer) =>
  getPixelFraction(await captureCanvas(viewer), ([red, green, blue]) => Math.max(red, green) > blue + 20);

const getDifference = (first, other) =>
  getPixelFraction(first, (color, offset) =>
    color.some((channel, i) => Math.abs(channel - other.data[offset + i]) > 8),
  );

/** The brightness of the map's 2D canvas at a position in fractions of the terrain's side. */
const getMapBrightness = (canvas, position) =>
  canvas.evaluate((map, [x, z]) => {
    const span = Math.min(map.width, map.height);
    const [left, top] = [(map.width - span) / 2 + x * span, (map.height - span) / 2 + z * span];
    const { data } = map.getContext('2d').getImageData(left - 2, top - 2, 4, 4);
    return data.reduce((sum, channel, i) => (i % 4 < 3 ? sum + channel : sum), 0) / 48;
  }, position);

async function openTerrain(visit, url, options = {}) {
  const viewer = await visit(url, { ...small, ...options });
  await expect(viewer.page.locator('[data-loading]')).toBeEmpty();
  return viewer;
}

async function expectStats(viewer, server) {
  const stats = await server.rpc('stats.get');
  for (const name of ['tick', 'cells', 'cells_kept', 'nodes_tested', 'patches', 'triangles']) {
    await expect(viewer.stat(name), name).toHaveText(String(stats[name]));
  }
  for (const name of ['cull_us', 'lod_us', 'walk_us', 'scan_us']) {
    expect(Math.abs((await viewer.readStat(name)) - stats[name]), name).toBeLessThanOrEqual(1);
  }
}

async function drag({ page }, canvas, from, to) {
  const { x, y, width, height } = await canvas.boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + to[0] * width, y + to[1] * height, { steps: 3 });
  await page.mouse.up();
}

test('each culling mode shows in the picture, the map and the readouts', async ({ serve, visit }) => {
  const server = await serveTerrain(serve);
  const viewer = await openTerrain(visit, server.url);
  const behindCamera = () => getMapBrightness(viewer.page.locator('#map'), [0.3, 0.42]);
  await expectStats(viewer, server);
  await expect.poll(() => getLitFraction(viewer)).toBeGreaterThan(0.01);
  const [culledLitFraction, culledMap] = [await getLitFraction(viewer), await behindCamera()];

  await viewer.choice('Tree only').click();
  await expect(viewer.stat('cells_kept')).toHaveText(String(SIDE ** 2));
  await expectStats(viewer, server);
  expect(await getLitFraction(viewer)).toBeGreaterThan(1.5 * culledLitFraction);
  expect(await behindCamera()).toBeGreaterThan(1.5 * culledMap);
  await viewer.button('Camera').click();
  const whole = await captureCanvas(viewer);

  // Culling removes nothing that is visible to the camera.
  for (const [label, culling] of Object.entries({ Scan: 'scan', Frustum: 'frustum' })) {
    await viewer.choice(label).click();
    await expect.poll(async () => (await server.params()).culling).toBe(culling);
    await expectStats(viewer, server);
    expect(await viewer.readStat('cells_kept')).toBeLessThan(SIDE ** 2 / 2);
    expect(getDifference(whole, await captureCanvas(viewer))).toBeLessThan(0.01);
  }
  await viewer.page.getByRole('switch', { name: 'Wireframe' }).check();
  await expect.poll(async () => getDifference(whole, await captureCanvas(viewer))).toBeGreaterThan(0.1);
  await viewer.expectAccessible();
});

test("orbiting is local, and camera input moves the room's camera", async ({ serve, visit }) => {
  const server = await serveTerrain(serve);
  const traffic = recordWebSocket();
  const viewer = await openTerrain(visit, server.url, { beforeLoad: traffic.attach });
  const first = await captureCanvas(viewer);
  await drag(viewer, viewer.canvas, [0.3, 0.4], [0.5, 0.4]);
  await expect.poll(async () => getDifference(first, await captureCanvas(viewer))).toBeGreaterThan(0.1);
  await viewer.canvas.press('0');
  await expect.poll(async () => getDifference(first, await captureCanvas(viewer))).toBe(0);
  expect(traffic.getCalls('camera.set')).toEqual([]);

  const position = async () => (await server.camera()).position.map(Math.round);
  await drag(viewer, viewer.page.locator('#map'), [0.5, 0.5], [0.25, 0.75]);
  await expect.poll(position).toEqual([16, 16, 48]);

  await viewer.button('Camera').click();
  await viewer.canvas.press('w');
  await expect.poll(position).toEqual([17, 15, 48]);
  // Dragging to the left turns the camera to its right, which is toward +z.
  await drag(viewer, viewer.canvas, [0.5, 0.4], [0.1, 0.4]);
  await expect.poll(async () => (await server.camera()).target[2]).toBeGreaterThan(52);
  expect(traffic.getMaxInFlight('camera.set')).toBe(1);

  await viewer.button('Resume tour').click();
  await expect(viewer.button('Resume tour')).toBeDisabled();
  expect((await server.rpc('room.describe')).touring).toBe(true);
});

test('touch input orbits and zooms in the orbit view, and moves the first-person camera', async ({ serve, visit }) => {
  const server = await serveTerrain(serve, { params: { culling: 'tree_only' } });
  const viewer = await openTerrain(visit, server.url, { hasTouch: true });
  const fingers = (gap) => [0.4 - gap, 0.4 + gap].map((x) => [x, 0.6]);
  const first = await captureCanvas(viewer);
  await viewer.swipe([[0.3, 0.6]], [[0.6, 0.6]]);
  await expect.poll(async () => getDifference(first, await captureCanvas(viewer))).toBeGreaterThan(0.1);
  const far = await getLitFraction(viewer);
  await viewer.swipe(fingers(0.1), fingers(0.2));
  await expect.poll(() => getLitFraction(viewer)).toBeGreaterThan(1.5 * far);

  await viewer.button('Camera').tap();
  await viewer.swipe(fingers(0.1), fingers(0.2));
  await expect.poll(async () => (await server.camera()).position[0]).toBeGreaterThan(35);
});

test('a watcher of a private server gets the heights, and a copy to control the camera', async ({ serve, visit }) => {
  const server = await serve({ args: ['--scene', 'terrain', '--private'], params: { size: 17 }, token: TOKEN });
  const { url } = await server.rpc('room.share', { page_url: server.url });
  const viewer = await openTerrain(visit, url);
  await viewer.page.locator('#map').press('ArrowLeft');
  await expect(viewer.button('Play in a copy')).toBeVisible();
  expect((await server.rpc('room.describe')).touring).toBe(true);
});

test('three.js loads with the scene, which survives a lost context and frees it on leaving', async ({
  serve,
  visit,
}) => {
  const server = await serve();
  const scripts = [];
  const beforeLoad = (page) =>
    page.on('response', (response) => response.url().endsWith('.js') && scripts.push(response.text()));
  const hasThree = async () => (await Promise.all(scripts)).some((source) => source.includes('WebGLRenderer'));
  const viewer = await visit(server.url, { ...small, beforeLoad });
  expect(await hasThree()).toBe(false);

  await server.rpc('scene.set', { scene: 'terrain', params: { size: SIDE + 1, culling: 'tree_only' } });
  await expect(viewer.stat('cells')).toHaveText(String(SIDE ** 2));
  await expect(viewer.page.locator('[data-loading]')).toBeEmpty();
  expect(await hasThree()).toBe(true);
  await expect.poll(() => getLitFraction(viewer)).toBeGreaterThan(0.03);
  const before = await captureCanvas(viewer);

  const context = await viewer.canvas.evaluateHandle((canvas) => canvas.getContext('webgl2'));
  const draws = await context.evaluateHandle((gl) => {
    const calls = [];
    for (const name of ['drawArrays', 'drawElements', 'drawElementsInstanced']) {
      const draw = gl[name].bind(gl);
      gl[name] = (...args) => calls.push(name) && draw(...args);
    }
    return calls;
  });
  await viewer.button('Zoom in').click();
  await expect.poll(async () => getDifference(before, await captureCanvas(viewer))).toBeGreaterThan(0.1);
  // One change causes one render: ground, walls, water, sky, the frustum and its apex.
  expect(await draws.jsonValue()).toHaveLength(6);
  await viewer.button('First view').click();

  const contextExtension = await context.evaluateHandle((gl) => gl.getExtension('WEBGL_lose_context'));
  await contextExtension.evaluate((extension) => extension.loseContext());
  await expect(viewer.page.getByText('The browser has reset its graphics')).toBeVisible();
  await contextExtension.evaluate((extension) => extension.restoreContext());
  await expect.poll(async () => getDifference(before, await captureCanvas(viewer))).toBe(0);

  await viewer.choice('Points').click();
  await expect(viewer.stat('count')).toHaveText('260');
  expect(await context.evaluate((gl) => gl.isContextLost())).toBe(true);
  await expect(viewer.page.locator('#map')).toHaveCount(0);
});

for (const [name, screen] of Object.entries(screens)) {
  test(`without WebGL the map is the main view, and the page says why: ${name}`, async ({ serve, visit }) => {
    const server = await serveTerrain(serve);
    const requestedUrls = [];
    const beforeLoad = (page) => {
      page.on('request', (request) => /heights\.bin/.test(request.url()) && requestedUrls.push(new URL(request.url())));
      return page.addInitScript(() => {
        const { getContext } = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.getContext = function (kind, options) {
          return kind === '2d' ? getContext.call(this, kind, options) : null;
        };
      });
    };
    const viewer = await openTerrain(visit, server.url, { ...screen, beforeLoad });
    await expect(viewer.page.getByRole('note')).toHaveText(/WebGL/);
    await viewer.expectSharp(screen.deviceScaleFactor);
    const ahead = await getMapBrightness(viewer.canvas, [0.8, 0.55]);
    expect(ahead).toBeGreaterThan(1.3 * (await getMapBrightness(viewer.canvas, [0.2, 0.55])));
    expect(requestedUrls.map((url) => url.searchParams.get('size'))).toEqual(['1025']);
    for (const shown of [
      viewer.canvas,
      viewer.stat('cells_kept'),
      viewer.stat('cull_us'),
      viewer.choice('Your data'),
    ]) {
      await expect(shown).toBeInViewport({ ratio: 1 });
    }
  });
}

test('a PNG dropped on the page becomes the terrain, until noise is chosen again', async ({ serve, visit }) => {
  const server = await serveTerrain(serve, { params: { culling: 'tree_only' } });
  const viewer = await openTerrain(visit, server.url);
  const ramp = encodeGrayPng(20, 30, (x) => 13 * x);
  const noise = await captureCanvas(viewer);
  const dataTransfer = await viewer.page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], 'ramp.png', { type: 'image/png' }));
      return transfer;
    },
    [...ramp],
  );
  await viewer.canvas.dispatchEvent('drop', { dataTransfer });
  await viewer.page.locator('[aria-describedby="where-here"]').click();

  await expect(viewer.stat('cells')).toHaveText(String(32 ** 2));
  await expect(viewer.page.getByText('ramp.png, 20 × 30 pixels.')).toBeAttached();
  await expect.poll(async () => getDifference(noise, await captureCanvas(viewer))).toBeGreaterThan(0.15);

  await viewer.choice('Points').click();
  await expect(viewer.page.getByRole('dialog')).toContainText('lose its uploaded height image');
  await viewer.button('Keep the data').click();
  await expect(viewer.choice('Terrain')).toBeChecked();
  await pickFile(viewer, 'three.csv', THREE_POINTS_CSV);
  await expect(viewer.page.getByRole('dialog')).toContainText('This room loses its uploaded height image');
  await viewer.page.keyboard.press('Escape');

  await viewer.button('Use noise').click();
  await viewer.button('Discard').click();
  await expect(viewer.button('Use noise')).toBeHidden();
  expect((await server.rpc('room.describe')).terrain.image).toBeNull();
});
