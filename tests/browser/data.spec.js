import { readFile } from 'node:fs/promises';
import { pickFile, THREE_POINTS_CSV } from './support/files.js';
import { expect, screens, TOKEN, test } from './support/fixtures.js';
import { colors } from './support/page_object.js';

const MARKUP = '<img src=x onerror=alert(1)>';

/** A 12 x 12 lattice with two sets of columns that could be the position, then a row that has none. */
const LATTICE = [
  'name,x,y,lon,lat',
  ...Array.from(
    { length: 144 },
    (_, i) => `${i === 13 ? MARKUP : `p${i}`},${10 * (i % 12)},${10 * Math.floor(i / 12)},1,2`,
  ),
  'nowhere,,5,1,2',
].join('\n');
const FLIGHTS = 'bird,date,lon,lat\na,2015-01-01,10,50\nb,2015-01-01,-20,0\na,2015-07-01,15,10\nb,2015-12-31,-25,40\n';

async function drop({ page }, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([name, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    },
    [name, content],
  );
  await page.dispatchEvent('header', 'dragenter', { dataTransfer });
  await expect(page.getByText(/^Drop a CSV.*PNG/)).toBeVisible();
  await page.dispatchEvent('header', 'drop', { dataTransfer });
}

const load = (server, body) => fetch(`${server.url}data`, { method: 'PUT', body });

async function download(viewer, label) {
  await viewer.button('Export').click();
  const [file] = await Promise.all([viewer.page.waitForEvent('download'), viewer.button(label).click()]);
  await expect(viewer.page.getByRole('dialog')).toHaveCount(0);
  return readFile(await file.path());
}

/** The page shows the world as a unit square, with y down. */
const toUnitSquare = ([x0, y0, x1, y1], [x, y]) => [(x - x0) / (x1 - x0), (y1 - y) / (y1 - y0)];

const getRoomId = ({ page }) => new URL(page.url()).searchParams.get('room');

test('a dropped file prompts for its columns, and is shown, tuned, explained and exported', async ({
  serve,
  visit,
}) => {
  test.slow();
  const server = await serve();
  const viewer = await visit(server.url);
  const { page } = viewer;

  await drop(viewer, 'lattice.csv', LATTICE);
  await viewer.expectAccessible();
  await viewer.button('Open in a new room').click();
  await expect(page.getByRole('alert')).toContainText('Which columns hold the position?');
  await page.getByLabel('x or longitude').selectOption('x');
  await page.getByLabel('y or latitude').selectOption('y');
  await page.getByLabel('Id', { exact: true }).selectOption('name');
  await viewer.expectAccessible();
  await viewer.button('Load').click();

  const report = page.getByRole('region', { name: 'What was loaded' });
  await expect(report).toContainText('Loaded 144 points');
  await expect(report).toContainText('The column “name”');
  await expect(report).toContainText('Row 144 x is empty');
  await expect(viewer.stat('count')).toHaveText('144');
  await viewer.expectAccessible();
  await viewer.button('Close').click();
  expect((await server.rpc('room.describe')).scene).toBe('points');

  const rpc = (method, params) => server.rpc(method, params, { room: getRoomId(viewer) });
  const box = [0, 0, 20, 10];
  await rpc('params.set', { capacity: 4 });
  await rpc('query.set', { box: [-3, -3, 34, 14] });
  await expect(viewer.stat('found')).toHaveText('8');
  await expect(page.locator('.zoom-level')).toHaveText('1×');
  const { world } = await rpc('room.describe');
  const [hit, far, marked] = [
    [10, 0],
    [10, 100],
    [10, 10],
  ].map((position) => toUnitSquare(world, position));
  await expect.poll(() => viewer.getColors([hit, far])).toEqual([colors.found, colors.point]);

  await page.mouse.move(...(await viewer.locate([marked]))[0]);
  await expect(page.getByRole('tooltip')).toHaveText(`${MARKUP}x 10, y 10`);
  await expect(page.locator('#stage img')).toHaveCount(0);

  await page.getByRole('button', { name: /^Tune/ }).click();
  await expect(page.locator('[data-tuner="code"]')).toContainText(/\S/, { timeout: 40_000 });
  await page.keyboard.press('Escape');

  // Hits lie on this box's very edges, so the page must send the room's numbers back unrounded.
  await rpc('query.set', { box });
  await expect(viewer.stat('found')).toHaveText('6');
  const { steps } = await rpc('query.explain', { box });
  const stepDescription = page.locator('.step-description');
  await viewer.button('Explain').click();
  await expect(stepDescription).toContainText(`Entered Step 1 of ${steps.length}`);
  for (const { verdict } of steps.slice(1)) {
    await page.keyboard.press('ArrowRight');
    await expect(stepDescription.locator('b')).toHaveAttribute('data-verdict', verdict);
  }
  await expect(stepDescription).toContainText('does not touch this cell');
  await expect(page.locator('.total-found')).toHaveText('Found6');
  await viewer.button('Back').click();
  await expect(stepDescription).toContainText(`Step ${steps.length - 1} of`);
  await viewer.expectAccessible();
  await page.keyboard.press('Escape');
  await expect(viewer.button('Explain')).toBeFocused();

  const rows = String(await download(viewer, 'Hits as CSV'))
    .trim()
    .split(/\r?\n/);
  expect(
    rows
      .slice(1)
      .map((row) => row.split(',')[0])
      .sort(),
  ).toEqual([MARKUP, 'p0', 'p1', 'p12', 'p14', 'p2']);
  const { features } = JSON.parse(await download(viewer, 'Leaves as GeoJSON'));
  expect(features).toHaveLength(await viewer.readStat('leaves'));
  const png = await download(viewer, 'Picture as PNG');
  expect(png.readUInt32BE(16)).toBe(await viewer.canvas.evaluate((canvas) => canvas.width));
});

test('loaded data is discarded only after confirmation, and never by an invalid file', async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url);
  const { page } = viewer;
  const getItemCount = async () => (await server.rpc('room.describe')).data?.count;

  await pickFile(viewer, 'three.csv', THREE_POINTS_CSV);
  await viewer.button('Show to everyone here').click();
  await expect(viewer.stat('count')).toHaveText('3');

  await pickFile(viewer, 'broken.geojson', '{"type": "FeatureCollection", "features": [');
  await expect(page.getByRole('dialog')).toContainText('This room loses its 3 items');
  await viewer.button('Replace the data here').click();
  await expect(page.getByRole('alert')).toContainText(/JSON/);
  await viewer.button('OK').click();

  await viewer.choice('Points').click();
  await viewer.button('Keep the data').click();
  await expect(viewer.choice('Your data')).toBeChecked();
  expect(await getItemCount()).toBe(3);
  await viewer.choice('Points').click();
  await viewer.button('Discard').click();
  await expect(viewer.stat('count')).toHaveText('260');
});

test('a watcher on a phone sees the limits, cancels, and then plays a file with times', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const viewer = await visit(server.url, screens.portrait);
  const { page } = viewer;

  await pickFile(viewer, 'large.csv', 'x,y\n'.padEnd(8 * 2 ** 20 + 1, '1,2\n'));
  await expect(page.getByRole('alert')).toHaveText('The file has 8.1 MiB, and a guest may send 8 MiB.');
  await viewer.button('OK').tap();

  await page.route('**/data?*', () => {}, { times: 1 });
  await pickFile(viewer, 'stalled.csv', THREE_POINTS_CSV);
  await expect(page.getByRole('progressbar')).toBeVisible();
  await expect(page.getByRole('dialog')).toContainText('8 MiB and 50,000 items');
  await viewer.button('Cancel').tap();
  expect(getRoomId(viewer)).toBeNull();

  await pickFile(viewer, 'flights.csv', FLIGHTS);
  await expect(page.getByText('Row numbers, from 0')).toBeVisible();
  await viewer.button('Choose columns').tap();
  await page.getByLabel('Id', { exact: true }).selectOption('bird');
  await page.getByRole('dialog').getByLabel('Time').selectOption('date');
  await viewer.button('Load').tap();
  await expect(viewer.stat('count')).toHaveText('2');
  await viewer.button('Close').tap();

  const time = page.getByRole('slider', { name: 'Time' });
  await time.press('End');
  await expect(time).toHaveAttribute('aria-valuetext', 'Dec 31, 2015');
  await expect(viewer.button('Play the rows')).toBeVisible();
  const { world } = await server.rpc('room.describe', {}, { room: getRoomId(viewer) });
  await page.touchscreen.tap(...(await viewer.locate([toUnitSquare(world, [15, 10])]))[0]);
  await expect(page.getByRole('tooltip')).toHaveText('a10°N 15°E');
  await viewer.expectAccessible();
});

test('an empty room shows a placeholder, and live boxes of any size replace it', async ({ serve, visit }) => {
  const server = await serve({ args: ['--scene', 'data'] });
  const viewer = await visit(server.url, screens.landscape);
  await expect(viewer.button('Choose a file')).toBeInViewport({ ratio: 1 });
  await viewer.expectAccessible();

  await server.rpc('items.set', { items: [{ id: 'small', box: [0, 0, 2, 2] }] });
  await expect(viewer.stat('pairs')).toHaveText('0');
  await expect(viewer.button('Choose a file')).toBeHidden();
  const huge = [-1e308, 1, 1e308, 1e308];
  await server.rpc('items.update', { items: [{ id: 'huge', box: huge }] });
  await expect(viewer.stat('pairs')).toHaveText('1');
  const [, y0, , y1] = (await server.rpc('room.describe')).world;
  await viewer.page.touchscreen.tap(...(await viewer.locate([[0.5, (y1 / 2 - 2.5e307) / (y1 / 2 - y0 / 2)]]))[0]);
  await expect(viewer.page.getByRole('tooltip')).toContainText('huge');
});

test('explaining freezes the view, and never changes the room', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN, running: true });
  const tick = async () => (await server.rpc('stats.get')).tick;
  const viewer = await visit(server.url);
  const { page } = viewer;
  const captureCanvas = () => viewer.canvas.evaluate((canvas) => canvas.toDataURL());

  await viewer.button('Explain').click();
  await expect(page.locator('.step-description')).toContainText('Step 1 of');
  await page.keyboard.press('End');
  const frozenTick = await tick();
  await expect.poll(tick).toBeGreaterThan(frozenTick + 20);
  const before = await captureCanvas();
  await expect.poll(tick).toBeGreaterThan(frozenTick + 60);
  expect(await captureCanvas()).toBe(before);
  await page.keyboard.press('Escape');
  await expect.poll(() => viewer.readStat('tick')).toBeGreaterThan(frozenTick + 60);

  await page.goto(`${server.url}#token=${TOKEN}`);
  await expect(page.getByText('In control')).toBeVisible();
  await viewer.button('Explain').click();
  await expect(page.locator('.step-description')).toContainText('Step 1 of');
  await expect(page.getByText('The picture is held on your screen')).toBeVisible();
  expect(await server.rpc('room.describe')).toMatchObject({ paused: false, touring: true });
  await viewer.button('Close the explanation').click();

  await viewer.button('Pause').click();
  await expect(page.locator('[data-pace]')).toHaveText('Paused');
  await viewer.button('Explain').click();
  await expect(page.locator('.step-description')).toContainText('Step 1 of');
  await page.keyboard.press('End');
  await expect(page.locator('.total-found')).toHaveText(`Found${(await server.rpc('stats.get')).found}`);
});

test('a box dragged across ±180° finds the items on both sides', async ({ serve, visit }) => {
  const server = await serve();
  await load(server, 'lon,lat\n175,12\n-175,12\n-155,12\n100,12\n0,60\n');
  await server.rpc('query.set', { box: [80, -20, 120, 20] });
  const viewer = await visit(server.url);
  const { world } = await server.rpc('room.describe');
  const toMapPoint = (longitude) => toUnitSquare(world, [longitude, 12]);
  const expectBox = (box) =>
    expect.poll(async () => (await server.rpc('snapshot.get')).query).toEqual(box.map((x) => expect.closeTo(x, -0.5)));

  await viewer.drag(toMapPoint(100), toMapPoint(170));
  await expectBox([150, -20, -170, 20]);
  await expect(viewer.stat('found')).toHaveText('2');
  await expect
    .poll(() => viewer.getColors([175, -175, -155].map(toMapPoint)))
    .toEqual([colors.found, colors.found, colors.checked]);

  // The wrapped part at the opposite edge is draggable too.
  await viewer.drag(toMapPoint(-175), toMapPoint(-140));
  await expectBox([-175, -20, -135, 20]);
});

test('the first view leaves out a far outlier, and the report does not cover the controls', async ({
  serve,
  visit,
}) => {
  const server = await serve();
  const viewer = await visit(server.url, screens.portrait);
  const rows = Array.from({ length: 400 }, (_, i) => `${i % 20},${Math.floor(i / 20)}`);
  await pickFile(viewer, 'outlier.csv', ['x,y', ...rows, '1000,5'].join('\n'));
  await viewer.button('Show to everyone here').tap();
  await expect(viewer.page.getByRole('region', { name: 'What was loaded' })).toBeInViewport({ ratio: 0.99 });
  const { world, data } = await server.rpc('room.describe');
  expect(data).toMatchObject({ extent: [0, 0, 1000, 19], core: [0, 0, 19, 19] });
  await expect(viewer.page.locator('.zoom-level')).toHaveText(`${Math.round((0.8 * (world[2] - world[0])) / 19)}×`);
  await viewer.page.getByRole('switch', { name: 'Cell lines' }).uncheck();
});

test('times whose span overflows a double are positioned correctly', async ({ serve, visit }) => {
  const server = await serve();
  const body = 'id,t,x,y\na,-1.6e308,0,0\na,1.6e308,1,1\n';
  await fetch(`${server.url}data?format=csv&id=id&time=t`, { method: 'PUT', body });
  await server.rpc('sim.seek', { time: 8e307 });
  const time = (await visit(server.url)).page.getByRole('slider', { name: 'Time' });
  await expect(time).toHaveAttribute('aria-valuetext', '8e307');
  await expect(time).toHaveValue('375');
});
