import { expect, test } from './support/fixtures.js';
import { colors } from './support/page_object.js';
import { recordWebSocket } from './support/websocket_recorder.js';

test('every parameter of the schema has a control that sets it', async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url);
  await viewer.button('800').click();
  await viewer.param('capacity').press('ArrowRight');
  await viewer.param('max_depth').press('ArrowLeft');
  await viewer.param('query').uncheck();
  await viewer.page.getByRole('radio', { name: 'Grid' }).check();
  await viewer.page.getByRole('radio', { name: 'Uniform' }).check();
  await viewer.type('Speed', '0,25');
  await viewer.param('seed').fill('4294967295');
  await viewer.param('seed').press('Enter');
  await expect.poll(server.params).toEqual({
    count: 800,
    capacity: 5,
    max_depth: 6,
    query: false,
    index: 'grid',
    distribution: 'uniform',
    speed: 0.25,
    seed: 4294967295,
  });
});

test("an exact number can be typed, and a wrong one shows the server's message as text", async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url);
  await viewer.type('Points', '1,234');
  await expect(viewer.stat('count')).toHaveText('1234');
  await expect(viewer.param('count')).toHaveAttribute('aria-valuetext', '1,234');

  await viewer.type('Cell capacity', '0');
  await expect(viewer.page.locator('#notices')).toContainText(/capacity.*1024/);
  await expect(viewer.page.getByLabel('Cell capacity, exact value')).toHaveValue('4');
  await viewer.type('Cell capacity', 'many');
  await expect(viewer.page.locator('#notices')).toHaveText('Cell capacity must be a number.');
});

test('markup in a message from the server stays text', async ({ serve, visit }) => {
  const server = await serve();
  const markup = '<img src="icon.svg">';
  const beforeLoad = (page) =>
    page.routeWebSocket(/ws$/, (route) => {
      route.connectToServer().onMessage((message) => {
        const reply = typeof message === 'string' && JSON.parse(message);
        route.send(reply.error ? JSON.stringify({ ...reply, error: { ...reply.error, message: markup } }) : message);
      });
    });
  const viewer = await visit(server.url, { beforeLoad });
  await viewer.type('Cell capacity', '0');
  await expect(viewer.page.locator('#notices')).toHaveText(markup);
});

test('step, resume, pause and reset control the room', async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url);
  await viewer.button('Step').click();
  await expect(viewer.stat('tick')).toHaveText('201');
  await viewer.button('Resume').click();
  await expect.poll(() => viewer.readStat('tick')).toBeGreaterThan(210);
  await viewer.button('Pause').click();
  await expect(viewer.page.locator('[data-pace]')).toHaveText('Paused');
  await viewer.button('Reset').click();
  await expect(viewer.stat('tick')).toHaveText('0');
});

test('two clients drag one slider: neither jumps during its drag, and both end on one value', async ({
  serve,
  visit,
}) => {
  const server = await serve();
  const traffic = recordWebSocket();
  const draggingViewer = await visit(server.url, { beforeLoad: traffic.attach });
  const other = await visit(server.url);
  const slider = draggingViewer.param('capacity');
  const { x, y, width, height } = await slider.boundingBox();
  await draggingViewer.page.mouse.move(x + 0.1 * width, y + height / 2);
  await draggingViewer.page.mouse.down();
  await draggingViewer.page.mouse.move(x + 0.6 * width, y + height / 2, { steps: 12 });
  const draggedValue = await slider.inputValue();
  await expect(other.param('capacity')).toHaveValue(draggedValue);

  await other.param('capacity').press('End');
  await expect(draggingViewer.page.getByLabel('Cell capacity, exact value')).toHaveValue('1,024');
  await expect(slider).toHaveValue(draggedValue);

  await draggingViewer.page.mouse.up();
  for (const viewer of [draggingViewer, other])
    await expect(viewer.param('capacity')).toHaveAttribute('aria-valuetext', '1,024');
  expect((await server.params()).capacity).toBe(1024);
  expect(traffic.getCalls('params.set').map(({ params }) => params.capacity)).not.toContain(1024);
});

test('a burst of slider moves keeps one call in flight, and the last move wins', async ({ serve, visit }) => {
  const server = await serve();
  const traffic = recordWebSocket();
  const viewer = await visit(server.url, { beforeLoad: traffic.attach });
  await viewer.param('capacity').evaluate((slider) => {
    for (let stop = 4; stop < 16; stop++) {
      slider.value = stop;
      slider.dispatchEvent(new Event('input'));
    }
  });
  await expect.poll(() => traffic.getCalls('params.set').map(({ params }) => params.capacity)).toEqual([5, 16]);
  expect(traffic.getMaxInFlight('params.set')).toBe(1);
});

test('cell lines are a local setting that persists', async ({ serve, visit }) => {
  const server = await serve({ params: { query: false } });
  const [togglingViewer, other] = [await visit(server.url), await visit(server.url)];
  const rootLine = Array.from({ length: 49 }, (_, i) => [0.5, (i + 1) / 50]);
  const countBackgroundPixels = async (viewer) =>
    (await viewer.getColors(rootLine)).filter((color) => color === colors.world).length;
  await togglingViewer.page.getByRole('switch', { name: 'Cell lines' }).uncheck();
  await expect.poll(() => countBackgroundPixels(togglingViewer)).toBeGreaterThan(40);
  expect(await countBackgroundPixels(other)).toBe(0);
  await togglingViewer.page.reload();
  await expect(togglingViewer.page.getByRole('switch', { name: 'Cell lines' })).not.toBeChecked();
});

test('a Korean browser gets Korean throughout', async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url, { locale: 'ko-KR' });
  await expect(viewer.page.locator('html')).toHaveAttribute('lang', 'ko');
  await expect(viewer.page.getByRole('slider', { name: '셀 용량' })).toBeVisible();
  await expect(viewer.page.getByRole('radio', { name: '쿼드트리' })).toBeChecked();
  expect((await viewer.page.locator('body').innerText()).match(/[A-Za-z]{2,}/g)).toEqual(['quadscope']);
});

test('the page loads in under 40 KB, and fetches the plot only when it is opened', async ({ serve, visit }) => {
  const server = await serve({ running: true });
  const requests = [];
  const viewer = await visit(server.url, {
    beforeLoad: (page) => page.on('request', (request) => requests.push(request)),
  });
  const sizes = await Promise.all(requests.map((request) => request.sizes()));
  const bytes = sizes.reduce((sum, size) => sum + size.responseHeadersSize + size.responseBodySize, 0);
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(40_000);
  const plotRequests = () => requests.filter((request) => request.url().includes('plot')).length;
  expect(plotRequests()).toBe(0);

  await viewer.page.getByText('Live plot').click();
  const picture = () => viewer.page.locator('.plot canvas').evaluate((canvas) => canvas.toDataURL());
  const pictures = new Set();
  await expect.poll(async () => pictures.add(await picture()).size).toBeGreaterThan(2);
  expect(plotRequests()).toBe(1);
});

test('an overloaded room shows its tick rate, and the controls still respond', async ({ serve, visit }) => {
  const server = await serve({ params: { count: 10_000_000, max_depth: 14 }, args: ['--threads', '1'], running: true });
  const viewer = await visit(server.url);
  await expect(viewer.page.locator('[data-pace]')).toHaveText(/^Running at [\d.]+ of 60 ticks a second$/);
  await viewer.button('260').click();
  await expect(viewer.stat('count')).toHaveText('260');
});
