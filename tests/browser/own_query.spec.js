import { expect, TOKEN, test } from './support/fixtures.js';
import { recordWebSocket } from './support/websocket_recorder.js';

/** Runs in the page. Keeps the last dashed outline as `drawnOutline`: [x0, y0, x1, y1] in the window's CSS pixels. */
function recordOutline() {
  const { prototype } = CanvasRenderingContext2D;
  let bounds;
  const observeMethod = (name, observer) => {
    const original = prototype[name];
    prototype[name] = function (...args) {
      observer.apply(this, args);
      return original.apply(this, args);
    };
  };
  observeMethod('rect', (x, y, width, height) => {
    bounds = [x, y, x + width, y + height];
  });
  observeMethod('arc', (x, y, radius) => {
    bounds = [x - radius, y - radius, x + radius, y + radius];
  });
  observeMethod('setLineDash', function () {
    const { left, top } = this.canvas.getBoundingClientRect();
    window.drawnOutline = bounds?.map((value, index) => value + (index % 2 ? top : left));
  });
}

const TOOLS = [
  { label: 'Box', method: 'query.box', target: [0.3, 0.7] },
  { label: 'Circle', method: 'query.circle', target: [0.7, 0.3] },
  { label: 'Nearest', method: 'query.nearest', target: [0.35, 0.65] },
];

const expectPixels = (coordinates) => coordinates.map((coordinate) => expect.closeTo(coordinate, -0.5));

/** Opens Explain and checks it against the outline and the Found value. Returns the shape and its traversal. */
async function checkExplanation(viewer, traffic) {
  const { page } = viewer;
  await viewer.button('Explain').click();
  await expect(page.locator('.step-description')).toContainText('Step 1 of');
  await page.keyboard.press('End');
  const { id, params } = traffic.getCalls('query.explain').at(-1);
  const { limit: _, ...shape } = params;
  const traversal = traffic.messages.find((message) => !message.sent && message.id === id).result;
  await expect(page.locator('.total-found')).toHaveText(`Found${traversal.found}`);
  await expect(viewer.stat('found')).toHaveText(String(traversal.found));
  await expect(viewer.stat('tick')).toHaveText(String(traversal.tick));

  const [x, y] = shape.center ?? shape.point ?? [];
  const [x0, y0, x1, y1] = shape.box ?? [x - shape.radius, y - shape.radius, x + shape.radius, y + shape.radius];
  // The radius of a nearest query is a result, so only its centre is compared.
  const expected = await viewer.locate(
    shape.point
      ? [shape.point]
      : [
          [x0, y0],
          [x1, y1],
        ],
  );
  const readOutline = async () => {
    const outline = await page.evaluate(() => window.drawnOutline);
    return shape.point ? [(outline[0] + outline[2]) / 2, (outline[1] + outline[3]) / 2] : outline;
  };
  await expect.poll(readOutline).toEqual(expectPixels(expected.flat()));
  await page.keyboard.press('Escape');
  return { shape, walk: traversal };
}

for (const role of ['watcher', 'controller']) {
  test(`a ${role}'s drawn query, Found and Explain agree for every shape, running and paused`, async ({
    serve,
    visit,
  }) => {
    const server = await serve({ token: TOKEN, params: { count: 1000 }, running: true });
    const traffic = recordWebSocket();
    const viewer = await visit(role === 'controller' ? `${server.url}#token=${TOKEN}` : server.url, {
      viewport: { width: 900, height: 480 },
      beforeLoad: (page) => {
        traffic.attach(page);
        return page.addInitScript(recordOutline);
      },
    });
    await test.step('the touring box', () => checkExplanation(viewer, traffic));

    for (const isPaused of [false, true]) {
      if (isPaused) {
        await server.rpc('sim.pause');
        await expect(viewer.page.locator('[data-pace]')).toHaveText('Paused');
      }
      for (const { label, method, target } of TOOLS) {
        await test.step(`${label}, ${isPaused ? 'paused' : 'running'}`, async () => {
          // From a known position, since a click inside the query would not move it.
          await viewer.button(label).click();
          await viewer.drag([0.02, 0.02], [0.02, 0.02]);
          await viewer.drag(target, target);
          const { shape, walk: traversal } = await checkExplanation(viewer, traffic);
          const { box } = shape;
          const center = box ? [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2] : (shape.center ?? shape.point);
          expect(center).toEqual(target.map((coordinate) => expect.closeTo(coordinate, 2)));
          if (isPaused) expect(traversal.found).toBe((await server.rpc(method, shape)).ids.length);
        });
      }
    }
    expect(traffic.messages.filter(({ error }) => error)).toEqual([]);
    expect((await server.rpc('room.describe')).touring).toBe(role === 'watcher');
  });
}
