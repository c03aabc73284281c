// Inputs that could load or answer without an error and still give a wrong result.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { csvParse } from 'd3-dsv';
import { assertRpcError, serverTest } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { createRandom } from './support/random.js';
import { startServer } from './support/server.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';
import { uploadOrThrow } from './support/uploads.js';

const loadFile = (server, name, body, options) => uploadOrThrow(server, { name, ...options }, body);

/** Returns the coordinates by item id. */
async function getItems(server) {
  const { id, ...columns } = (await server.rpc('snapshot.get')).items;
  return Object.fromEntries(id.map((key, row) => [key, Object.values(columns).map((column) => column[row])]));
}

const findInBox = async (server, box) => (await server.rpc('query.box', { box })).ids.sort();
const getMaxDepth = async (server) => (await server.rpc('room.describe')).params.max_depth;
const downloadHits = (server, shape) =>
  sendHttpRequest(server, `/hits.csv?query=${encodeURIComponent(JSON.stringify(shape))}`);
const parseHits = ({ text }) => csvParse(text.replace('\uFEFF', ''));
const createGrid = () => Array.from({ length: 100 }, (_, id) => ({ id, x: id % 10, y: Math.floor(id / 10) }));

const wideLine = JSON.stringify({
  type: 'Feature',
  id: 'route',
  geometry: {
    type: 'LineString',
    coordinates: [
      [-100, 5],
      [110, 15],
    ],
  },
});

serverTest('columns selected by option are geographic if their names indicate degrees', [], async ({ server }) => {
  const body = 'id,dockLatitude,dockLongitude\nnear,60,25.5\nfar,61,25\n';
  const options = { x: 'dockLongitude', y: 'dockLatitude' };
  const circle = { center: [25, 60], radius: 30_000 };
  assert.match((await loadFile(server, 'docks.csv', body, options)).notes[0], /degrees.*geographic=false/);
  assert.deepEqual((await server.rpc('query.circle', circle)).ids, ['near']);
  await loadFile(server, 'docks.csv', body, { ...options, geographic: false });
  assert.equal((await server.rpc('query.circle', circle)).found, 2);
});

serverTest('a GeoJSON edge is straight unless antimeridian=shortest', [], async ({ server }) => {
  const findAtBothMeridians = async () => [
    await findInBox(server, [0, 9, 0, 9]),
    await findInBox(server, [178, 9, 178, 9]),
  ];
  assert.match((await loadFile(server, 'a.geojson', wideLine)).notes[0], /antimeridian=shortest/);
  assert.deepEqual(await findAtBothMeridians(), [['route'], []]);
  assert.deepEqual((await loadFile(server, 'a.geojson', wideLine, { antimeridian: 'shortest' })).notes, []);
  assert.deepEqual(await findAtBothMeridians(), [[], ['route']]);
});

test('serve --data takes --antimeridian', { timeout: 60_000 }, async (t) => {
  const directory = createTemporaryDirectory('antimeridian');
  const path = join(directory, 'route.geojson');
  writeFileSync(path, wideLine);
  const server = await startServer(['--data', path, '--antimeridian', 'shortest']);
  t.after(() => server.stop());
  assert.deepEqual(await getItems(server), { route: [110, 5, -100, 15] });
});

serverTest('a query box that extends beyond ±180 wraps, in every call and export', [], async ({ server }) => {
  await loadFile(server, 'a.csv', 'id,lon,lat\nfiji,178,-17\nsamoa,-172,-14\nlima,-77,-12\n');
  const expected = ['fiji', 'samoa'];
  for (const box of [
    [175, -20, 195, 0],
    [-185, -20, -165, 0],
    [535, -20, 555, 0],
  ]) {
    assert.deepEqual(await findInBox(server, box), expected);
    assert.equal((await server.rpc('query.explain', { box })).found, 2);
    assert.deepEqual(
      parseHits(await downloadHits(server, box)).map((hit) => hit.id),
      expected,
    );
    await server.rpc('query.set', { box });
    assert.deepEqual((await server.rpc('snapshot.get')).found.sort(), expected);
  }
  assert.deepEqual(await findInBox(server, [280, -20, 290, 0]), ['lima']);
  assert.deepEqual(await findInBox(server, [0, -20, 360, 0]), ['fiji', 'lima', 'samoa']);
  await loadFile(server, 'a.csv', 'id,x,y\nleft,-172,0\nright,188,0\n');
  assert.deepEqual(await findInBox(server, [175, -1, 195, 1]), ['right']);
});

serverTest("a circle whose radius is an item's reported distance contains the item", [], async ({ server, open }) => {
  const client = await open();
  await client.call('sim.pause');
  const random = createRandom(21);
  const points = Array.from({ length: 40 }, (_, id) => ({ id, x: 50 * random(), y: 50 * random() }));
  const boxes = points.map(({ id, x, y }) => ({ id, box: [x, y, x + random(), y + random()] }));
  for (const setup of [
    ...['quadtree', 'grid', 'scan'].map((index) => ['scene.set', { scene: 'points', params: { index } }]),
    ['scene.set', { scene: 'boxes' }],
    ...[false, true].flatMap((geographic) => [points, boxes].map((items) => ['items.set', { items, geographic }])),
  ]) {
    await client.call(...setup);
    const shape = { point: [random(), random()], k: 30 };
    const { ids, distances } = await client.call('query.nearest', shape);
    assert.equal(ids.length, shape.k);
    assert.deepEqual(
      parseHits(await downloadHits(server, shape)).map((hit) => Number(hit.distance)),
      distances,
    );
    for (const [rank, radius] of distances.entries()) {
      const hits = await client.call('query.circle', { center: shape.point, radius });
      assert.ok(hits.ids.includes(ids[rank]), `id ${ids[rank]} is missing at radius ${radius}`);
    }
  }
});

serverTest('unmatched quotes in a TSV join no rows', [], async ({ server }) => {
  const body = 'id\tlabel\tx\ty\nk\t"North gate\t1\t2\nl\twell\t3\t4\nm\tvalve 3"\t5\t6\nn\t"two\nlines"\t7\t8\n';
  const { rejected, sample, notes } = await loadFile(server, 'a.tsv', body);
  assert.deepEqual(await getItems(server), { k: [1, 2], l: [3, 4], m: [5, 6], n: [7, 8] });
  assert.deepEqual([rejected, sample[0]], [0, ['k', '"North gate', '1', '2']]);
  assert.match(notes[0], /unmatched quote: 1, first in row 0/);
});

serverTest('an hour may have one digit', [], async ({ server }) => {
  await loadFile(server, 'a.csv', 'x,y,t\n1,1,2022-06-05 7:05\n2,2,2022-06-05 11:00\n', { time: 't' });
  const { from, to } = (await server.rpc('room.describe')).data.time;
  assert.deepEqual([from, to], [Date.parse('2022-06-05T07:05Z'), Date.parse('2022-06-05T11:00Z')]);
});

serverTest("a file's items are addressed by a number or by its string", [], async ({ server }) => {
  await loadFile(server, 'a.csv', 'id,x,y\n31,1,1\n32,2,2\n033,3,3\n');
  assert.equal((await server.rpc('items.update', { items: [{ id: 31, x: 5, y: 5 }] })).count, 3);
  assert.equal((await server.rpc('items.remove', { ids: [32, 33, '32'] })).removed, 1);
  const items = [31, '31'].map((id) => ({ id, x: 0, y: 0 }));
  await assertRpcError(server.rpc('items.update', { items }), -32602, /other than that of items\[0\]/);
  assert.deepEqual(await getItems(server), { 31: [5, 5], '033': [3, 3] });

  await loadFile(server, 'a.csv', 'x,y\n1,1\n2,2\n');
  await server.rpc('items.update', { items: [{ id: '1', x: 5, y: 5 }] });
  assert.equal((await server.rpc('items.remove', { ids: ['0', '01'] })).count, 1);
  assert.deepEqual(await findInBox(server, [5, 5, 5, 5]), [1]);
});

serverTest('hits.csv is safe in a spreadsheet and loads with the same ids', [], async ({ server }) => {
  const ids = ['00420', '=B2+1', '@a,"b"', "'t Zandt", "'007", ' lead', '\u00a0nbsp', '-3', '1E5', 'plain', 'Total'];
  await server.rpc('items.set', { items: ids.map((id, x) => ({ id, x, y: 0 })) });
  const expected = await getItems(server);
  const download = await downloadHits(server, [0, 0, 99, 0]);
  assert.deepEqual(
    parseHits(download).map((hit) => hit.id),
    ids.map((id) => (id === 'plain' ? id : `'${id}`)),
  );
  await loadFile(server, 'hits.csv', download.bytes);
  assert.deepEqual(await getItems(server), expected);

  await loadFile(server, 'a.csv', "id,x,y\n't Zandt,1,2\n");
  assert.deepEqual(await getItems(server), { "'t Zandt": [1, 2] });
});

serverTest('GeoJSON foreign members that differ from standard ones in case are ignored', [], async ({ server }) => {
  const geometry = { type: 'Point', Type: 'surveyed', coordinates: [4, 5] };
  const feature = { ID: 9, Geometry: 'round', type: 'Feature', Type: 'pond', id: 'p', geometry };
  await loadFile(server, 'a.geojson', JSON.stringify({ type: 'FeatureCollection', features: [feature] }));
  assert.deepEqual(await getItems(server), { p: [4, 5] });
});

serverTest("items.set without geographic keeps the room's setting", [], async ({ server }) => {
  const items = [0, 1].map((id) => ({ id, x: 10 + id, y: 50 }));
  const countHitsAfter = async (params) => {
    await server.rpc('items.set', { items, ...params });
    return (await server.rpc('query.circle', { center: [10, 50], radius: 800 })).found;
  };
  assert.equal(await countHitsAfter({}), 2);
  await loadFile(server, 'a.csv', 'lon,lat\n1,2\n');
  assert.equal(await countHitsAfter({}), 1);
  await assertRpcError(server.rpc('items.set', { items: [{ id: 0, x: 0, y: 95 }] }), -32602, /geographic room/);
  assert.equal(await countHitsAfter({ geographic: false }), 2);
  assert.equal(await countHitsAfter({}), 2);
});

serverTest('an explicit max_depth is kept while live items change', [], async ({ server }) => {
  const outlier = { id: 'outlier', x: 1e8, y: 0 };
  for (const [params, expected] of [
    [{}, 16],
    [{ max_depth: 3 }, 3],
  ]) {
    await server.rpc('scene.set', { scene: 'data', params, discard: true });
    for (const [id, x] of [5, 40, 300].entries()) await server.rpc('items.update', { items: [{ id, x, y: x / 2 }] });
    assert.equal(await getMaxDepth(server), expected);
  }
  await server.rpc('items.set', { items: [...createGrid(), outlier] });
  assert.equal(await getMaxDepth(server), 3);
  await server.rpc('params.set', { max_depth: 16 });
  await server.rpc('items.update', { items: [{ ...outlier, x: 1e12 }] });
  assert.equal(await getMaxDepth(server), 16);
});

serverTest('an explicit max_depth that equals the default is kept after an upload', [], async ({ server }) => {
  const file = 'x,y\n0,0\n1,1\n2,2\n3,3\n1e8,0';
  await loadFile(server, 'outlier.csv', file);
  assert.ok((await getMaxDepth(server)) > 16);
  await server.rpc('scene.set', { scene: 'data', discard: true });
  await server.rpc('params.set', { max_depth: 16 });
  await loadFile(server, 'outlier.csv', file);
  assert.equal(await getMaxDepth(server), 16);
});

serverTest('the world and max_depth shrink again when an outlier is removed', [], async ({ server }) => {
  const moveItem = (x) => server.rpc('items.update', { items: [{ id: 0, x, y: 0 }] });
  const returnGradually = async () => {
    for (let x = 1e8; x > 1; x /= 2) await moveItem(x);
  };
  for (const [items, dropOutlier] of [
    [createGrid(), () => moveItem(0)],
    [createGrid(), returnGradually],
    [createGrid(), () => server.rpc('items.remove', { ids: [0] })],
    [createGrid().slice(0, 1), () => moveItem(0)],
  ]) {
    await server.rpc('items.set', { items });
    const { edition } = (await server.rpc('room.describe')).data;
    await moveItem(1e8);
    assert.equal((await getMaxDepth(server)) > 16, items.length > 1);
    await dropOutlier();
    const { world, params, data } = await server.rpc('room.describe');
    assert.ok(world[2] - world[0] < 100, `world=${world}`);
    assert.deepEqual([params.max_depth, data.edition], [16, edition]);
    assert.ok((await server.rpc('snapshot.get')).found.length > 0, 'the default query finds no item');
  }
});

serverTest("a wide file's report is bounded and counts what it omits", [], async ({ server }) => {
  const names = Array.from({ length: 4000 }, (_, index) => `measurement_${index}`);
  const createRow = (index) => [...names.map((_, column) => `${column}`.padEnd(30, '.')), index, index];
  const body = [[...names, 'x', 'y'], ...[0, 1, 2, 3, 4].map(createRow)].join('\n');
  const { status, ...report } = await loadFile(server, 'wide.csv', body, { id: names[3000], time: 'x' });
  const description = await server.rpc('room.describe');
  assert.deepEqual(description.data.report, report);
  assert.ok(JSON.stringify(description).length < 64 * 1024);
  const { header, sample, omitted, notes } = report;
  assert.deepEqual(header, [...names.slice(0, header.length - 3), names[3000], 'x', 'y']);
  assert.deepEqual([header.length + omitted.columns, sample.length + omitted.sample_rows], [4002, 5]);
  assert.match(notes.at(-1), new RegExp(`omits ${omitted.columns} of 4002 columns`));

  const longName = await loadFile(server, 'long.csv', `x,${'n'.repeat(100_000)},y\n1,cell,2\n`);
  assert.deepEqual([longName.header, longName.sample, longName.omitted.columns], [['x', 'y'], [['1', '2']], 1]);
});
