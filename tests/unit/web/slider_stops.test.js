import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findNearestStop, getSliderStops } from '../../../web_client/src/ui/slider_stops.ts';

test('the count slider runs from 40 to the limit and stops at the usual counts', () => {
  const stops = getSliderStops({ type: 'integer', min: 0, max: 10_000_000, scale: 'log', slider_min: 40 });
  assert.deepEqual([stops[0], stops.at(-1)], [40, 10_000_000]);
  for (const count of [260, 800, 10_000, 2_000_000]) assert.ok(stops.includes(count), `${count}`);
  assert.ok(stops.every((stop, i) => i === 0 || stop > stops[i - 1]));
});

test('the capacity slider gives 1 to 16 most of its length', () => {
  const stops = getSliderStops({ type: 'integer', min: 1, max: 1024, scale: 'log' });
  assert.deepEqual([stops[0], stops[15], stops.at(-1)], [1, 16, 1024]);
  assert.ok(15 / (stops.length - 1) > 0.6);
});

test('fractions are round', () => {
  const stops = getSliderStops({ type: 'number', min: 0, max: 4 });
  assert.deepEqual([stops[3], stops[10], stops.length], [0.3, 1, 41]);
});

test('a seed gets no slider', () => {
  assert.deepEqual(getSliderStops({ type: 'integer', min: 0, max: 2 ** 32 - 1 }), []);
});

test('a value between or beyond the stops shows at the nearest', () => {
  assert.deepEqual(
    [0, 54, 56, 999].map((value) => findNearestStop([40, 50, 60], value)),
    [0, 1, 2, 2],
  );
});

test('a whole number with listed values stops at those alone', () => {
  assert.deepEqual(getSliderStops({ type: 'integer', min: 17, max: 65, values: [17, 33, 65] }), [17, 33, 65]);
});
