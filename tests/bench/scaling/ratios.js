// Checks samples against the limits. A sample is { name, input, size, seconds, bytes, answer, onlyStoresResult }, where
// `answer` is the result count. There are two for each name and input, the smaller first.
import { formatNumber } from '../support/table.js';

const TIME_LIMIT = 15;
const BUILD_TIME_LIMIT = 30;
const MEMORY_LIMIT = 11;
/** These build a whole tree, which fits a core's cache at the base size but not at the large size. */
const BUILDS = /::(build|insert)|^(scene\.set|sim\.reset|params\.set|room\.create|items\.set|PUT)/;

const groupBy = (items, getKey) => [...Map.groupBy(items, getKey).values()];

const findMaxBy = (rows, getValue) => rows.reduce((a, b) => (getValue(b) > getValue(a) ? b : a));

/** Merges repeated samples into one with their minimum `seconds` and `bytes`. */
export const getMinimumSamples = (samples) =>
  groupBy(samples, ({ name, input, size }) => `${name} ${input} ${size}`).map((runs) => ({
    ...runs[0],
    seconds: Math.min(...runs.map(({ seconds }) => seconds)),
    bytes: Math.min(...runs.map(({ bytes }) => bytes)),
  }));

export function computeRatios(samples) {
  const pairs = groupBy(samples, ({ name, input }) => `${name} ${input}`);
  const rows = pairs.map(([base, large]) => {
    // Some sizes differ by another factor, such as 16 for a heightmap. Their ratios are normalized to a factor of 10.
    const computeRatio = (field) => (large[field] / base[field]) ** (1 / Math.log10(large.size / base.size));
    // A result count that grows faster than the input, such as the pairs among duplicates, scales the limits.
    const resultRatio = base.answer > 0 && computeRatio('answer') > TIME_LIMIT ? computeRatio('answer') : undefined;
    const limitFactor = (resultRatio ?? 10) / 10;
    const { name, input } = base;
    const timeLimit = (BUILDS.test(name) ? BUILD_TIME_LIMIT : TIME_LIMIT) * (base.onlyStoresResult ? 1 : limitFactor);
    const [time, memory] = [computeRatio('seconds'), computeRatio('bytes')];
    const memoryLimit = MEMORY_LIMIT * limitFactor;
    const isMissed = !(time <= timeLimit && memory <= memoryLimit);
    return { name, input, base, large, resultRatio, time, timeLimit, memory, memoryLimit, isMissed };
  });
  return groupBy(rows, ({ name }) => name).flat();
}

/** For each case: the input closest to the time limit, the worst memory ratio, and the slowest input. */
export function getWorstPerCase(rows) {
  return groupBy(rows, ({ name }) => name).map((inputs) => {
    const { memory, memoryLimit } = findMaxBy(inputs, (row) => row.memory / row.memoryLimit);
    return {
      ...findMaxBy(inputs, (row) => row.time / row.timeLimit),
      memory,
      memoryLimit,
      slowest: findMaxBy(inputs, (row) => row.large.seconds),
    };
  });
}

function formatDuration(seconds) {
  const [unit, scale] = seconds < 1e-3 ? ['µs', 1e6] : ['ms', 1e3];
  return `${formatNumber(seconds * scale)} ${unit}`;
}

const formatRatio = (ratio, limit) =>
  `${ratio.toFixed(1)}${ratio <= limit ? '' : ` **missed** (≤ ${formatNumber(limit)})`}`;

export function printTable(title, rows) {
  console.log(`\n### ${title}\n`);
  console.log('| Interface | Worst input | Usual | Large | Time ratio | Memory ratio | Slowest large input |');
  console.log('|---|---|--:|--:|--:|--:|---|');
  for (const { name, input, base, large, resultRatio, time, timeLimit, memory, memoryLimit, slowest } of rows) {
    const cells = [
      `\`${name}\``,
      resultRatio ? `${input} (answer ${formatNumber(resultRatio)}x)` : input,
      formatDuration(base.seconds),
      formatDuration(large.seconds),
      formatRatio(time, timeLimit),
      formatRatio(memory, memoryLimit),
      slowest ? `${slowest.input}, ${formatDuration(slowest.large.seconds)}` : '',
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
