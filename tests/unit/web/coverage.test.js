import assert from 'node:assert/strict';
import { test } from 'node:test';
import { COVERAGE_LEVELS, COVERAGE_PER_BOX, Coverage } from '../../../web_client/src/scenes/boxes/coverage.ts';

const [WIDTH, HEIGHT] = [23, 17];
const clampTo = (max) => (value) => Math.min(max, Math.max(0, value));

function createCoverage() {
  const pixels = new Int32Array(WIDTH * HEIGHT);
  const raster = { pixels, width: WIDTH, height: HEIGHT, snapX: clampTo(WIDTH), snapY: clampTo(HEIGHT) };
  // Opaque colours that are their own index.
  const colors = Int32Array.from({ length: 2 * COVERAGE_LEVELS }, (_, shade) => shade);
  return { pixels, coverage: new Coverage(raster, { colors, weights: colors.map(() => 256) }) };
}

test('each pixel gets the shade of the boxes that cover it, frame after frame', () => {
  const { pixels, coverage } = createCoverage();
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };

  for (let count = 0; count < 40; count++) {
    const boxes = Array.from({ length: count }, () => {
      const [x, y] = [random(WIDTH + 10) - 8, random(HEIGHT + 10) - 8];
      return [x, y, x + random(14), y + random(14), COVERAGE_PER_BOX, random(4) === 0];
    });
    pixels.fill(0xff << 24);
    coverage.begin(count);
    for (const box of boxes) coverage.add(...box);
    coverage.paint();

    const expected = pixels.map((_, offset) => {
      const [x, y] = [offset % WIDTH, Math.floor(offset / WIDTH)];
      const covering = boxes.filter(([x0, y0, x1, y1]) => x >= x0 && x < x1 && y >= y0 && y < y1);
      return (
        Math.min(covering.length * COVERAGE_PER_BOX, COVERAGE_LEVELS - 1) +
        (covering.some((box) => box[5]) ? COVERAGE_LEVELS : 0)
      );
    });
    assert.deepEqual(
      pixels.map((color) => color & 0xffff),
      expected,
    );
  }
});

test('any number of overlapping boxes gets the last shade of its own ramp', () => {
  const { pixels, coverage } = createCoverage();
  for (const count of [511, 512, 513, 12_000]) {
    for (const found of [false, true]) {
      coverage.begin(count);
      for (let i = 0; i < count; i++) coverage.add(0, 0, 1, 1, COVERAGE_PER_BOX, found);
      coverage.paint();
      assert.equal(pixels[0] & 0xffff, (found ? 2 : 1) * COVERAGE_LEVELS - 1, `${count} boxes, found: ${found}`);
    }
  }
});
