// The keyboard alone, with reduced motion. `npm run test:firefox` runs this file in Firefox.
import { expect, screens, small, TOKEN } from './support/fixtures.js';
import { test } from './support/keyboard_driver.js';

const LATTICE = ['x,y', ...Array.from({ length: 400 }, (_, i) => `${i % 20},${Math.floor(i / 20)}`)].join('\n');

const SCENES = {
  points: { slider: 'Cell capacity', param: 'capacity' },
  boxes: { slider: 'Cell capacity', param: 'capacity', params: { count: 1000 } },
  terrain: { slider: 'Speed', param: 'speed', params: { size: 65 } },
  rocks: { slider: 'Speed', param: 'speed' },
  data: { slider: 'Cell capacity', param: 'capacity' },
};

const countColors = (pixels) =>
  new Set(Uint32Array.from({ length: pixels.length / 4 }, (_, i) => pixels.readUInt32BE(4 * i)));

/** Runs in the page. Counts its draw requests during five animation frames, and lists its CSS animations. */
async function measureMotion() {
  const request = window.requestAnimationFrame;
  let draws = 0;
  window.requestAnimationFrame = (draw) => ++draws && request(draw);
  for (let frame = 0; frame < 5; frame++) await new Promise(request);
  window.requestAnimationFrame = request;
  const animated = [...document.querySelectorAll('*')].filter((element) => {
    const { transitionDuration, animationName } = getComputedStyle(element);
    return transitionDuration !== '0s' || animationName !== 'none';
  });
  return { draws, animated: animated.map((element) => element.outerHTML) };
}

for (const [scene, { slider, param, params }] of Object.entries(SCENES)) {
  test(`${scene}: Tab shows each control in turn, keys work, and a paused page is idle`, async ({
    serve,
    openWithKeyboard,
  }) => {
    const server = await serve({ args: ['--scene', scene], params });
    if (scene === 'data') await fetch(`${server.url}data`, { method: 'PUT', body: LATTICE });
    const keyboard = await openWithKeyboard(server.url, small.viewport);
    // A blank canvas has one colour, and the world's background without items has three.
    await expect.poll(async () => countColors(await keyboard.captureCenter()).size).toBeGreaterThan(5);
    await expect.poll(() => keyboard.page.evaluate(measureMotion)).toEqual({ draws: 0, animated: [] });

    const stops = await keyboard.listTabStops();
    expect(stops.length).toBeGreaterThan(15);
    for (const name of stops) {
      await keyboard.press('Tab');
      await keyboard.expectFocus(name);
    }

    const before = (await server.params())[param];
    await keyboard.activate(slider, 'ArrowRight');
    await expect.poll(async () => (await server.params())[param]).toBeGreaterThan(before);
    await keyboard.activate('Resume', 'Enter');
    await keyboard.expectFocus('Pause');
    await keyboard.press(' ');
    await keyboard.expectFocus('Resume');

    await expect.poll(() => keyboard.page.evaluate(measureMotion)).toEqual({ draws: 0, animated: [] });
    const picture = await keyboard.captureCenter();
    await keyboard.activate(stops[1], '+');
    await expect.poll(async () => picture.equals(await keyboard.captureCenter())).toBe(false);
    if (scene !== 'terrain') return;
    await keyboard.activate(stops[2], 'ArrowLeft');
    await keyboard.activate('Resume tour');
    await keyboard.expectText('#tools [aria-disabled=false]').toBe('Resume tour');
    expect((await server.rpc('room.describe')).touring).toBe(false);
  });
}

test('a file is opened, queried, explained and tuned, and the focus is never lost', async ({
  serve,
  openWithKeyboard,
}) => {
  const server = await serve();
  const keyboard = await openWithKeyboard(server.url, screens.desktop.viewport);
  const [, world] = await keyboard.listTabStops();

  await keyboard.openFile(test.info().outputPath('lattice.csv'), LATTICE);
  await keyboard.expectFocus('Open in a new room');
  await keyboard.activate('Show to everyone here', 'Enter');
  await keyboard.expectFocus('What was loaded');
  await keyboard.expectText('[data-stat=count]').toBe('400');
  await keyboard.activate('Close', 'Enter');
  await keyboard.expectFocus('Open file');

  await server.rpc('query.set', { box: [0.9, 0.9, 3.9, 3.9] });
  await keyboard.expectText('[data-stat=found]').toBe('9');
  await keyboard.activate(world, 'ArrowRight', 'Shift+ArrowRight', 'Shift+ArrowRight', 'Shift+ArrowRight');
  await keyboard.expectText('[data-stat=found]').toBe('12');
  await keyboard.activate('Zoom in', 'Enter');
  await keyboard.activate('Whole world', 'Enter');
  await keyboard.expectFocus('Whole world');

  await keyboard.activate('Explain', 'Enter');
  await keyboard.expectText('.step-heading').toContain('Step 1 of');
  await keyboard.press('ArrowRight', 'Enter');
  await keyboard.expectText('.step-heading').toContain('Step 3 of');
  await keyboard.activate(world, 'ArrowRight', 'ArrowRight', 'ArrowRight');
  await expect.poll(async () => (await server.rpc('snapshot.get')).query[0]).toBeGreaterThan(1.5);
  await keyboard.press('Escape');
  await keyboard.expectFocus('Explain');

  for (const [opener, control] of Object.entries({ Tune: 'Measure', Export: 'Picture as PNG', Share: 'Copy' })) {
    await keyboard.activate(opener, 'Enter');
    await keyboard.activate(control);
    await keyboard.expectFocus(control);
    await keyboard.press('Escape');
    await keyboard.expectText('dialog').toBeNull();
    await keyboard.expectFocus(opener);
  }

  await keyboard.activate('Your data', 'ArrowRight');
  await keyboard.activate('Discard', 'Enter');
  await keyboard.expectText('[data-stat=count]').toBe('260');
  await keyboard.activate(world);
  await server.rpc('scene.set', { scene: 'boxes' });
  await keyboard.expectText('[data-stat=count]').toBe('10000');
  await keyboard.expectFocus(world);
});

test('a watcher freezes the view, and Tab moves to the fork prompt and back', async ({ serve, openWithKeyboard }) => {
  const server = await serve({ token: TOKEN, running: true });
  const keyboard = await openWithKeyboard(server.url, small.viewport);
  const tick = async () => (await server.rpc('stats.get')).tick;

  await keyboard.activate('Cell capacity', 'ArrowRight', 'ArrowRight', 'Tab');
  await keyboard.expectFocus('Play in a copy');
  await keyboard.press('Escape');
  await keyboard.expectFocus('Cell capacity');

  await keyboard.activate('Hold the picture', ' ');
  await keyboard.expectText('#badges').toContain('Held on your screen');
  const [frozenPixels, frozenTick] = [await keyboard.captureCenter(), await tick()];
  await expect.poll(tick).toBeGreaterThan(frozenTick + 30);
  expect(frozenPixels.equals(await keyboard.captureCenter())).toBe(true);
  await keyboard.activate('Nearest', 'Enter');
  await expect
    .poll(() => keyboard.page.evaluate(() => Number(document.querySelector('[data-stat=tick]').textContent)))
    .toBeGreaterThan(frozenTick + 30);
  await keyboard.expectText('[data-stat=found]').toBe('10');
});
