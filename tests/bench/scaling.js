// Usage: node tests/bench/scaling.js [library] [server] [page] [--full] [--plot FILE.svg] [--scene NAME_SUBSTRING]
// Runs every interface at the base size and at ten times that, on adversarial inputs.
// Exits with 1 if a time or memory ratio exceeds its limit.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { fixtures } from './scaling/fixtures.js';
import { measureLibrary } from './scaling/library.js';
import { measurePage } from './scaling/page.js';
import { renderPlot } from './scaling/plot.js';
import { computeRatios, getMinimumSamples, getWorstPerCase, printTable } from './scaling/ratios.js';
import { measureServer } from './scaling/server.js';

const suites = { library: measureLibrary, server: measureServer, page: measurePage };
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { full: { type: 'boolean' }, plot: { type: 'string' }, scene: { type: 'string', default: '' } },
});
const selectedFixtures = fixtures.filter(({ input }) => input.includes(options.scene));

/** Inputs that miss a limit are measured again, because interference can only increase a measurement. */
async function measureSuite(suite) {
  const samples = await suite(selectedFixtures);
  const missed = computeRatios(samples).filter(({ isMissed }) => isMissed);
  if (missed.length === 0) return computeRatios(samples);
  const retrySamples = await suite(
    selectedFixtures.filter(({ input }) => missed.some((row) => row.input.startsWith(input))),
  );
  return computeRatios(getMinimumSamples([...samples, ...retrySamples]));
}

const summaries = {};
for (const suite of positionals.length > 0 ? positionals : Object.keys(suites)) {
  if (!suites[suite]) throw new Error(`a suite must be one of ${Object.keys(suites).join(', ')}, got ${suite}`);
  const rows = await measureSuite(suites[suite]);
  summaries[suite] = getWorstPerCase(rows);
  printTable(`Ten times the input: the ${suite}`, options.full ? rows : summaries[suite]);
  if (rows.some(({ isMissed }) => isMissed)) process.exitCode = 1;
}
if (options.plot) writeFileSync(options.plot, renderPlot(summaries));
