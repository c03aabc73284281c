import { expect, screens, TOKEN, test } from './support/fixtures.js';

const items = Array.from({ length: 400 }, (_, id) => ({ id, x: id % 20, y: Math.floor(id / 20) }));

async function serveGrid(serve, options) {
  const server = await serve(options);
  await server.rpc('items.set', { items });
  return server;
}

/** Runs the action that starts a measurement, and returns the server's result once the page shows it. */
async function waitForMeasurement(page, action) {
  const reply = page.waitForResponse((response) => response.request().postData()?.includes('index.tune'), {
    timeout: 60_000,
  });
  await action();
  const { result } = await (await reply).json();
  await expect(page.locator('[data-tuner="verdict"]')).toBeVisible();
  return result;
}

const openTuner = ({ page }, name = /^Tune/) =>
  waitForMeasurement(page, () => page.getByRole('button', { name }).click());

test('each workload has its own inputs, and is measured', async ({ serve, visit }) => {
  const viewer = await visit((await serveGrid(serve)).url, screens.desktop);
  const dialog = viewer.page.getByRole('dialog');
  const measure = () => waitForMeasurement(viewer.page, () => dialog.getByRole('button', { name: 'Measure' }).click());
  await openTuner(viewer);

  await dialog.getByLabel('Workload').selectOption('Nearest');
  await expect(dialog.getByLabel('Query size')).toBeHidden();
  await dialog.getByRole('spinbutton', { name: 'Neighbours' }).fill('3');
  expect(await measure()).toMatchObject({ workload: 'nearest', k: 3, hits: 3 });

  await dialog.getByLabel('Workload').selectOption('Pairs');
  await dialog.getByLabel('Distance').fill('1');
  // The edges of a grid of 20 x 20 points.
  expect(await measure()).toMatchObject({ workload: 'pairs', hits: 760 });
  await expect(dialog.getByText(/lists all pairs, and finds 760/)).toBeVisible();
});

test('the dialog shows the result, measures again, copies a line and applies it', async ({ serve, visit }) => {
  const server = await serveGrid(serve, { token: TOKEN, args: ['--private'] });
  const viewer = await visit(`${server.url}#token=${TOKEN}`, {
    ...screens.desktop,
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const { page } = viewer;
  const dialog = page.getByRole('dialog');
  const code = dialog.locator('[data-tuner="code"]');

  const first = await openTuner(viewer);
  await expect(dialog.locator('tbody tr')).toHaveCount(first.candidates.length);
  await expect(code).toHaveText(first.best.code);
  await expect(dialog.getByLabel('Queries for each rebuild')).toHaveAttribute('placeholder', '40 (auto)');
  await viewer.expectAccessible();

  await dialog.getByLabel('Query size').fill('0.5');
  await dialog.getByLabel('Queries for each rebuild').fill('5000');
  const second = await waitForMeasurement(page, () => page.keyboard.press('Enter'));
  expect([second.query_size, second.queries]).toEqual([0.5, 5000]);
  const winner = second.verdict.split(',')[0];
  await expect(dialog.locator('[data-tuner="verdict"]')).toHaveText(new RegExp(`^${winner}: .* 5,000 queries`));

  await dialog.getByRole('radio', { name: 'a quadtree of capacity 32', exact: true }).check();
  await dialog.getByRole('button', { name: 'Copy' }).click();
  await expect(viewer.button('Copied')).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    'quadscope::point_tree<double> points({.capacity = 32, .max_depth = 48});',
  );
  await viewer.button('Apply to the room').click();
  await expect(viewer.button('Applied')).toBeVisible();
  expect(await server.params()).toMatchObject({ capacity: 32, max_depth: 48 });

  await dialog.getByRole('radio', { name: 'a grid of capacity 4', exact: true }).check();
  await expect(dialog.getByText(/The room can't run this one/)).toBeVisible();
});

test('a watcher on a phone tunes, but can not apply', async ({ serve, visit }) => {
  const server = await serveGrid(serve, { token: TOKEN });
  const { url } = await server.rpc('room.share', { page_url: server.url });
  const viewer = await visit(url, screens.portrait);
  await openTuner(viewer);
  await expect(viewer.button('Apply to the room')).toBeDisabled();
  await expect(viewer.page.getByText('Applying takes control of this room.')).toBeVisible();
  for (const part of [viewer.page.getByRole('dialog'), viewer.page.locator('.ranking')]) {
    expect(await part.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  }
  await viewer.expectAccessible();
});

test('an error is shown, and the last result stays', async ({ serve, visit }) => {
  const server = await serveGrid(serve);
  const viewer = await visit(server.url, { ...screens.landscape, locale: 'ko' });
  await openTuner(viewer, /튜닝/);
  await server.rpc('items.remove', { ids: items.map(({ id }) => id) });
  await viewer.button('측정').click();
  const dialog = viewer.page.getByRole('dialog');
  await expect(dialog.getByRole('alert')).toHaveText('there are no items to tune for');
  await expect(dialog.locator('[data-tuner="verdict"]')).toHaveText(/^가장 빠른 것은 /);
  await viewer.expectAccessible();
});
