// Usage: node tests/bench/files.js [csv] [geojson]
// Time from a file of a million rows to the first query result: by upload, and with JavaScript libraries.

import assert from 'node:assert/strict';
import { closeSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom } from '../integration/support/random.js';
import { getResourceUsage, runOrThrow } from '../integration/support/server.js';
import { createTemporaryDirectory } from '../integration/support/temporary_directory.js';
import { upload } from '../integration/support/uploads.js';
import { runSuites, withServer } from './support/runs.js';
import { atLeast, atMost, computeMedian, printHeading, printRow } from './support/table.js';

const ROW_COUNT = 1_000_000;
const ROUND_COUNT = 3;
const QUERY = [10, 20, 12, 22];
const KINDS = ['harbour', 'station', 'market', 'school'];

function writeRows(path, { start, separator, end, formatRow }) {
  const random = createRandom(1);
  const generateDegrees = (span) => (span * (random() - 0.5)).toFixed(6);
  const file = openSync(path, 'w');
  const blockSize = 10_000;
  for (let first = 0; first < ROW_COUNT; first += blockSize) {
    const rows = Array.from({ length: blockSize }, (_, offset) =>
      formatRow({
        id: `p${first + offset}`,
        kind: KINDS[offset % KINDS.length],
        value: (1000 * random()).toFixed(3),
        lon: generateDegrees(360),
        lat: generateDegrees(170),
      }),
    );
    writeSync(file, (first === 0 ? start : separator) + rows.join(separator));
  }
  writeSync(file, end);
  closeSync(file);
}

async function measureBaseline(format, path) {
  const stdout = await runOrThrow(process.execPath, [
    'tests/bench/support/file_baseline.js',
    format,
    path,
    ...QUERY.map(String),
  ]);

  return JSON.parse(stdout);
}

function measureUpload(format, path) {
  return withServer('', async (server) => {
    const body = readFileSync(path);
    const start = performance.now();
    const reply = await upload(server, { format }, body);
    const { ids } = await server.rpc('query.box', { box: QUERY });
    const ms = performance.now() - start;
    assert.equal(reply.loaded, ROW_COUNT, reply.error?.message);
    return { ms, ids, peakMemory: getResourceUsage(server.pid).peakMemory };
  });
}

async function compareWithBaseline({ format, title, baselineName, layout, minSpeedup, maxMemoryRatio }) {
  const directory = createTemporaryDirectory('bench');
  const path = join(directory, `rows.${format}`);
  writeRows(path, layout);
  const bytes = statSync(path).size;
  const baselineRuns = [];
  const quadscopeRuns = [];
  for (let round = 0; round < ROUND_COUNT; round++) {
    baselineRuns.push(await measureBaseline(format, path));
    quadscopeRuns.push(await measureUpload(format, path));
    assert.deepEqual(quadscopeRuns[round].ids.sort(), baselineRuns[round].ids.sort());
  }
  const getMedianMs = (runs) => computeMedian(runs.map((run) => run.ms));
  const getPeakMemoryRatio = (runs) => Math.max(...runs.map((run) => run.peakMemory)) / bytes;
  printHeading(`${title} (${Math.round(bytes / 1e6)} MB)`);
  printRow(`${baselineName}, from disk to the first answer, ms`, getMedianMs(baselineRuns));
  printRow('quadscope, from the start of the upload to the first answer, ms', getMedianMs(quadscopeRuns));
  printRow('Times faster', getMedianMs(baselineRuns) / getMedianMs(quadscopeRuns), atLeast(minSpeedup));
  printRow(`${baselineName}: peak memory over the file's size`, getPeakMemoryRatio(baselineRuns));
  printRow(
    "quadscope: peak memory over the file's size",
    getPeakMemoryRatio(quadscopeRuns),
    maxMemoryRatio && atMost(maxMemoryRatio),
  );
}

const measureCsv = () =>
  compareWithBaseline({
    format: 'csv',
    title: 'A million CSV rows with ids',
    baselineName: 'd3-dsv and Flatbush',
    minSpeedup: 3,
    layout: {
      start: 'id,kind,value,lon,lat\n',
      separator: '\n',
      end: '\n',
      formatRow: ({ id, kind, value, lon, lat }) => `${id},${kind},${value},${lon},${lat}`,
    },
  });

const measureGeojson = () =>
  compareWithBaseline({
    format: 'geojson',
    title: 'A million GeoJSON points with ids',
    baselineName: 'JSON.parse and Flatbush',
    minSpeedup: 6,
    maxMemoryRatio: 2.5,
    layout: {
      start: '{"type":"FeatureCollection","features":[\n',
      separator: ',\n',
      end: '\n]}\n',
      formatRow: ({ id, kind, value, lon, lat }) =>
        `{"type":"Feature","id":"${id}","properties":{"kind":"${kind}","value":${value}},` +
        `"geometry":{"type":"Point","coordinates":[${lon},${lat}]}}`,
    },
  });

await runSuites({ csv: measureCsv, geojson: measureGeojson });
