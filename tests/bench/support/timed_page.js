// The real page on a paused room, with a timer around its animation frames.
import { screens } from '../../browser/support/chromium.js';

/** Runs in the page. The animation callback decodes and draws; reading a pixel forces a 2D canvas to rasterize. */
function timeAnimationFrames() {
  // Software WebGL is not representative of a GPU, so only the script time of the 3D scenes is measured.
  for (const draw of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced', 'clear']) {
    WebGL2RenderingContext.prototype[draw] = () => {};
  }
  const request = window.requestAnimationFrame;
  const { send } = WebSocket.prototype;
  let socket;
  let bytes = 0;
  let report;
  WebSocket.prototype.send = function (message) {
    if (socket !== this) {
      socket = this;
      socket.addEventListener('message', ({ data }) => {
        bytes = data.byteLength ?? bytes;
      });
    }
    send.call(this, message);
  };
  window.requestAnimationFrame = (callback) =>
    request((now) => {
      const start = performance.now();
      callback(now);
      if (bytes === 0) return;
      document.getElementById('world').getContext('2d')?.getImageData(0, 0, 1, 1);
      window.hasDrawn = true;
      report?.({ ms: performance.now() - start, bytes });
      bytes = 0;
    });
  // The room is stepped, so that the server is idle while the page is timed.
  window.timeNextFrame = () =>
    new Promise((resolve) => {
      report = resolve;
      socket.send(JSON.stringify({ jsonrpc: '2.0', method: 'sim.step' }));
    });
}

export async function openTimedPage(browser, url) {
  const page = await browser.newPage(screens.portrait);
  await page.addInitScript(timeAnimationFrames);
  await page.goto(url, { waitUntil: 'networkidle' });
  await page.waitForFunction(() => window.hasDrawn, null, { polling: 50 });
  await page.locator('.mesh-progress').waitFor({ state: 'hidden' });
  return page;
}

/** The time and the size of each of the next frames. */
export const timeFrames = (page, count) =>
  page.evaluate(async (frameCount) => {
    const samples = [];
    while (samples.length < frameCount) samples.push(await window.timeNextFrame());
    return samples;
  }, count);
