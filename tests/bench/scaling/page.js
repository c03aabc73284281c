// The page's decoding and drawing of a frame, in each scene.
import { chromium } from '@playwright/test';
import { launchOptions } from '../../browser/support/chromium.js';
import { withServer } from '../support/runs.js';
import { computeMedian } from '../support/table.js';
import { openTimedPage, timeFrames } from '../support/timed_page.js';
import { loadInput } from './fixtures.js';

const FRAME_COUNT = 6;
/** Each other input produces the same kind of frame as one of these. */
const MEASURED_INPUTS =
  /swarms|stacked|moving|points: (ring|outliers|globe)|boxes: duplicates|island|terrain: outliers|rocks/;

async function measureFrames(browser, server) {
  const page = await openTimedPage(browser, server.url);
  await timeFrames(page, FRAME_COUNT);
  await browser.startTracing(page, { categories: ['devtools.timeline'] });
  await timeFrames(page, FRAME_COUNT);
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  // Thread CPU time, which is insensitive to other load. The longest callbacks are those that decoded a frame.
  const microseconds = traceEvents
    .filter(({ name, tdur }) => name === 'FireAnimationFrame' && tdur > 0)
    .map(({ tdur }) => tdur)
    .sort((a, b) => b - a)
    .slice(0, FRAME_COUNT);
  const session = await page.context().newCDPSession(page);
  await session.send('HeapProfiler.collectGarbage');
  const { usedSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
  await page.close();
  return { seconds: computeMedian(microseconds) / 1e6, bytes: usedSize + backingStorageSize };
}

export const measurePage = (fixtures) =>
  withServer('--threads 1', async (server) => {
    const samples = [];
    const browser = await chromium.launch(launchOptions);
    try {
      await server.rpc('sim.pause');
      for (const { scene, input, sizes, createInput } of fixtures.filter(({ input }) => MEASURED_INPUTS.test(input))) {
        const name = `decode and draw ${input.split(':')[0]}`;
        // Above the base size, a planar scene is drawn as a cheaper density map, so it also gets a smaller size.
        const isPlanar = scene !== 'terrain' && scene !== 'rocks';
        for (const size of isPlanar ? [sizes[0] / 10, ...sizes] : sizes) {
          await loadInput(server, scene, createInput(size));
          const sample = { name, input, size, ...(await measureFrames(browser, server)) };
          if (isPlanar && size <= sizes[0]) samples.push({ ...sample, input: `${input}, few` });
          if (size >= sizes[0]) samples.push(sample);
        }
      }
    } finally {
      await browser.close();
    }
    return samples;
  });
