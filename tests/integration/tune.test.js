// `quadscope tune` and index.tune. Which candidate wins depends on the machine, so that is left to the benchmark.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { assertRpcError, serverTest, TOKEN } from './support/fixtures.js';
import { createRandom } from './support/random.js';
import { binaryPath, repositoryRoot, runProgram, runQuadscope } from './support/server.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';

const directory = createTemporaryDirectory('tune');

function writeLines(name, lines) {
  writeFileSync(join(directory, name), lines.join('\n'));
  return join(directory, name);
}

/** 40 x 40 points, 1 apart. */
const lattice = Array.from({ length: 1600 }, (_, i) => [i % 40, Math.floor(i / 40)]);
const pointsPath = writeLines('points.csv', ['x,y', ...lattice]);

async function runTuner(...args) {
  const { status, stdout, stderr } = await runQuadscope(['tune', '--json', ...args]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

function assertRanking({ candidates, best, queries }) {
  assert.deepEqual(best, candidates[0]);
  assert.deepEqual(new Set(candidates.map(({ index }) => index)), new Set(['quadtree', 'grid', 'scan']));
  for (const [rank, { build_us, query_us, total_us, bytes }] of candidates.entries()) {
    assert.ok(build_us > 0 && query_us > 0 && bytes > 0);
    assert.ok(Math.abs((build_us + queries * query_us) / total_us - 1) < 1e-9);
    assert.ok(rank === 0 || total_us >= candidates[rank - 1].total_us);
  }
}

test('tune --json ranks quadtrees of many capacities and depths, grids and a scan, on the given queries', async () => {
  const report = await runTuner(pointsPath, '--query-size', '2', '--queries', '500');
  assertRanking(report);
  assert.deepEqual([report.items, report.measured_items, report.query_size, report.queries], [1600, 1600, 2, 500]);
  // Nine points, or fewer at the border.
  assert.ok(report.hits > 8 && report.hits <= 9, `${report.hits}`);
  const trees = report.candidates.filter(({ index }) => index === 'quadtree');
  // The tuner's budget is processor time, so other load on the machine makes it skip nothing.
  assert.equal(report.skipped, 0);
  assert.ok(new Set(trees.map(({ capacity }) => capacity)).size >= 10);
  assert.ok(new Set(trees.map(({ max_depth }) => max_depth)).size >= 2);
});

test('tune prints a table, a plot, the verdict and the C++ line, and reports rejected rows', async () => {
  const path = writeLines('cities.csv', ['name,lon,lat', 'a,126.9,37.5', 'b,\x1b[2J\x9b\x7f,1', 'c,-0.1,51.5']);
  const { status, stdout, stderr } = await runQuadscope(['tune', path]);
  assert.equal(status, 0, stderr);
  assert.match(stdout.replaceAll('\n', ' '), /^2 points as double\..* degrees /);
  assert.match(stdout, /^index +capacity +max_depth +build +query +total +memory.*\n.* best/m);
  assert.match(stdout, /^ +capacity +1 +4 /m);
  assert.match(stdout, /^A (scan|(grid|quadtree) of capacity \d+) wins/m);
  assert.match(stdout, /\n#include <quadscope\/point_\w+\.hpp>\nquadscope::point_\w+<double> points\(\{.+\}\);\n$/);
  assert.match(stderr, /rejected 1 of 3 rows\n {2}row 1: /);
  assert.doesNotMatch(stdout + stderr, /[^\P{Cc}\n]/u);
});

test('tune names the cause of a failure, with no control character from the file', async () => {
  const controlCharacterPath = writeLines('odd.csv', ['\x1b]0;title\x07,\x9b2J', '1,2']);
  for (const [args, expected, message] of [
    [[controlCharacterPath], 1, /title/],
    [[join(directory, 'absent.csv')], 1, /absent\.csv/],
    [[pointsPath, '--x', 'east', '--y', 'y'], 1, /east/],
    [[pointsPath, '--format', 'xls'], 2, /xls/],
    [[pointsPath, '--queries', '0'], 2, /--queries/],
    [[pointsPath, '--query-size', 'nan'], 2, /--query-size/],
    [[writeLines('far.csv', ['x,y', '1e300,0']), '--float'], 2, /float .* 1e\+300/],
  ]) {
    const { status, stdout, stderr } = await runQuadscope(['tune', ...args]);
    assert.deepEqual([status, stdout], [expected, ''], stderr);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /[^\P{Cc}\n]/u);
  }
});

test('every line of C++ compiles, links and finds an item against the installed library', async () => {
  const random = createRandom(5);
  const corners = Array.from({ length: 30 }, () => [random() - 0.5, 1e21 * random()]);
  const boxesPath = writeLines('boxes.csv', [
    'x0,y0,x1,y1',
    '-3,0,4e21,1e-7',
    ...corners.map(([x, y]) => [x, y, x + 1, y]),
  ]);
  const smallPath = writeLines('few.csv', ['x,y', ...corners]);
  const blocks = new Map();
  for (const args of [[smallPath], [smallPath, '--float'], [boxesPath], [boxesPath, '--float']]) {
    const type = args[1] ? 'float' : 'double';
    for (const { header, code } of (await runTuner(...args)).candidates) {
      const name = code.match(/> (\w+)[(;]/)[1];
      const queryStatement = `${name}.query(area, ids);`;
      const usageCode = {
        'quadscope/box_tree.hpp': `boxes.insert(area, 0); ${queryStatement}`,
        'quadscope/geometry.hpp': 'boxes.push_back(area); if (touches(area, boxes[0])) ids.push_back(0);',
      }[header];
      const block = `{\n${code}\nconst quadscope::box<${type}> area{0, 0, 2, 2}; std::vector<std::uint32_t> ids;
        ${usageCode ?? `const std::vector<${type}> at{1}; ${name}.build(at, at); ${queryStatement}`} if (ids.size() != 1) return 1; }`;
      blocks.set(header, [...(blocks.get(header) ?? []), block]);
    }
  }
  assert.equal(blocks.size, 4);
  const programs = [...blocks].map(
    ([header, headerBlocks]) =>
      `\`\`\`cpp\n#include <cstdint>\n#include <vector>\n#include <${header}>\nint main() {\n${headerBlocks.join('\n')}\n}\n\`\`\``,
  );

  const buildDirectory = dirname(dirname(binaryPath));
  const cache = readFileSync(join(buildDirectory, 'CMakeCache.txt'), 'utf8');
  const settings = {
    BUILD: buildDirectory,
    WORK: join(directory, 'installed'),
    DOCS: dirname(writeLines('library.md', programs)),
    GENERATOR: cache.match(/^CMAKE_GENERATOR:\w+=(.*)/m)[1],
    COMPILER: cache.match(/^CMAKE_CXX_COMPILER:\w+=(.*)/m)[1],
    FLAGS: ['-Wall', '-Werror', ...(cache.match(/-fsanitize=\S+/g) ?? [])].join(' '),
  };
  const { status, stdout, stderr } = await runProgram('cmake', [
    ...Object.entries(settings).map(([name, value]) => `-D${name}=${value}`),
    ...['-P', `${repositoryRoot}tests/unit/spatial/installed/check.cmake`],
  ]);
  assert.equal(status, 0, stdout + stderr);
});

serverTest('index.tune measures each scene that has items', [], async ({ server }) => {
  const pointsReport = await server.rpc('index.tune', { queries: 7 });
  assertRanking(pointsReport);
  assert.deepEqual(
    [pointsReport.items, pointsReport.queries, pointsReport.float, pointsReport.boxes],
    [260, 7, true, false],
  );

  await server.rpc('scene.set', { scene: 'boxes', params: { count: 100 } });
  const boxesReport = await server.rpc('index.tune', { float: false, query_size: 1e308 });
  assert.deepEqual(
    [boxesReport.items, boxesReport.hits, boxesReport.float, boxesReport.boxes],
    [100, 100, false, true],
  );

  await server.rpc('items.set', { items: [{ id: 'only', x: 1e300, y: 2 }] });
  const liveReport = await server.rpc('index.tune');
  assert.deepEqual([liveReport.items, liveReport.hits, liveReport.float], [1, 1, false]);

  await assertRpcError(server.rpc('index.tune', { float: true }), -32602, /float holds/);
  await assertRpcError(server.rpc('index.tune', { query_size: -1 }), -32602, /query_size .* got -1/);
  await assertRpcError(server.rpc('index.tune', { queries: 0.5 }), -32602, /queries/);
  await server.rpc('scene.set', { scene: 'points', params: { count: 0 }, discard: true });
  await assertRpcError(server.rpc('index.tune'), -32602, /no items/);
  await server.rpc('scene.set', { scene: 'terrain' });
  await assertRpcError(server.rpc('index.tune'), -32601, /points or boxes/);
});

serverTest(
  "watchers tune a sample, two at a time, and others' calls are answered meanwhile",
  ['--token', TOKEN, '--set', 'count=70000'],
  async ({ server }) => {
    await server.rpc('sim.pause', {}, { token: TOKEN });
    let pendingCount = 3;
    const calls = [1, 2, 3].map(() => server.rpc('index.tune').finally(() => pendingCount--));
    await assertRpcError(Promise.race(calls), -32002, /busy: it runs 2 at a time/);

    // Each of these calls is queued on the tuner's thread.
    for (let i = 0; i < 5; i++) await server.rpc('query.box', { box: [0, 0, 0.01, 0.01] });
    assert.equal(pendingCount, 2);

    const results = (await Promise.allSettled(calls)).flatMap(({ value }) => value ?? []);
    assert.equal(results.length, 2);
    for (const report of results) {
      assertRanking(report);
      assert.equal(report.items, 70_000);
      assert.ok(Math.abs(report.measured_items - 17_500) <= 4);
    }

    // The concurrency slots are free again, and a rejected call releases its slot.
    await server.rpc('params.set', { count: 1_000_001 }, { token: TOKEN });
    for (let i = 0; i < 3; i++) await assertRpcError(server.rpc('index.tune'), -32002, /limited to 1000000 items/);
  },
);
