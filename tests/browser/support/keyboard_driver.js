import { writeFile } from 'node:fs/promises';
import { PNG } from 'pngjs';
import { launchFirefox } from './firefox.js';
import { test as base, expect } from './fixtures.js';

const MAX_TAB_COUNT = 60;

/** Runs in the page. Tab stops are the focusable elements, in document order. */
function installProbes() {
  const getName = (element) =>
    (element.getAttribute('aria-label') ?? (element.labels?.[0] ?? element).textContent).trim();
  const isUnobscured = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + Math.min(height / 2, 20));
    return (element.closest('label') ?? element).contains(hit);
  };
  // A slider's ring is on its thumb, whose style a script can't read.
  const hasFocusRing = (element) =>
    element.matches(':focus-visible') &&
    getComputedStyle(element.closest('.button') ?? element).outlineStyle !== 'none';
  const listTabStops = () =>
    [
      ...(document.querySelector('dialog') ?? document).querySelectorAll(
        'a, button, input, select, summary, [tabindex]',
      ),
    ]
      .filter((element) => element.tabIndex >= 0 && element.checkVisibility({ visibilityProperty: true }))
      .filter((element) => !element.matches(':disabled, [inert] *, [type=radio]:not(:checked)'));
  window.probe = {
    names: () => listTabStops().map(getName),
    focus() {
      const focused = document.activeElement;
      return {
        name: focused === document.body ? null : getName(focused),
        isVisible: isUnobscured(focused) && hasFocusRing(focused),
      };
    },
    /** 1 if the tab stop follows the focus, -1 if it precedes it, 0 if it has the focus, and null if there is none. */
    getDirection(start) {
      const named = listTabStops().filter((element) => getName(element).startsWith(start));
      const stop = named.find((element) => getName(element) === start) ?? named[0];
      if (!stop) return null;
      if (stop === document.activeElement) return 0;
      return document.activeElement.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING ? 1 : -1;
    },
  };
}

/** Drives a page by keyboard only. It uses only the API that Playwright and Puppeteer have in common. */
class KeyboardDriver {
  constructor(page, expectFileChooser) {
    this.page = page;
    this.expectFileChooser = expectFileChooser;
  }

  async press(...keys) {
    for (const key of keys) {
      const shifted = key.startsWith('Shift+');
      if (shifted) await this.page.keyboard.down('Shift');
      await this.page.keyboard.press(key.replace('Shift+', ''));
      if (shifted) await this.page.keyboard.up('Shift');
    }
  }

  listTabStops() {
    return this.page.evaluate(() => probe.names());
  }

  focus() {
    return this.page.evaluate(() => probe.focus());
  }

  /** Tabs to the control whose name starts with `name`, and presses `keys` there. */
  async activate(name, ...keys) {
    const getDirection = () => this.page.evaluate((start) => probe.getDirection(start), name);
    await expect.poll(getDirection, `a control named ${name}`).not.toBeNull();
    for (let tabs = 0, next = await getDirection(); next !== 0; next = await getDirection()) {
      expect(++tabs, `tabs to ${name}`).toBeLessThan(MAX_TAB_COUNT);
      await this.press(next > 0 ? 'Tab' : 'Shift+Tab');
    }
    await this.press(...keys);
  }

  async openFile(path, content) {
    await writeFile(path, content);
    await this.activate('Open file');
    const [choose] = await Promise.all([this.expectFileChooser(), this.press(' ')]);
    await choose(path);
  }

  async expectFocus(name) {
    await expect.poll(() => this.focus()).toEqual({ name, isVisible: true });
  }

  /** Returns a polling `expect` on an element's text, which is null while there is no such element. */
  expectText(selector, options) {
    const read = () =>
      this.page.evaluate((expected) => document.querySelector(expected)?.textContent ?? null, selector);
    return expect.poll(read, { message: selector, ...options });
  }

  /** The pixels on the screen in the middle of the canvas, which no badge covers. */
  async captureCenter() {
    const clip = await this.page.evaluate(() => {
      const { x, y, width, height } = document.querySelector('#world').getBoundingClientRect();
      return { x: Math.round(x + width / 2 - 60), y: Math.round(y + height / 2 - 40), width: 120, height: 80 };
    });
    return PNG.sync.read(Buffer.from(await this.page.screenshot({ clip }))).data;
  }
}

const chromiumTabs = {
  openTab: async ({ visit }, use) => {
    await use(async (url, viewport) => {
      const { page } = await visit(url, { viewport, reducedMotion: 'reduce' });
      // Playwright begins to catch file choosers only some time after the first listener.
      page.on('filechooser', () => {});
      return new KeyboardDriver(page, async () => {
        const chooser = await page.waitForEvent('filechooser');
        return (path) => chooser.setFiles(path);
      });
    });
  },
};

const firefoxTabs = {
  firefox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const browser = await launchFirefox();
      await use(browser);
      await browser.close();
    },
    { scope: 'worker', timeout: 120_000 },
  ],

  openTab: async ({ firefox }, use) => {
    const page = await firefox.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await use(async (url, viewport) => {
      await page.setViewport(viewport);
      await page.goto(url);
      return new KeyboardDriver(page, async () => {
        const chooser = await page.waitForFileChooser();
        return (path) => chooser.accept([path]);
      });
    });
    await page.close();
    expect(errors).toEqual([]);
  },
};

/**
 * `openWithKeyboard` opens the page with reduced motion, in Firefox if QUADSCOPE_BROWSER is `firefox`, else in
 * Chromium.
 */
export const test = base.extend(process.env.QUADSCOPE_BROWSER === 'firefox' ? firefoxTabs : chromiumTabs).extend({
  openWithKeyboard: async ({ openTab }, use) => {
    await use(async (url, viewport) => {
      const keyboard = await openTab(url, viewport);
      await keyboard.expectText('[data-connection=live] [data-stat=tick]').toMatch(/^\d+$/);
      await keyboard.page.evaluate(installProbes);
      return keyboard;
    });
  },
});
