import assert from 'node:assert/strict';
import { csvParse } from 'd3-dsv';
import { assertRpcError, serverTest, TOKEN } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { boxesIntersect } from './support/query_oracle.js';
import { createRandom } from './support/random.js';
import { runProgram } from './support/server.js';
import { uploadOrThrow } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

const sortIds = (ids) => [...ids].sort();
const sumField = (list, name) => list.reduce((total, entry) => total + entry[name], 0);
const createQueryPath = (path, shape) => `/${path}?query=${encodeURIComponent(JSON.stringify(shape))}`;

async function getCoordinatesById(client) {
  const { id, ...columns } = (await client.call('snapshot.get')).items;
  return new Map(id.map((name, index) => [name, Object.values(columns).map((column) => column[index])]));
}

serverTest('distances and boxes wrap at ±180 only in a geographic room', [], async ({ server, open }) => {
  const client = await open();
  await uploadOrThrow(server, { format: 'csv' }, 'id,lon,lat\nwest,-179.5,10\neast,177,10\n');
  const { geographic, data } = await client.call('room.describe');
  assert.deepEqual(
    [geographic, data.kind, data.extent, data.report.loaded],
    [true, 'points', [-179.5, 10, 177, 10], 2],
  );
  const { ids, distances, places } = await client.call('query.nearest', { point: [179.5, 10], k: 1 });
  assert.deepEqual([ids, Math.round(distances[0]), places], [['west'], 109_506, [[-179.5, 10]]]);
  assert.deepEqual((await client.call('query.circle', { center: [539.5, 10], radius: distances[0] })).ids, ['west']);
  await assertRpcError(client.call('query.nearest', { point: [10, 179.5], k: 1 }), -32602, /latitude from -90 to 90/);

  const box = [176, 0, -179, 20];
  const crossingCalls = [
    ['query.box', { box }],
    ['query.explain', { box }],
    ['query.set', { box }],
    ['view.set', { query: box }],
    ['items.update', { items: [{ id: 'fiji', box }] }],
  ];
  assert.deepEqual(sortIds((await client.call('query.box', { box })).ids), ['east', 'west']);
  for (const call of crossingCalls) await client.call(...call);
  assert.deepEqual(sortIds((await client.call('snapshot.get')).found), ['east', 'fiji', 'west']);
  assert.deepEqual((await client.call('query.box', { box: [-170, 0, 170, 20] })).ids, []);
  assert.deepEqual(sortIds((await client.call('query.pairs')).pairs), [
    ['east', 'fiji'],
    ['fiji', 'west'],
  ]);

  // The viewer still has its query from the geographic dataset.
  await client.call('items.set', { items: [{ id: 1, x: 0, y: 0 }], geographic: false });
  await client.startStream();
  for (const call of crossingCalls) await assertRpcError(client.call(...call), -32602, /x0 <= x1/);
  await client.waitForFrameAfter(() => client.call('scene.set', { scene: 'points', discard: true }));
  await assertRpcError(client.call('query.box', { box }), -32602, /x0 <= x1/);
});

serverTest('a time series plays in a loop, and supports seeking', [], async ({ server, open }) => {
  const client = await open();
  await client.call('sim.pause');
  const rows = 'who,t,x,y\nb,15,5,5\na,30,3,3\na,0,1,1\na,10,2,2\n';
  await uploadOrThrow(server, { format: 'csv', id: 'who', time: 't' }, rows);
  assert.deepEqual((await client.call('room.describe')).data.time, { from: 0, to: 30, dates: false, loop_seconds: 30 });
  const getCoordinatesAfter = async (...call) => {
    await client.call(...call);
    return Object.fromEntries(await getCoordinatesById(client));
  };
  assert.deepEqual(await getCoordinatesAfter('sim.step', { ticks: 599 }), { a: [1, 1] });
  assert.deepEqual(await getCoordinatesAfter('sim.step', { ticks: 301 }), { a: [2, 2], b: [5, 5] });
  assert.deepEqual(await getCoordinatesAfter('sim.step', { ticks: 899 }), { a: [3, 3], b: [5, 5] });
  assert.deepEqual(await getCoordinatesAfter('sim.step'), { a: [1, 1] });
  assert.deepEqual(await getCoordinatesAfter('sim.seek', { time: 30 }), { a: [3, 3], b: [5, 5] });
  assert.deepEqual(await getCoordinatesAfter('sim.seek', { time: 10 }), { a: [2, 2] });
  await client.call('params.set', { speed: 2 });
  assert.deepEqual(await getCoordinatesAfter('sim.step', { ticks: 151 }), { a: [2, 2], b: [5, 5] });
  assert.deepEqual(await getCoordinatesAfter('sim.reset'), { a: [1, 1] });
  await assertRpcError(client.call('sim.seek', { time: 31 }), -32602, /from 0 to 30, got 31/);
  await assertRpcError(client.call('items.remove', { ids: ['a'] }), -32601, /a time series/);

  await uploadOrThrow(
    server,
    { format: 'csv', time: 'day' },
    'day,x,y\n2020-01-03,3,3\n2020-01-01,1,1\n2020-01-02,2,2\n',
  );
  assert.deepEqual(await getCoordinatesAfter('sim.seek', { time: Date.parse('2020-01-02') }), { 1: [1, 1], 2: [2, 2] });
});

serverTest('items.set, items.update and items.remove are atomic', [], async ({ server, open }) => {
  const client = await open();
  await assertRpcError(client.call('items.update', { items: [] }), -32601, /items\.set/);
  const specialCharacterId = 'a "b"\n<c>\\ 서울';
  const items = [7, '7', specialCharacterId].map((id, x) => ({ id, x, y: -x - 1 }));
  assert.equal((await client.call('items.set', { items })).count, 3);
  const initialDescription = await client.call('room.describe');
  assert.deepEqual(
    [initialDescription.scene, initialDescription.data.source, initialDescription.geographic],
    ['data', 'live', false],
  );
  const before = await getCoordinatesById(client);
  assert.deepEqual([...before.keys()], [7, '7', specialCharacterId]);

  const validItem = { id: 7, x: 9, y: 9 };
  for (const [invalidItem, message] of [
    [{ id: 1.5, x: 0, y: 0 }, /items\[1\]\.id must be a string .* got 1\.5/],
    [{ id: 1, x: null, y: 0 }, /items\[1\]\.x must be a number, got null/],
    [{ id: 1, x: 0 }, /items\[1\] must be an object/],
    [{ id: 1, box: [0, 1, 1, 0] }, /items\[1\]\.box .* y0 <= y1/],
    [{ id: 1, box: [1, 0, 0, 1] }, /items\[1\]\.box .* not geographic/],
    [validItem, /items\[1\]\.id must be other than that of items\[0\], got 7/],
    [3, /items\[1\] must be an object/],
  ]) {
    for (const method of ['items.set', 'items.update'])
      await assertRpcError(client.call(method, { items: [validItem, invalidItem] }), -32602, message);
  }
  await assertRpcError(client.call('items.set', { items: [{ id: 1, x: 0, y: 91 }], geographic: true }), -32602, /±90/);
  await assertRpcError(client.call('items.remove', { ids: [7, null] }), -32602, /ids\[1\]/);
  await assertRpcError(client.call('scene.set', { scene: 'points' }), -32602, /discard/);
  assert.deepEqual(await getCoordinatesById(client), before);

  await client.call('items.set', { items: items.map((item) => ({ ...item, x: 0.9 * item.x })) });
  assert.deepEqual((await client.call('room.describe')).world, initialDescription.world);
  await client.call('items.update', { items: [validItem, { id: -1, box: [8, 8, 500, 9] }] });
  const { world, data } = await client.call('room.describe');
  assert.deepEqual([world[2] >= 500, data.kind, data.edition], [true, 'boxes', initialDescription.data.edition]);
  assert.deepEqual((await client.call('query.pairs')).pairs, [[-1, 7]]);
  assert.deepEqual((await client.call('query.nearest', { point: [9, 9], k: 2 })).ids, [-1, 7]);
  const tiedHits = await sendHttpRequest(server, createQueryPath('hits.csv', { point: [9, 9], k: 2 }));
  assert.match(tiedHits.text, /\n-1,.*\r\n7,/);
  const { count, removed } = await client.call('items.remove', { ids: [7, 'unknown', 7] });
  assert.deepEqual(
    [count, removed, sortIds((await getCoordinatesById(client)).keys())],
    [3, 1, [-1, '7', specialCharacterId]],
  );

  const empty = await client.call('scene.set', { scene: 'data', discard: true });
  assert.deepEqual([empty.data.count, empty.data.extent], [0, null]);
  assert.deepEqual((await client.call('query.nearest', { point: [0, 0], k: 1 })).ids, []);
  await client.call('scene.set', { scene: 'points' });
});

const publicDataArgs = ['--token', TOKEN, '--public-data'];

serverTest(
  "a guest's copy is complete or rejected, and is independent of its source",
  publicDataArgs,
  async ({ open }) => {
    const [owner, watcher] = [await open({ token: TOKEN }), await open()];
    const createPoint = (id) => ({ id, x: id % 251, y: id % 241 });
    await assertRpcError(watcher.call('items.set', { items: [] }), -32001);
    await owner.call('items.set', { items: Array.from({ length: 50_001 }, (_, id) => createPoint(id)) });
    await assertRpcError(watcher.call('room.create', { copy: true }), -32002, /limited to 50000 items.* 50001/);
    await assertRpcError(watcher.call('query.explain', { box: [0, 0, 9, 9], limit: 10_001 }), -32002);

    await owner.call('items.remove', { ids: [0] });
    const guest = await open(await watcher.call('room.create', { copy: true }));
    await assertRpcError(
      guest.call('items.update', { items: [createPoint(1), createPoint(0)] }),
      -32002,
      /limited to 50000/,
    );
    assert.equal((await guest.call('items.update', { items: [{ id: 1, x: -9, y: -9 }] })).count, 50_000);
    const outsideQuery = { box: [-9, -9, -1, -1] };
    assert.deepEqual(
      [(await guest.call('query.box', outsideQuery)).ids, (await owner.call('query.box', outsideQuery)).ids],
      [[1], []],
    );
  },
);

serverTest(
  'query.explain and exports agree with query results, in every planar scene',
  [],
  async ({ server, open }) => {
    const client = await open();
    await client.call('sim.pause');
    const random = createRandom(5);
    const items = Array.from({ length: 300 }, (_, id) => ({ id: `n${id}`, x: 100 * random(), y: -50 * random() }));
    for (const setupCall of [
      ['scene.set', { scene: 'points' }],
      ['scene.set', { scene: 'points', params: { index: 'grid' } }],
      ['scene.set', { scene: 'boxes', params: { count: 600, large_share: 0.01 } }],
      ['items.set', { items }],
    ]) {
      await client.call(...setupCall);
      const { query_box: box, found, leaves, stats } = await client.call('snapshot.get');
      const { steps, truncated } = await client.call('query.explain', { box });
      let stepIndex = 0;
      const assertSubtree = (depth) => {
        const step = steps[stepIndex++];
        const bounds = step.reach?.map((edge, side) => edge ?? (side < 2 ? -Infinity : Infinity)) ?? step.cell;
        assert.deepEqual([step.depth, step.verdict !== 'skip'], [depth, boxesIntersect(box, bounds)]);
        if (step.verdict === 'open')
          assert.ok(leaves.some((leaf) => `${leaf}` === `${[step.cell, depth, step.count]}`));
        if (step.verdict === 'descend') for (let child = 0; child < 4; child++) assertSubtree(depth + 1);
      };
      assertSubtree(0);
      assert.deepEqual([stepIndex, truncated], [steps.length, false]);
      assert.deepEqual([sumField(steps, 'checked'), sumField(steps, 'found')], [stats.checked, stats.found]);
      assert.ok(found.length > 0 && steps.some((step) => step.verdict === 'skip'));
      const truncatedResult = await client.call('query.explain', { box, limit: 3 });
      assert.deepEqual(
        [truncatedResult.steps, truncatedResult.truncated, truncatedResult.found],
        [steps.slice(0, 3), true, found.length],
      );

      const downloadRows = async (path) => csvParse((await sendHttpRequest(server, path)).text.replace('\uFEFF', ''));
      const coordinatesById = await getCoordinatesById(client);
      assert.deepEqual(
        sortIds((await downloadRows('/hits.csv')).map((hit) => `${Object.values(hit)}`)),
        sortIds(found.map((id) => `${[id, coordinatesById.get(id)]}`)),
      );
      const shape = { point: [box[0], box[1]], k: 7 };
      const { ids, distances } = await client.call('query.nearest', shape);
      const nearest = await downloadRows(createQueryPath('hits.csv', shape));
      assert.deepEqual(
        nearest.map((hit) => [hit.id, Number(hit.distance)]),
        ids.map((id, rank) => [`${id}`, distances[rank]]),
      );
      assert.equal(sumField((await client.call('query.explain', shape)).steps, 'found'), 7);

      const { features } = JSON.parse((await sendHttpRequest(server, '/leaves.geojson')).text);
      assert.deepEqual(
        features.map(({ geometry, properties }) => {
          const [minCorner, , maxCorner] = geometry.coordinates[0];
          return [...minCorner, ...maxCorner, properties.depth, properties.count];
        }),
        leaves,
      );
      assert.equal(
        features.filter((leaf) => leaf.properties.opened).length,
        steps.filter((step) => step.verdict === 'open').length,
      );
    }
  },
);

serverTest(
  'exports escape ids, clamp leaves to valid latitudes, and reject an invalid query',
  [],
  async ({ server }) => {
    const items = ['=1+1', '007', 'a,"b"'].map((id, index) => ({ id, x: 179 * (index - 1), y: 0.5 }));
    await server.rpc('items.set', { items, geographic: true });
    await server.rpc('params.set', { query: false, capacity: 1 });
    const { text, headers } = await sendHttpRequest(server, createQueryPath('hits.csv', [-180, 0, 180, 1]));
    assert.equal(text, `\uFEFFid,lon,lat\r\n'=1+1,-179,0.5\r\n'007,0,0.5\r\n"a,""b""",179,0.5\r\n`);
    assert.match(headers['content-type'], /^text\/csv/);
    const { features, crs } = JSON.parse((await sendHttpRequest(server, '/leaves.geojson')).text);
    const latitudes = features.flatMap((leaf) => leaf.geometry.coordinates[0].map(([, y]) => y));
    assert.deepEqual([Math.min(...latitudes), Math.max(...latitudes), crs], [-90, 90, undefined]);
    for (const [path, message] of [
      ['/hits.csv', /switched off/],
      ['/hits.csv?query=0,0,1,1', /query must be JSON such as/],
      ['/hits.csv?query=[0,1,1,0]', /y0 <= y1/],
      ['/leaves.geojson?shape=1', /no parameter .*shape/],
    ]) {
      const reply = await sendHttpRequest(server, path);
      assert.equal(reply.status, 400);
      assert.match(JSON.parse(reply.text).error.message, message);
    }
  },
);

serverTest('the mirror example keeps a room synchronized with its ships', publicDataArgs, async ({ server, open }) => {
  const viewer = await open();
  await viewer.startStream();
  const args = ['examples/mirror.js', `ws://127.0.0.1:${server.port}/ws`, '0.3'];
  const { status, stdout, stderr } = await runProgram(process.execPath, args, { QUADSCOPE_TOKEN: TOKEN });
  assert.equal(status, 0, stderr);
  const launchedCount = Number(/^(\d+) ships launched; nearest to the centre: ship-/.exec(stdout)[1]);
  const expectedIds = Array.from({ length: 500 }, (_, index) => `ship-${launchedCount - 1 - index}`);
  assert.ok(launchedCount > 500);
  assert.deepEqual(sortIds((await getCoordinatesById(viewer)).keys()), sortIds(expectedIds));
  await waitUntil(() => viewer.lastFrameBytes[1] === 4);
});
