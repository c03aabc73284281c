// Usage: node tests/bench/page.js [NAME_SUBSTRING]
// Times the real page on the real server's frames. Prints a Markdown table, and exits with 1 if a target is missed.
import { parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import { launchOptions } from '../browser/support/chromium.js';
import { startServer } from '../integration/support/server.js';
import { openTimedPage, timeFrames } from './support/timed_page.js';

const LARGE_TARGET_MS = 8;
const FRAME_MS = 16.7;
const WARM_UP_FRAMES = 40;
const TIMED_FRAMES = 50;

const [nameFilter = ''] = parseArgs({ allowPositionals: true }).positionals;
const largeParams = { count: 2_000_000, capacity: 16, max_depth: 12 };
const createZoomedOutBoxesCase = (params) => ({ scene: 'boxes', params, fragment: '#view=0,0,1' });
const cases = [
  { name: '260 points', params: { count: 260 } },
  { name: '10,000 points', params: { count: 10_000 } },
  { name: '25,000 points', params: { count: 25_000 } },
  { name: '2,000,000 points', params: largeParams },
  { name: '2,000,000 points, zoomed 3x', params: largeParams, fragment: '#view=0.7,0.55,3' },
  { name: '10,000 boxes, first view', scene: 'boxes', params: { count: 10_000 } },
  { name: '12,000 boxes', ...createZoomedOutBoxesCase({ count: 12_000 }) },
  { name: '12,000 boxes, 1 % large', ...createZoomedOutBoxesCase({ count: 12_000, large_share: 0.01 }) },
  { name: '200,000 boxes', ...createZoomedOutBoxesCase({ count: 200_000 }) },
  { name: 'terrain of 513, without the drawing by WebGL', scene: 'terrain', params: { size: 513 } },
  { name: 'terrain of 2049, likewise', scene: 'terrain', params: { size: 2049 } },
  { name: 'rocks, likewise', scene: 'rocks', params: {} },
];

async function measureScenario(browser, server, { scene = 'points', params, fragment = '' }) {
  await server.rpc('scene.set', { scene, params });
  const page = await openTimedPage(browser, server.url + fragment);
  const samples = await timeFrames(page, WARM_UP_FRAMES + TIMED_FRAMES);
  await page.close();
  const times = samples
    .slice(WARM_UP_FRAMES)
    .map(({ ms }) => ms)
    .sort((a, b) => a - b);
  return { median: times[TIMED_FRAMES / 2], p90: times[0.9 * TIMED_FRAMES], bytes: samples.at(-1).bytes };
}

// Idle worker threads spin for a while after a tick, on the cores that the page needs.
const server = await startServer(['--threads', '1']);
let browser;
try {
  browser = await chromium.launch(launchOptions);
  await server.rpc('sim.pause', {});
  console.log(
    '| Page, 390 x 844 at ratio 3 | Frame, bytes | Decode and draw, median ms | p90 ms | Target for the median | |',
  );
  console.log('|---|--:|--:|--:|--:|---|');
  for (const scenario of cases.filter(({ name }) => name.includes(nameFilter))) {
    const { median, p90, bytes } = await measureScenario(browser, server, scenario);
    const target = scenario.params === largeParams ? LARGE_TARGET_MS : FRAME_MS;
    const isTargetMet = median <= target;
    if (!isTargetMet) process.exitCode = 1;
    const cells = [scenario.name, bytes.toLocaleString('en'), median.toFixed(1), p90.toFixed(1), `≤ ${target}`];
    console.log(`| ${cells.join(' | ')} | ${isTargetMet ? 'met' : 'MISSED'} |`);
  }
} finally {
  await browser?.close();
  await server.stop();
}
