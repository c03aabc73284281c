import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { sendHttpRequest } from '../integration/support/http.js';
import { expect, TOKEN, test } from './support/fixtures.js';

// The time of software WebGL is proportional to the pixel count.
const small = { viewport: { width: 700, height: 320 }, reducedMotion: 'reduce' };
const ROCKS = { args: ['--scene', 'rocks'] };

async function openRocks(visit, url, options = {}) {
  const viewer = await visit(url, { ...small, ...options });
  await expect(viewer.page.locator('.mesh-progress')).toBeHidden();
  return viewer;
}

/** The pixels of the middle of the canvas, where the large rock stands. */
async function captureCenter({ page, canvas }) {
  const { x, y, width, height } = await canvas.boundingBox();
  const clip = { x: x + width / 2 - 40, y: y + height / 2 - 30, width: 80, height: 60 };
  return PNG.sync.read(await page.screenshot({ clip })).data;
}

const difference = (one, other) => one.filter((value, i) => Math.abs(value - other[i]) > 12).length / one.length;

/** Resolves with the screenshot once it differs from `before`. */
async function waitForChange(viewer, before) {
  let picture;
  await expect
    .poll(async () => {
      picture = await captureCenter(viewer);
      return difference(before, picture);
    })
    .toBeGreaterThan(0.02);
  return picture;
}

test("the cycle is the room's, and a pinned stage and the wireframe are local", async ({ serve, visit }) => {
  const server = await serve(ROCKS);
  const viewer = await openRocks(visit, server.url);
  const caption = viewer.page.locator('.caption');
  const stats = await server.rpc('stats.get');
  for (const name of ['rocks', 'triangles', 'tick']) await expect(viewer.stat(name)).toHaveText(String(stats[name]));
  expect(await viewer.readStat('bake_ms')).toBeCloseTo(stats.bake_ms, 0);
  await expect(caption).toContainText('3. Cut');
  await viewer.expectAccessible();

  const cutPixels = await captureCenter(viewer);
  await server.rpc('sim.step', { ticks: 200 });
  await expect(caption).toContainText('5. Colour');
  const coloredPixels = await waitForChange(viewer, cutPixels);

  await viewer.choice('Cut').check();
  await server.rpc('sim.step', { ticks: 100 });
  await expect(viewer.stat('tick')).toHaveText('500');
  await expect(caption).toContainText('3. Cut');
  expect(difference(cutPixels, await waitForChange(viewer, coloredPixels))).toBe(0);
  await viewer.page.getByRole('switch', { name: 'Wireframe' }).check();
  await waitForChange(viewer, cutPixels);

  await viewer.choice('Cycle').check();
  await expect(caption).toContainText('1. Ball');
});

test('parameter changes load new rocks with a progress bar, and the download has them', async ({ serve, visit }) => {
  const server = await serve(ROCKS);
  const viewer = await openRocks(visit, server.url);
  const { page } = viewer;
  const first = await captureCenter(viewer);

  let releaseRequest;
  const released = new Promise((resolve) => {
    releaseRequest = resolve;
  });
  await page.route('**/rocks.bin*', (route) => released.then(() => route.continue()));
  await viewer.param('cuts').press('Home');
  await expect(page.getByRole('progressbar', { name: 'Loading rocks' })).toBeVisible();
  expect(difference(first, await captureCenter(viewer))).toBe(0);
  releaseRequest();
  await expect(page.getByRole('progressbar')).toBeHidden();
  const rounded = await waitForChange(viewer, first);

  await viewer.button('New rocks').click();
  await waitForChange(viewer, rounded);
  expect(await server.params()).toMatchObject({ cuts: 0 });
  expect((await server.params()).seed).not.toBe(1);

  const [download] = await Promise.all([page.waitForEvent('download'), viewer.button('Download glTF').click()]);
  expect(download.suggestedFilename()).toBe('rocks.glb');
  expect(readFileSync(await download.path()).equals((await sendHttpRequest(server, '/rocks.glb')).bytes)).toBe(true);
});

test('rendering resumes after a lost context, and leaving the scene frees it', async ({ serve, visit }) => {
  const server = await serve(ROCKS);
  const viewer = await openRocks(visit, server.url);
  const before = await captureCenter(viewer);
  const context = await viewer.canvas.evaluateHandle((canvas) => canvas.getContext('webgl2'));
  const contextExtension = await context.evaluateHandle((gl) => gl.getExtension('WEBGL_lose_context'));

  await contextExtension.evaluate((extension) => extension.loseContext());
  await expect(viewer.page.getByText('reset its graphics')).toBeVisible();
  await contextExtension.evaluate((extension) => extension.restoreContext());
  await expect(viewer.page.getByText('reset its graphics')).toBeHidden();
  await expect.poll(async () => difference(before, await captureCenter(viewer))).toBe(0);

  await server.rpc('scene.set', { scene: 'points' });
  await expect(viewer.stat('count')).toHaveText('260');
  expect(await context.evaluate((gl) => gl.isContextLost())).toBe(true);
});

test('without WebGL the page says so, and a watcher is still offered new rocks in a copy', async ({ serve, visit }) => {
  const server = await serve({ ...ROCKS, token: TOKEN });
  const beforeLoad = (page) =>
    page.addInitScript(() => {
      HTMLCanvasElement.prototype.getContext = () => null;
    });
  const viewer = await visit(server.url, { ...small, beforeLoad });
  await expect(viewer.page.getByText('needs WebGL 2')).toBeVisible();
  await viewer.button('New rocks').click();
  await expect(viewer.button('Play in a copy')).toBeVisible();
  expect((await server.params()).seed).toBe(1);
});
