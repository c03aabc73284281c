import { expect, screens, small, test } from './support/fixtures.js';
import { colors, getPoints } from './support/page_object.js';

for (const [name, screen] of Object.entries(screens)) {
  test.describe(name, () => {
    test('a paused room is drawn at once, sharp, with the readouts of stats.get', async ({ serve, visit }) => {
      const server = await serve();
      await server.rpc('query.set', { box: [0.3, 0.3, 0.7, 0.7] });
      const viewer = await visit(server.url, screen);
      const stats = await server.rpc('stats.get');
      await viewer.expectStats(stats);
      await expect(viewer.page.locator('.stat-checked')).toHaveText(`Checked ${stats.checked} / 260`);
      expect(Math.abs((await viewer.readStat('build_us')) - stats.build_us)).toBeLessThanOrEqual(1);
      expect(Math.abs((await viewer.readStat('query_us')) - stats.query_us)).toBeLessThanOrEqual(1);
      await viewer.expectSharp(screen.deviceScaleFactor);

      // Dots overlap each other and the query's outline, so not every one shows its own colour.
      const snapshot = await server.rpc('snapshot.get');
      const drawn = await viewer.getColors(getPoints(snapshot));
      const countPixels = (color) => drawn.filter((pixel) => pixel === color).length;
      expect(countPixels(colors.found)).toBeGreaterThan(0.8 * stats.found);
      expect(countPixels(colors.checked)).toBeGreaterThan(0.5 * (stats.checked - stats.found));
      expect(countPixels(colors.point)).toBeGreaterThan(0.8 * (stats.count - stats.checked));

      for (const shown of [viewer.canvas, ...['leaves', 'count', 'checked', 'found'].map((id) => viewer.stat(id))]) {
        await expect(shown).toBeInViewport({ ratio: 1 });
      }
      await expect(viewer.button('Whole world')).toBeInViewport({ ratio: 1 });
      await expect(viewer.button('Share')).toBeInViewport({ ratio: 1 });
      await viewer.expectAccessible();
    });

    test('a slider moved on one page changes another', async ({ serve, visit }) => {
      const server = await serve();
      const [mover, other] = [await visit(server.url, screen), await visit(server.url, screen)];
      const slider = mover.param('count');
      const { width, height } = await slider.boundingBox();
      await slider[screen.hasTouch ? 'tap' : 'click']({ position: { x: 0.3 * width, y: height / 2 } });

      await expect.poll(async () => (await server.params()).count).toBeGreaterThan(260);
      const { count } = await server.params();
      await expect(other.stat('count')).toHaveText(String(count));
      await expect(other.param('count')).toHaveAttribute('aria-valuetext', count.toLocaleString('en'));
      await expect(other.param('count')).toHaveValue(await slider.inputValue());
      await expect(other.stat('viewers')).toHaveText('2');
    });

    test('the page reconnects after a restart, with the new state', async ({ serve, visit }) => {
      const first = await serve();
      const viewer = await visit(first.url, screen);
      await first.stop();
      await viewer.expectConnection('reconnecting');
      await expect(viewer.page.getByRole('status')).toHaveText(/^Reconnecting… \(.+\)$/);

      const second = await serve({ port: first.port, params: { count: 800, capacity: 9 } });
      await viewer.expectConnection('live', { timeout: 5000 });
      await viewer.expectStats(await second.rpc('stats.get'));
      await expect(viewer.param('capacity')).toHaveAttribute('aria-valuetext', '9');
    });
  });
}

/** Runs in the page: the parts of the bars that are cut off. */
function findOverflowingElements() {
  return [...document.querySelectorAll('header, #tools, #actions, #scenes, .headline')].flatMap((bar) => {
    const edge = Math.min(bar.getBoundingClientRect().right, innerWidth) + 0.5;
    const parts = [...bar.querySelectorAll('button, label, .stat, .role, h1')];
    const isOverflowing = (part) =>
      part.getBoundingClientRect().right > edge || part.scrollWidth > part.clientWidth + 1;
    return parts.filter(isOverflowing).map((part) => `${part.textContent} at ${innerWidth}`);
  });
}

for (const locale of ['en-US', 'ko-KR']) {
  test(`no bar overflows in any scene: ${locale}`, async ({ serve, visit }) => {
    const server = await serve();
    // Only the layout matters here, and software WebGL is slow.
    const beforeLoad = (page) =>
      page.addInitScript(() => {
        for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
          WebGL2RenderingContext.prototype[name] = () => {};
        }
      });
    const { page } = await visit(server.url, { ...small, locale, beforeLoad });
    const scenes = { points: {}, boxes: { count: 1000 }, terrain: { size: 65 }, rocks: {} };
    const overflowing = [];
    for (const [scene, params] of Object.entries(scenes)) {
      await server.rpc('scene.set', { scene, params });
      if (['points', 'boxes'].includes(scene)) await server.rpc('query.set', { point: [0.5, 0.5], k: 100 });
      await expect(page.locator(`[data-scene=${scene}] [data-stat=tick]`)).toHaveText('0');
      for (const [width, height] of [
        [360, 640],
        [390, 844],
        [844, 390],
        [1100, 600],
        [1240, 600],
      ]) {
        await page.setViewportSize({ width, height });
        overflowing.push(...(await page.evaluate(findOverflowingElements)).map((part) => `${scene}: ${part}`));
      }
    }
    expect(overflowing).toEqual([]);
  });
}
