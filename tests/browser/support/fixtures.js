import { test as base, expect } from '@playwright/test';
import { startServer } from '../../integration/support/server.js';
import { screens, small } from './chromium.js';
import { PageObject } from './page_object.js';

export { expect, screens, small };

export const TOKEN = 'the-owner-token';

/** Not every warning: Chromium also logs refused requests and the slowness of software WebGL. */
const FAILING_WARNING = /Content Security Policy|THREE\.|(GL_|WebGL: )INVALID/;

export const test = base.extend({
  /** Starts a server that stops with the test. Its room is paused at tick 200, unless `running`. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  serve: async ({}, use) => {
    const servers = [];
    await use(async ({ params = {}, args = [], token, port, launcher, running = false } = {}) => {
      const settings = Object.entries(params).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
      const server = await startServer([...settings, ...(token ? ['--token', token] : []), ...args], {
        port,
        launcher,
      });
      servers.push(server);
      const rpc = (method, callParams = {}, options = {}) => server.rpc(method, callParams, { token, ...options });
      if (!running) {
        await rpc('sim.pause');
        await rpc('sim.reset');
        await rpc('sim.step', { ticks: 200 });
      }
      return { ...server, rpc, params: async (options) => (await rpc('room.describe', {}, options)).params };
    });
    await Promise.all(servers.map((server) => server.stop()));
  },

  /** Opens the page in a browser profile of its own. The test fails if the page throws or logs a FAILING_WARNING. */
  visit: async ({ browser }, use) => {
    const contexts = [];
    const errors = [];
    await use(async (url, { beforeLoad, drawn = true, ...options } = {}) => {
      const context = await browser.newContext(options);
      contexts.push(context);
      const page = await context.newPage();
      page.on('pageerror', (error) => errors.push(error.stack));
      page.on('console', (message) => {
        const isWarning = ['warning', 'error'].includes(message.type());
        if (isWarning && FAILING_WARNING.test(message.text())) errors.push(message.text());
      });
      await beforeLoad?.(page);
      await page.goto(url);
      const viewer = new PageObject(page);
      if (drawn) await viewer.expectLive();
      return viewer;
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(errors).toEqual([]);
  },
});
