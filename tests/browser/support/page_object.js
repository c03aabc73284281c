import { createRequire } from 'node:module';
import { expect } from '@playwright/test';

const axe = createRequire(import.meta.url)('axe-core');

/** CSS pixels between the whole world and the canvas's nearer edges. */
const MARGIN = 8;

export const colors = { world: '111a30', point: '8fd0ff', checked: 'fff3b0', found: 'ff8a3a', border: '6fb7ee' };

/** The page object of one open page. */
export class PageObject {
  constructor(page) {
    this.page = page;
    this.canvas = page.locator('#world');
    /** The world's side, and the view while the URL has none. */
    this.side = 1;
    this.initialView = [0.5, 0.5, 1];
  }

  choice(name) {
    return this.page.getByRole('radio', { name, exact: true });
  }

  stat(name) {
    return this.page.locator(`[data-stat="${name}"]`);
  }

  async readStat(name) {
    return Number(await this.stat(name).textContent());
  }

  param(name) {
    return this.page.locator(`[data-param="${name}"]`);
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  async type(label, value) {
    const field = this.page.getByLabel(`${label}, exact value`, { exact: true });
    await field.fill(value);
    await field.press('Enter');
  }

  async expectConnection(state, options) {
    await expect(this.page.locator('body')).toHaveAttribute('data-connection', state, options);
  }

  async expectLive() {
    await this.expectConnection('live');
    await expect(this.stat('count').or(this.stat('tick')).first()).toHaveText(/^\d+$/);
  }

  async expectStats(stats) {
    for (const name of ['tick', 'count', 'nodes', 'leaves', 'depth', 'opened', 'checked', 'found']) {
      await expect(this.stat(name), name).toHaveText(String(stats[name]));
    }
  }

  async expectAccessible() {
    await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html)}`)).toEqual([]);
  }

  async expectSharp(ratio) {
    const mismatch = () =>
      this.canvas.evaluate((canvas, expected) => {
        const { width, height } = canvas.getBoundingClientRect();
        return Math.max(Math.abs(canvas.width - width * expected), Math.abs(canvas.height - height * expected));
      }, ratio);
    await expect.poll(mismatch).toBeLessThan(1);
  }

  /** The view in the address bar, as [x, y, zoom]. */
  get view() {
    return /view=([^&]+)/.exec(this.page.url())?.[1].split(',').map(Number) ?? this.initialView;
  }

  /** Where the world's points are in the window, in CSS pixels. */
  async locate(points) {
    const { x, y, width, height } = await this.canvas.boundingBox();
    const [centerX, centerY, zoom] = this.view;
    const scale = ((Math.min(width, height) - 2 * MARGIN) * zoom) / this.side;
    return points.map(([worldX, worldY]) => [
      x + width / 2 + (worldX - centerX) * scale,
      y + height / 2 + (worldY - centerY) * scale,
    ]);
  }

  /** The canvas's colours at points of the world, in hexadecimal. */
  async getColors(points) {
    return this.canvas.evaluate(
      (canvas, positions) => {
        const { left, top, width } = canvas.getBoundingClientRect();
        const pixels = new DataView(
          canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer,
        );
        const toPixel = (css) => Math.floor((css * canvas.width) / width);
        return positions.map(([x, y]) => {
          const rgba = pixels.getUint32(4 * (toPixel(y - top) * canvas.width + toPixel(x - left)));
          return (rgba >>> 8).toString(16).padStart(6, '0');
        });
      },
      await this.locate(points),
    );
  }

  async drag(from, to) {
    const [start, end] = await this.locate([from, to]);
    await this.page.mouse.move(...start);
    await this.page.mouse.down();
    await this.page.mouse.move(...end, { steps: 4 });
    await this.page.mouse.up();
  }

  /** Moves one or more fingers, each from one point of the world to another. */
  async swipe(from, to) {
    const [starts, ends] = [await this.locate(from), await this.locate(to)];
    const session = await this.page.context().newCDPSession(this.page);
    const getTouchPoints = (fraction) =>
      starts.map(([x, y], id) => ({ id, x: x + (ends[id][0] - x) * fraction, y: y + (ends[id][1] - y) * fraction }));
    const touch = (type, touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
    await touch('touchStart', getTouchPoints(0));
    for (const fraction of [0.25, 0.5, 0.75, 1]) await touch('touchMove', getTouchPoints(fraction));
    await touch('touchEnd', []);
  }

  /** Headless Chromium never hides a page by itself. */
  async setHidden(hidden) {
    await this.page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, hidden);
  }
}

/** Matches a list of numbers, each to two decimals. */
export const near = (numbers) => numbers.map((number) => expect.closeTo(number, 2));

export const getPoints = ({ items }, ids = items.id) => ids.map((id) => [items.x[id], items.y[id]]);
