import { formatNumber } from '../../i18n/format.ts';
import { language } from '../../i18n/language.ts';
import type { Point, TimeRange } from '../../protocol/types.ts';
import { clamp } from '../../util/math.ts';

const HOUR_MS = 3_600_000;

/** Enough digits to tell apart numbers that differ by `step`. Very large and very small ones get an exponent. */
export function formatWithPrecision(value: number, step: number): string {
  const exponent = Math.floor(Math.log10(step) + 1e-9);
  if (!value || Math.abs(value) < step / 2) return '0';
  if (exponent >= -7 && Math.abs(value) < 1e15) return formatNumber(value, Math.max(0, -exponent));
  const digits = clamp(Math.floor(Math.log10(Math.abs(value))) - exponent + 1, 1, 17);
  return Number(value.toPrecision(digits)).toExponential().replace('e+', 'e');
}

/** `axis` is 0 for a longitude and 1 for a latitude. */
export function formatDegrees(degrees: number, axis: number, step: number): string {
  const size = Math.abs(degrees);
  const hemisphere = size < step / 2 || size === 180 ? '' : ['EW', 'NS'][axis][Number(degrees < 0)];
  return `${formatWithPrecision(size, step)}°${hemisphere}`;
}

/** `step` is the precision of planar coordinates. */
export function formatPosition([x, y]: Point, geographic: boolean, step: number): string {
  return geographic
    ? `${formatDegrees(y, 1, 1e-5)} ${formatDegrees(x, 0, 1e-5)}`
    : `x ${formatWithPrecision(x, step)}, y ${formatWithPrecision(y, step)}`;
}

/** Rounds to three significant digits. */
export function formatLength(length: number, geographic: boolean): string {
  const [value, unit] = !geographic ? [length, ''] : length < 1000 ? [length, ' m'] : [length / 1000, ' km'];
  return `${value && formatWithPrecision(value, value / 100)}${unit}`;
}

/** The precision depends on the range's length. Dates are in UTC, so that all clients show the same text. */
export function createTimeFormatter({ from, to, dates }: TimeRange): (time: number) => string {
  const span = to - from;
  // The span itself may overflow.
  if (!dates) return (time) => (span ? formatWithPrecision(time, to / 1000 - from / 1000) : String(time));
  const timeStyle = span > 60 * 24 * HOUR_MS ? undefined : span > 6 * HOUR_MS ? 'short' : 'medium';
  const format = new Intl.DateTimeFormat(language, {
    dateStyle: 'medium',
    timeStyle,
    timeZone: 'UTC',
    hourCycle: 'h23',
  });
  return (time) => `${format.format(time)}${timeStyle ? ' UTC' : ''}`;
}
