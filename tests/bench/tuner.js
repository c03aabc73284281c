// Usage: node tests/bench/tuner.js [CASE...]
// The run time of `quadscope tune` on 100,000 items, and how its selection ranks in an independent benchmark.

import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createRandom } from '../integration/support/random.js';
import { binaryPath, runOrThrow } from '../integration/support/server.js';
import { createTemporaryDirectory } from '../integration/support/temporary_directory.js';
import { runSuites } from './support/runs.js';
import { atMost, printHeading, printRow } from './support/table.js';

const ITEM_COUNT = 100_000;
const REFERENCE_SECONDS = 2;
const RETEST_COUNT = 4;
/** The reference benchmark skips candidates that are slower than the best by this factor: a scan can take seconds. */
const MAX_SLOWDOWN = 3;

const random = createRandom(7);
const sampleGaussian = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
const sampleUniform = () => [1000 * random(), 1000 * random()];
const clusters = Array.from({ length: 300 }, () => [...sampleUniform(), 0.1 * 100 ** random()]);

function sampleClustered() {
  const [x, y, spread] = clusters[Math.floor(clusters.length * random() ** 3)];
  return [x + spread * sampleGaussian(), y + spread * sampleGaussian()];
}

function createBox([x, y], side) {
  return [x, y, x + side * random(), y + side * random()];
}

const cases = {
  uniform: ['Uniform points', sampleUniform],
  clusters: ['Clustered points', sampleClustered],
  outlier: ['Uniform points and one far away', (id) => (id === 777 ? [1e9, 1e9] : sampleUniform())],
  wide: ['Clustered points, 2,000 queries of side 20', sampleClustered, '--query-size', '20', '--queries', '2000'],
  few: ['Uniform points, 3 queries', sampleUniform, '--queries', '3'],
  boxes: ['Small boxes', () => createBox(sampleUniform(), 4)],
  mixed: [
    'Clustered boxes, a few large, 3,000 queries',
    (id) => createBox(sampleClustered(), id % 1000 ? 0.1 : 200),
    '--queries',
    '3000',
  ],
};

async function measureCase(directory, [label, createItem, ...flags]) {
  const items = Array.from({ length: ITEM_COUNT }, (_, id) => createItem(id));
  const [csvPath, binaryItemsPath] = [join(directory, 'items.csv'), join(directory, 'items.bin')];
  writeFileSync(csvPath, [items[0].length === 2 ? 'x,y' : 'x0,y0,x1,y1', ...items].join('\n'));
  writeFileSync(binaryItemsPath, new Float64Array(items.flatMap((item) => [...item, ...item].slice(0, 4))));

  const start = performance.now();
  const report = JSON.parse(await runOrThrow(binaryPath, ['tune', csvPath, '--json', ...flags]));
  printRow(`${label}: time to tune, s`, (performance.now() - start) / 1000, atMost(5));

  const candidates = report.candidates
    .filter(({ total_us }) => total_us < MAX_SLOWDOWN * report.best.total_us)
    .map(({ index, capacity, max_depth }) => `${index}:${capacity ?? 1}:${max_depth}`);
  async function runReferenceBenchmark(names) {
    const args = [binaryItemsPath, report.query_size, report.queries, REFERENCE_SECONDS, ...names];
    return (await runOrThrow(join(dirname(binaryPath), 'tuner_reference_benchmark'), args.map(String)))
      .trim()
      .split('\n')
      .map(Number);
  }
  // The minimum of many noisy times is biased low, so the fastest candidates are measured again with the selected one.
  const initialTimes = await runReferenceBenchmark(candidates);
  const fastest = [...candidates]
    .sort((a, b) => initialTimes[candidates.indexOf(a)] - initialTimes[candidates.indexOf(b)])
    .slice(0, RETEST_COUNT);
  const retestTimes = await runReferenceBenchmark([...new Set([candidates[0], ...fastest])]);
  const { index, capacity } = report.best;
  const selectedLabel = capacity ? `${index} of capacity ${capacity}` : index;
  printRow(
    `Its pick (${selectedLabel}) behind the best of ${candidates.length}, %`,
    100 * (retestTimes[0] / Math.min(...retestTimes) - 1),
    atMost(10),
  );
}

const directory = createTemporaryDirectory('tuner');
printHeading('The tuner, on 100,000 items');
await runSuites(
  Object.fromEntries(
    Object.entries(cases).map(([name, benchmarkCase]) => [name, () => measureCase(directory, benchmarkCase)]),
  ),
);
