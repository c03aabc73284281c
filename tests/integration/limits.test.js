import assert from 'node:assert/strict';
import { assertRpcError, serializeCall, serverTest, TOKEN, tokenArgs } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';

const createPaddedCall = (byteCount) => serializeCall('stats.get').padEnd(byteCount);
const collectOutcomes = (replies) => new Set(replies.map((reply) => reply.error?.code ?? 'result'));

for (const [role, token, limit] of [
  ['a watcher', undefined, 64 << 10],
  ['a controller', TOKEN, 32 << 20],
]) {
  serverTest(`the message of ${role} is limited to ${limit} bytes`, tokenArgs, async ({ server, open }) => {
    const client = await open({ token });
    assert.ok((await client.exchange(createPaddedCall(limit))).result);
    const { error } = await client.exchange(createPaddedCall(limit + 1));
    assert.equal(error.code, -32002);
    assert.match(error.message, new RegExp(`${limit} bytes`));
    assert.deepEqual(await client.closed, { code: 1009, reason: error.message });

    const headers = { authorization: `Bearer ${token}` };
    const response = await sendHttpRequest(server, '/rpc', {
      method: 'POST',
      headers: { ...headers, 'content-length': limit + 1 },
    });
    assert.deepEqual([response.status, JSON.parse(response.text).error], [413, error]);
  });
}

serverTest('chunked bodies and headers are limited in size', tokenArgs, async ({ server }) => {
  const headers = { 'transfer-encoding': 'chunked' };
  assert.equal((await sendHttpRequest(server, '/rpc', { body: createPaddedCall(64 << 10), headers })).status, 200);
  assert.equal(
    (await sendHttpRequest(server, '/rpc', { body: createPaddedCall((64 << 10) + 1), headers })).status,
    413,
  );
  assert.equal((await sendHttpRequest(server, '/', { headers: { cookie: 'x'.repeat(15_000) } })).status, 200);
  assert.equal((await sendHttpRequest(server, '/', { headers: { cookie: 'x'.repeat(40_000) } })).status, 431);
});

serverTest('a batch is limited in its number of calls', tokenArgs, async ({ open }) => {
  const createBatch = (size) => `[${Array(size).fill(serializeCall('view.set'))}]`;
  const [watcher, controller] = [await open(), await open({ token: TOKEN })];
  assert.deepEqual(collectOutcomes(await watcher.exchange(createBatch(1000))), new Set(['result']));
  assert.match((await watcher.exchange(createBatch(1001))).error.message, /limited to 1000 calls/);
  assert.deepEqual(collectOutcomes(await controller.exchange(createBatch(1500))), new Set(['result']));
  assert.match((await controller.exchange(createBatch(10_001))).error.message, /limited to 10000 calls/);
});

serverTest('ids, snapshots and reply bytes are limited', [...tokenArgs, '--set', 'count=250000'], async ({ open }) => {
  const [watcher, controller] = [await open(), await open({ token: TOKEN })];
  await controller.call('sim.pause');
  const box = [0, 0, 1, 1];
  const { ids, found, truncated } = await watcher.call('query.box', { box });
  assert.deepEqual([ids.length, found, truncated], [10_000, 250_000, true]);
  await assertRpcError(
    watcher.call('query.box', { box, limit: 10_001 }),
    -32002,
    /limit is limited to 10000 .* got 10001/,
  );
  await assertRpcError(watcher.call('query.nearest', { point: [0, 0], k: 10_001 }), -32002, /^k /);
  assert.equal((await watcher.call('query.nearest', { point: [0, 0], k: 10_000 })).ids.length, 10_000);
  assert.equal((await controller.call('query.box', { box })).ids.length, 250_000);

  const [first, second] = await watcher.exchange(`[${serializeCall('snapshot.get')},${serializeCall('snapshot.get')}]`);
  assert.equal(first.result.items.x.length, 250_000);
  assert.match(second.error.message, /4 MiB a second/);
  await controller.call('params.set', { count: 250_001 });
  await assertRpcError(controller.call('snapshot.get'), -32002, /250000 items, and the room has 250001/);
});
