import assert from 'node:assert/strict';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { serverTest } from './support/fixtures.js';
import { createRandom } from './support/random.js';
import { runProgram, runQuadscope, startServer } from './support/server.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';
import { MIB, upload } from './support/uploads.js';

/** The room's items as rows of id and coordinates, in the order of their ids. */
async function getItemRows(server) {
  const { items } = await server.rpc('snapshot.get');
  const columns = items.x ? [items.x, items.y] : [items.x0, items.y0, items.x1, items.y1];
  return items.id.map((id, row) => [id, ...columns.map((column) => column[row])]).sort(([a], [b]) => (a < b ? -1 : 1));
}

const createFeature = (id, type, coordinates) => ({ type: 'Feature', id, geometry: type && { type, coordinates } });
const serializeCollection = (...features) => JSON.stringify({ type: 'FeatureCollection', features });

serverTest(
  'each format yields the same items, whether selected by option, file name or Content-Type',
  [],
  async ({ server }) => {
    const rows = [
      { id: 'café', lon: 1.5, lat: -2 },
      { id: 'quay', lon: 3, lat: 4.25 },
    ];
    const geojson = serializeCollection(...rows.map(({ id, lon, lat }) => createFeature(id, 'Point', [lon, lat])));
    const spreadsheet = 'Sites;;\r\n\r\nID;Lon;Lat\r\ncafé;1,5;-2\r\n;;\r\nquay;3;4,25\r\n';
    for (const [query, body, type] of [
      [{ format: 'csv' }, 'id,lon,lat\ncafé,1.5,-2\nquay,3,4.25\n', 'application/json'],
      [{ name: 'Sites.CSV' }, `\ufeff${spreadsheet}`],
      [{ encoding: 'windows-1252' }, Buffer.from(spreadsheet, 'latin1'), 'text/csv'],
      [{ name: 'sites.tsv', encoding: 'utf-16' }, Buffer.from(`\ufeff${spreadsheet.replaceAll(';', '\t')}`, 'utf16le')],
      [{}, JSON.stringify(rows), 'application/json'],
      [{}, geojson, 'application/geo+json'],
      [{ name: 'sites.json' }, geojson],
    ]) {
      await upload(server, { format: 'csv' }, 'x,y\n0,0\n');
      const reply = await upload(server, query, body, type && { 'content-type': type });
      assert.deepEqual([reply.status, reply.loaded, reply.rejected, reply.geographic], [200, 2, 0, true], String(body));
      assert.deepEqual(await getItemRows(server), rows.map(Object.values));
    }
  },
);

serverTest('an invalid row is reported by index, and the other rows keep their ids', [], async ({ server }) => {
  const point = createFeature(undefined, 'Point', [1, 2]);
  for (const [format, body, reason] of [
    ['csv', 'x,y\n1,2\n3,\n1,2\n', 'y is empty'],
    ['geojson', serializeCollection(point, createFeature(undefined, null), point), 'the geometry is null'],
  ]) {
    const reply = await upload(server, { format }, body);
    assert.deepEqual([reply.loaded, reply.rejected, reply.rejections, reply.ids], [2, 1, [{ row: 1, reason }], 'rows']);
    assert.deepEqual(await getItemRows(server), [
      [0, 1, 2],
      [2, 1, 2],
    ]);
  }
});

serverTest(
  'a rejected file leaves the room unchanged, and loads with the first suggested options',
  [],
  async ({ server }) => {
    for (const [query, body, message] of [
      [{}, 'x,y\n1,2\n', /option format/],
      [{ format: 'csv' }, 'x,y,lon,lat\n1,2,3,4\n', /ambiguous.*x=lon&y=lat/],
      [{ format: 'csv' }, 'x;y\n1,234;2\n', /"1,234" is ambiguous/],
      [{ format: 'csv' }, Buffer.from('x,y,name\n1,2,café\n', 'latin1'), /line 2 is not UTF-8.*option encoding/],
      [{ format: 'csv' }, 'lon,lat\n500000,4000000\n', /swapped.*geographic=false/],
    ]) {
      await upload(server, { format: 'csv' }, 'id,x,y\nkept,7,8\n');
      const defaultCurlHeaders = { 'content-type': 'application/x-www-form-urlencoded' };
      const { status, error } = await upload(server, query, body, defaultCurlHeaders);
      assert.equal(status, 400);
      assert.match(error.message, message);
      assert.deepEqual(await getItemRows(server), [['kept', 7, 8]]);
      assert.equal((await upload(server, { ...query, ...error.choices[0] }, body)).loaded, 1);
    }
  },
);

serverTest('a geometry that crosses ±180 matches queries at the antimeridian only', [], async ({ server }) => {
  const ferry = createFeature('ferry', 'LineString', [
    [179, 10],
    [-178, 11],
  ]);
  await upload(
    server,
    { format: 'geojson', antimeridian: 'shortest' },
    serializeCollection(ferry, createFeature('buoy', 'Point', [0, 10])),
  );
  assert.deepEqual((await server.rpc('query.box', { box: [-179, 0, -178.5, 20] })).ids, ['ferry']);
  assert.deepEqual((await server.rpc('query.box', { box: [-170, 0, 170, 20] })).ids, ['buoy']);
});

serverTest('doubles of every magnitude round-trip exactly through a file of many chunks', [], async ({ server }) => {
  const random = createRandom(7);
  const generateDouble = () => (random() - 0.5) * 10 ** Math.floor(600 * random() - 300);
  const rows = Array.from({ length: 15_000 }, (_, row) => [row, generateDouble(), generateDouble()]);
  await upload(server, { format: 'csv' }, `number,x,y\n${rows.join('\n')}`);
  assert.deepEqual(await getItemRows(server), rows);
});

test('serve --data reads a pipe', { timeout: 60_000 }, async (t) => {
  const pipe = join(createTemporaryDirectory('files'), 'rows');
  await runProgram('mkfifo', [pipe]);
  const [server] = await Promise.all([
    startServer(['--data', pipe, '--format', 'csv', '--x', 'east', '--y', 'north']),
    runProgram('sh', ['-c', 'printf "east,north\\n1,2\\n" > "$0"', pipe]),
  ]);
  t.after(() => server.stop());
  assert.deepEqual(await getItemRows(server), [[0, 1, 2]]);
});

test('serve --data reports why it cannot load a file', { timeout: 60_000 }, async () => {
  const directory = createTemporaryDirectory('files');
  writeFileSync(join(directory, 'bare.csv'), '1,2\n3,4\n');
  writeFileSync(join(directory, 'good.csv'), 'x,y\n3,4\n');
  writeFileSync(join(directory, 'huge.csv'), '');
  truncateSync(join(directory, 'huge.csv'), 2 ** 32);
  for (const [name, args, expected, messagePattern] of [
    ['bare.csv', [], 1, /has no header/],
    ['absent.csv', [], 1, /absent\.csv: No such file/],
    ['', ['--format', 'csv'], 1, /Is a directory/],
    ['huge.csv', [], 1, /limit of 4 GiB/],
    ['good.csv', ['--format', 'xls'], 2, /format must be csv, geojson, json or png, got "xls"/],
    ['good.csv', ['--scene', 'boxes'], 2, /gives the scene data, but --scene is "boxes"/],
  ]) {
    const { status, stderr } = await runQuadscope(['serve', '--port', '0', '--data', join(directory, name), ...args]);
    assert.match(stderr, messagePattern);
    assert.equal(status, expected, stderr);
  }
  assert.match((await runQuadscope(['serve', '--port', '0', '--x', 'east'])).stderr, /--x needs --data/);
});

serverTest("the header's offset is limited, and the error names the limit", [], async ({ server }) => {
  const table = 'x,y\n1,2\n';
  const createTitleLine = (byteCount) => `${'a'.repeat(byteCount - 1)}\n`;
  for (const [validPrefix, oversizedPrefix, messagePattern] of [
    ['title\n'.repeat(100), 'title\n'.repeat(101), /at most 100 rows/],
    [createTitleLine(MIB - table.length), createTitleLine(MIB - 2), /first MiB/],
  ]) {
    assert.equal((await upload(server, { format: 'csv' }, validPrefix + table)).loaded, 1);
    assert.match((await upload(server, { format: 'csv' }, oversizedPrefix + table)).error.message, messagePattern);
  }
});
