import type { NumberSchema } from '../protocol/types.ts';

/** Ten roughly logarithmic steps of a decade, adjusted to include 260 and 800. */
const DECADE = [10, 13, 16, 20, 26, 32, 40, 50, 64, 80];
const MAX_UNIT_STEP_VALUE = 16;
const MAX_STOPS = 100;

function getLogStops(min: number, max: number): number[] {
  const stops: number[] = [];
  if (min < MAX_UNIT_STEP_VALUE) {
    for (let value = min; value < max; value += value < MAX_UNIT_STEP_VALUE ? 1 : value) stops.push(value);
  } else {
    for (let unit = 1; 10 * unit < max; unit *= 10) stops.push(...DECADE.map((step) => step * unit));
  }
  return [min, ...stops.filter((value) => value > min && value < max), max];
}

function getLinearStops(min: number, max: number, step: number): number[] {
  const count = Math.ceil((max - min) / step - 1e-9);
  return [...Array.from({ length: count }, (_, i) => Number((min + i * step).toPrecision(12))), max];
}

/** A slider's values in ascending order. Empty if the range is unsuitable for a slider, as for a seed. */
export function getSliderStops({ type, min, max, scale, slider_min = min, values }: NumberSchema): number[] {
  if (values) return values.length > 1 ? values : [];
  if (slider_min >= max) return [];
  if (scale === 'log') return getLogStops(slider_min, max);
  if (type === 'integer') return max - slider_min > MAX_STOPS ? [] : getLinearStops(slider_min, max, 1);
  return getLinearStops(slider_min, max, 10 ** Math.ceil(Math.log10((max - slider_min) / MAX_STOPS) - 1e-9));
}

export function findNearestStop(stops: number[], value: number): number {
  const distances = stops.map((stop) => Math.abs(stop - value));
  return distances.indexOf(Math.min(...distances));
}
