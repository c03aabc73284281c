import assert from 'node:assert/strict';
import Ajv from 'ajv/dist/2020.js';
import { deriveSceneDefinitions, exampleParams, schema, specification } from './support/call_schema.js';
import { assertRpcError, serializeCall, serverTest } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { uploadOrThrow } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

const ajv = new Ajv({ strict: false }).addSchema(schema, 'calls');
const assertValid = (path, value) => assert.ok(ajv.validate(`calls#${path}`, value), `${path}: ${ajv.errorsText()}`);

const examples = structuredClone(exampleParams);

const timeSeriesCsv = 'id,x0,y0,x1,y1,t\na,0,0,1,1,1\nb,1,1,2,2,1\na,1,0,2,1,2';
const setupByMethod = {
  'room.delete': async (server) => {
    examples['room.delete'].room = (await server.rpc('room.create')).room;
  },
  'camera.set': (server) => server.rpc('scene.set', { scene: 'terrain', params: { size: 17 } }),
  'sim.seek': (server) => uploadOrThrow(server, { format: 'csv', id: 'id', time: 't' }, timeSeriesCsv),
};

serverTest(
  'the schema and the specification cover every call, result and notification',
  [],
  async ({ server, open }) => {
    const client = await open();
    const { message } = await client.call('nothing').catch((error) => error);
    assert.deepEqual(message.split('the methods are ')[1].split(', '), Object.keys(examples));
    for (const [method, params] of Object.entries(examples)) {
      assert.ok(specification.includes(`\`${method}\``), method);
      assertValid('', JSON.parse(serializeCall(method, params)));
      await setupByMethod[method]?.(server);
      assertValid(`/$defs/results/$defs/${method}`, await client.call(method, params));
      // The next call unsubscribes, and an edge needs a round trip to its origin for the first notification.
      if (method === 'stats.subscribe') await waitUntil(() => client.getNotifications('stats')[0]);
    }
    for (const method of ['room.changed', 'stats']) {
      assertValid(`/$defs/notifications/$defs/${method}`, await waitUntil(() => client.getNotifications(method)[0]));
    }
    for (const scene of (await client.call('room.describe')).scenes) {
      const description = await client.call('scene.set', { scene, discard: true });
      assertValid('/$defs/description', description);
      assertValid('/$defs/results/$defs/snapshot.get', await client.call('snapshot.get'));
    }
  },
);

serverTest("the schema has each scene's parameter table", [], async ({ server }) => {
  for (const [name, definition] of Object.entries(await deriveSceneDefinitions(server))) {
    assert.deepEqual(schema.$defs[name], definition, `${name} is out of date; build regenerate_scene_schemas`);
  }
});

/** Yields copies of `value` with one part replaced, removed or added. */
function* generateMutations(value) {
  yield* [null, true, -1, 0.5, 1e10, 'text', [], {}];
  if (typeof value !== 'object' || value === null) return;
  yield Array.isArray(value) ? [...value, 1] : { ...value, extra: 1 };
  for (const key of Object.keys(value)) {
    if (!Array.isArray(value)) yield { ...value, [key]: undefined };
    for (const mutation of generateMutations(value[key]))
      yield Object.assign(structuredClone(value), { [key]: mutation });
  }
}

serverTest('the server rejects all parameters that the schema rejects', [], async ({ open }) => {
  const client = await open();
  let rejectedCount = 0;
  for (const [method, example] of Object.entries(exampleParams)) {
    for (const params of generateMutations(example)) {
      // Null and [] stand for no parameters.
      if (params === null || params.length === 0) continue;
      if (ajv.validate('calls', JSON.parse(serializeCall(method, params)))) continue;
      const { error } = await client.exchange(serializeCall(method, params));
      assert.equal(error?.code, -32602, `${method} ${JSON.stringify(params)}: ${error?.message}`);
      rejectedCount++;
    }
  }
  assert.ok(rejectedCount > 500, `${rejectedCount}`);
});

serverTest(
  'the error of an invalid call names the parameter, the allowed values and the received value',
  [],
  async ({ open }) => {
    const client = await open();
    await client.call('sim.pause');
    const initialSnapshot = await client.call('snapshot.get');
    for (const [method, params, message] of [
      ['params.set', { count: 5, capacity: 0 }, /^capacity must be a whole number from 1 to 1024, got 0$/],
      ['params.set', { count: 2.5 }, /count must be a whole number .* got 2.5/],
      ['params.set', { count: '5' }, /got "5"/],
      ['params.set', { seed: 1e300 }, /seed .* 4294967295/],
      ['params.set', { speed: 4.5 }, /speed must be a number from 0 to 4, got 4.5/],
      ['params.set', { query: 1 }, /query must be true or false, got 1/],
      ['params.set', { index: 'rtree' }, /one of quadtree, scan, grid, got "rtree"/],
      ['params.set', { cuont: 5 }, /no parameter "cuont"; it takes count, capacity/],
      ['params.set', [5], /params must be an object/],
      ['scene.set', { scene: 'lines' }, /scene must be one of points.* got "lines"/],
      ['scene.set', { scene: 'points', params: { count: -1 } }, /count/],
      ['sim.step', { ticks: 0 }, /ticks must be a whole number from 1/],
      ['sim.pause', { now: true }, /it takes none/],
      ['query.box', {}, /box must be four numbers .* got nothing/],
      ['query.box', { box: [0, 0, 1, 'a'] }, /got \[0,0,1,"a"\]/],
      ['query.circle', { center: [0, 0], radius: -1 }, /radius must be a number of 0 or more/],
      ['query.nearest', { point: [0], k: 1 }, /point must be two numbers/],
      ['query.set', { box: [0, 0, 1, 1], tour: true }, /tour/],
      ['query.set', {}, /must be one of/],
      ['stream.start', { width: 0, height: 5 }, /width/],
      ['view.set', { query: { point: [0, 0], k: 501 } }, /k must be .* to 500/],
      ['room.share', { page_url: 'javascript:alert(1)' }, /page_url/],
    ]) {
      await assertRpcError(client.call(method, params), -32602, message);
      assert.ok(
        !ajv.validate('calls', JSON.parse(serializeCall(method, params))) || method === 'room.share',
        `${message}`,
      );
    }
    await assertRpcError(client.call('query.box', { box: [1, 0, 0, 1] }), -32602, /x0 <= x1/);
    await assertRpcError(client.call('view.set', { view: [0, 0, 0, 1] }), -32602, /a width and a height/);
    assert.deepEqual(await client.call('snapshot.get'), initialSnapshot);
  },
);

serverTest('the envelope follows JSON-RPC 2.0, on the socket and over HTTP', [], async ({ server, open }) => {
  const client = await open();
  const exchangeOverHttp = async (body) => JSON.parse((await sendHttpRequest(server, '/rpc', { body })).text);
  const createNestedArrays = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  for (const exchange of [(text) => client.exchange(text), exchangeOverHttp]) {
    for (const [text, code, id = null] of [
      ['{', -32700],
      ['', -32700],
      ['{"id":1e999}', -32700],
      ['[]', -32600],
      ['7', -32600],
      [createNestedArrays(33), -32600],
      [createNestedArrays(100_000), -32600],
      ['{"id":4,"method":"stats.get"}', -32600, 4],
      ['{"jsonrpc":"2.0","id":[],"method":"stats.get"}', -32600],
      [serializeCall('stats.gte', {}, 'a'), -32601, 'a'],
      [serializeCall('['.repeat(50), {}, null), -32601],
    ]) {
      const reply = await exchange(text);
      assert.deepEqual([reply.id, reply.error.code], [id, code], text.slice(0, 50));
      assertValid('/$defs/error', reply.error);
    }
    assert.equal((await exchange(createNestedArrays(32)))[0].error.code, -32600);
    const pauseNotification = '{"jsonrpc":"2.0","method":"sim.pause"}';
    const batch = await exchange(
      `[${pauseNotification},${serializeCall('sim.reset')},5,${serializeCall('sim.step', {}, 2)}]`,
    );
    assert.deepEqual(
      batch.map((reply) => reply.result?.tick ?? reply.error.code),
      [0, -32600, 1],
    );
  }
  assert.equal(
    (await sendHttpRequest(server, '/rpc', { body: '[{"jsonrpc":"2.0","method":"sim.pause"}]' })).status,
    204,
  );
  assert.equal((await exchangeOverHttp(Buffer.from([0x22, 0xff, 0x22]))).error.code, -32700);
  await assertRpcError(server.rpc('stream.stop'), -32601, /WebSocket/);
});

serverTest('calls take effect in order, even if the client then disconnects', [], async ({ server, open }) => {
  const client = await open();
  const counts = Array.from({ length: 200 }, (_, index) => index);
  const replies = counts.map((count) => {
    client.notify('params.set', { count });
    return client.call('stats.get');
  });
  assert.deepEqual(
    (await Promise.all(replies)).map((stats) => stats.count),
    counts,
  );
  for (const count of [300_000, 7]) client.notify('params.set', { count });
  client.socket.close();
  await waitUntil(async () => (await server.rpc('stats.get')).count === 7);
});

serverTest('pause, step, reset and scene.set change only the specified state', [], async ({ server }) => {
  await waitUntil(async () => (await server.rpc('stats.get')).tick > 2);
  const { tick } = await server.rpc('sim.step');
  assert.equal((await server.rpc('sim.step', { ticks: 10 })).tick, tick + 10);
  assert.equal((await server.rpc('params.set', { count: 9 })).tick, tick + 10);
  await server.rpc('query.set', { box: [0, 0, 1, 1] });
  assert.deepEqual(await server.rpc('sim.reset'), { tick: 0 });
  const { paused, touring, params } = await server.rpc('room.describe');
  assert.deepEqual([paused, touring, params.count], [true, true, 9]);
  await server.rpc('sim.step');
  const newScene = await server.rpc('scene.set', { scene: 'points', params: { capacity: 9 } });
  assert.deepEqual(
    [newScene.tick, newScene.paused, newScene.params.count, newScene.params.capacity],
    [0, true, 260, 9],
  );
  await server.rpc('sim.resume');
  await waitUntil(async () => (await server.rpc('stats.get')).tick > 2);
});

serverTest(
  'concurrent params.set calls converge, with at most ten notifications a second',
  [],
  async ({ server, open }) => {
    const clients = [await open(), await open()];
    const startTime = Date.now();
    await Promise.all(
      clients.map(async (client, index) => {
        for (let step = 0; step < 300; step++) await client.call('params.set', { count: 1000 * index + step });
      }),
    );
    const { count } = (await server.rpc('room.describe')).params;
    for (const client of clients) {
      await waitUntil(() => client.getNotifications('room.changed').at(-1)?.params.count === count);
      assert.ok(client.getNotifications('room.changed').length <= 2 + (Date.now() - startTime) / 100);
    }
  },
);
