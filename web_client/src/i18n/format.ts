import { language } from './language.ts';

const formats: Intl.NumberFormat[] = [];
const compact = new Intl.NumberFormat(language, { notation: 'compact' });

export function formatNumber(value: number, maxDecimals = 6): string {
  formats[maxDecimals] ??= new Intl.NumberFormat(language, { maximumFractionDigits: maxDecimals });
  return formats[maxDecimals].format(value);
}

/** Rounds to two significant digits, so that the text is stable between ticks. */
export function formatApproximate(value: number): string {
  return formatNumber(Number(value.toPrecision(2)));
}

/** Formats a round number of microseconds on a chart's axis. */
export function formatAxisTime(micros: number): string {
  return micros < 1000 ? `${formatNumber(micros)} µs` : `${formatNumber(micros / 1000)} ms`;
}

export function formatCompact(value: number): string {
  return compact.format(value);
}
