import assert from 'node:assert/strict';
import { chromium } from '@playwright/test';
import { launchOptions } from '../../browser/support/chromium.js';

/** Enough to advance the animation past one stage. */
const TICKS_PER_STEP = 90;

/** Runs in the page, and counts the draw calls of each animation frame. */
function recordAnimationFrames() {
  let calls = 0;
  const gl = WebGL2RenderingContext.prototype;
  for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
    const draw = gl[name];
    gl[name] = function (...args) {
      calls++;
      draw.apply(this, args);
    };
  }
  const request = window.requestAnimationFrame;
  window.recorded = [];
  window.requestAnimationFrame = (callback) =>
    request((time) => {
      calls = 0;
      callback(time);
      window.recorded.push(calls);
    });
}

/** The page's animation frames for a morph and for a change of `cuts`. The room is paused, so each draws only once. */
export async function recordChangeFrames(server, changeCount) {
  await server.rpc('sim.pause');
  const browser = await chromium.launch(launchOptions);
  try {
    const page = await browser.newPage({ viewport: { width: 700, height: 320 } });
    await page.addInitScript(recordAnimationFrames);
    await page.goto(server.url);
    await page.locator('[data-stat="rocks"] span').waitFor();
    await page.locator('.mesh-progress').waitFor({ state: 'hidden' });
    const recordFramesAfter = async (method, params) => {
      // Waits until the previous draw is complete.
      await page.screenshot();
      await page.evaluate(() => window.recorded.splice(0));
      await browser.startTracing(page, { categories: ['devtools.timeline'] });
      await server.rpc(method, params);
      await page.waitForFunction(() => window.recorded.some((calls) => calls > 0), null, { polling: 100 });
      const calls = await page.evaluate(() => window.recorded);
      const { traceEvents } = JSON.parse(await browser.stopTracing());
      const frames = traceEvents.filter(({ name }) => name === 'FireAnimationFrame').sort((a, b) => a.ts - b.ts);
      assert.equal(frames.length, calls.length);
      // Thread CPU time, because software WebGL preempts the thread during a frame.
      return frames.map(({ tdur }, i) => ({ ms: tdur / 1000, calls: calls[i] }));
    };
    const results = [];
    for (let change = 0; change < changeCount; change++) {
      const morphing = await recordFramesAfter('sim.step', { ticks: TICKS_PER_STEP });
      results.push({ morphing, loading: await recordFramesAfter('params.set', { cuts: change % 2 ? 7 : 8 }) });
    }
    return results;
  } finally {
    await browser.close();
  }
}
