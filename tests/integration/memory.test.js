// The memory budget, and recovery from failed allocations. No sanitizer can run under these limits.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from './support/client.js';
import { assertRpcError, serializeCall, TOKEN } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { createRandom } from './support/random.js';
import { getResourceUsage, runProgram, runQuadscope, startServer } from './support/server.js';
import { MIB, upload } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

const owner = { token: TOKEN };

async function startLimitedServer(t, args, launcher) {
  const server = await startServer(['--token', TOKEN, ...args], { launcher });
  t.after(() => server.stop());
  return server;
}

function createCsv(rowCount) {
  const random = createRandom(5);
  const rows = Array.from({ length: rowCount }, (_, row) => `row-${row},${random()},${random()}`);
  return `id,x,y\n${rows.join('\n')}`;
}

async function assertTicking(server) {
  const { tick } = await server.rpc('stats.get', {}, owner);
  await waitUntil(async () => (await server.rpc('stats.get', {}, owner)).tick > tick + 5);
}

async function readSettings(server) {
  const { scene, params } = await server.rpc('room.describe', {}, owner);
  return { scene, params, count: (await server.rpc('stats.get', {}, owner)).count };
}

test('--memory-limit accepts units, and rejects invalid values', async (t) => {
  for (const [text, bytes] of [
    ['1.5GiB', 1536 * MIB],
    ['200 MB', 200e6],
    ['104857600', 100 * MIB],
  ]) {
    assert.equal(await (await startLimitedServer(t, ['--memory-limit', text])).getMetric('memory_limit_bytes'), bytes);
  }
  for (const text of ['0', '2 parsecs', 'GiB', 'nan']) {
    const { status, stderr } = await runQuadscope(['serve', '--port', '0', '--memory-limit', text]);
    assert.equal(status, 2, text);
    assert.match(stderr, /--memory-limit must be/);
  }
});

test('a request over the memory budget is rejected before it allocates, and changes nothing', async (t) => {
  const server = await startLimitedServer(t, ['--memory-limit', '40MiB']);
  const settingsBefore = await readSettings(server);
  const items = Array.from({ length: 200_000 }, (_, id) => ({ id, x: id, y: 0 }));
  for (const [method, params] of [
    ['params.set', { count: 10_000_000 }],
    ['scene.set', { scene: 'boxes', params: { count: 1_000_000 } }],
    ['scene.set', { scene: 'terrain', params: { size: 4097 } }],
    ['room.create', { params: { count: 10_000_000 } }],
    ['items.set', { items }],
  ]) {
    await assertRpcError(
      server.rpc(method, params, owner),
      -32002,
      /needs about .* MiB more, and the server's memory budget/,
    );
  }
  for (const file of [`x,y\n${'1,2\n'.repeat(2_000_000)}`, Buffer.alloc(50 * MIB)]) {
    const { status, error } = await upload(server, { ...owner, name: 'large.csv' }, file);
    assert.equal(status, 413);
    assert.match(error.message, /not enough memory/);
  }
  assert.deepEqual(await readSettings(server), settingsBefore);
  await assertTicking(server);
  assert.ok(getResourceUsage(server.pid).peakMemory < 80 * MIB, `${getResourceUsage(server.pid).peakMemory} bytes`);
  assert.equal(await server.getMetric('refusals_total{cause="memory"}'), 7);

  // The rejected requests leave no reservation.
  const [main] = (await server.rpc('room.list', {}, owner)).rooms;
  await waitUntil(async () => (await server.getMetric('memory_reserved_bytes')) === main.memory_bytes);
});

test('deleting a room frees its share of the budget', async (t) => {
  const server = await startLimitedServer(t, ['--memory-limit', '100MiB']);
  const createLargeRoom = () => server.rpc('room.create', { params: { count: 700_000 } }, owner);
  const { room } = await createLargeRoom();
  await assertRpcError(createLargeRoom(), -32002);
  await server.rpc('room.delete', { room }, owner);
  await waitUntil(() => createLargeRoom().catch(() => false));
});

test('with 100 guests at their limits, the owner can load a million rows within 1 GiB', async (t) => {
  // The default memory limit in a cgroup of 1 GiB.
  const server = await startLimitedServer(t, ['--memory-limit', `${0.8 * 1024}MiB`]);
  const overlappingBoxes = `x0,y0,x1,y1\n${'0,0,1,1\n'.repeat(3_000)}`;
  const guestFiles = [createCsv(50_000), overlappingBoxes];
  const outcomes = new Set();
  for (let guestIndex = 0; guestIndex < 100; guestIndex++) {
    const request = { localAddress: `127.0.1.${guestIndex + 1}` };
    const call = async (query, method, params, headers) =>
      JSON.parse(
        (await sendHttpRequest(server, `/rpc${query}`, { ...request, headers, body: serializeCall(method, params) }))
          .text,
      );
    const scene = guestIndex % 2 ? 'points' : 'boxes';
    const { result, error } = await call('', 'room.create', { scene, params: { count: 50_000, speed: 0 } });
    outcomes.add(error?.code ?? 'created');
    if (!result || guestIndex % 5 !== 0) continue;
    const { room, token } = result;
    assert.ok(
      [200, 413].includes((await upload(server, { room, token, name: 'a.csv' }, guestFiles[guestIndex % 2])).status),
    );
  }
  assert.deepEqual(outcomes, new Set(['created', -32002]));
  const { rooms } = await server.rpc('room.list', {}, owner);
  const guestBytes = rooms.filter((room) => room.is_guest).reduce((sum, room) => sum + room.memory_bytes, 0);
  assert.ok(guestBytes <= 0.2 * 1024 * MIB, `${guestBytes} bytes`);
  assert.equal((await server.rpc('query.box', { box: [0, 0, 1, 1] })).found, 260);

  assert.equal((await upload(server, { ...owner, name: 'large.csv' }, createCsv(1_000_000))).loaded, 1_000_000);
  await assertTicking(server);
  const { peakMemory } = getResourceUsage(server.pid);
  t.diagnostic(`${rooms.length - 1} guest rooms reserve ${guestBytes} bytes; the peak is ${peakMemory} bytes`);
  assert.ok(peakMemory < 1024 * MIB);
});

const oversizedBatch = `[${'{},'.repeat(11_000_000)}{}]`;
const oversizedCall = serializeCall('items.set', { items: [] }, 'huge').replace('[]', oversizedBatch);

for (const addressSpaceMib of [400, 500, 600]) {
  // With a budget that is too large, the allocations themselves fail.
  for (const [args, errorCode] of [
    [[], -32002],
    [['--memory-limit', '100GiB'], -32603],
  ]) {
    test(`under ulimit -v of ${addressSpaceMib} MiB, too large a change gets ${errorCode}`, async (t) => {
      // Two cores, so that thread stacks use the same address space on every machine.
      const launcher = ['taskset', '--cpu-list', '0,1', 'prlimit', `--as=${addressSpaceMib * MIB}`];
      const server = await startLimitedServer(t, args, launcher);
      const settingsBefore = await readSettings(server);
      const client = await Client.open(server, owner);
      t.after(() => client.close());
      const count = 10_000_000;
      await assertRpcError(client.call('params.set', { count }), errorCode, /memory/);
      await assertTicking(server);
      assert.deepEqual(await readSettings(server), settingsBefore);
      assert.match((await client.exchange(oversizedBatch)).error.message, /limited to 10000 calls|out of memory/);
      const { id, error } = await client.exchange(oversizedCall);
      assert.equal(error.code, errorCode);
      // A message that there was no memory to receive has no known id.
      assert.ok(id === 'huge' || (id === null && errorCode === -32603), `${id}`);
      await assertTicking(server);
      assert.equal((await server.rpc('params.set', { count: 5_000 }, owner)).params.count, 5_000);
      const errorCount = await server.getMetric('internal_errors_total');
      assert.ok(errorCode === -32603 ? errorCount >= 2 : errorCount === 0, `${errorCount}`);
      await waitUntil(() => server.getLog().split('failed: out of memory').length - 1 === errorCount);
    });
  }
}

test('a room whose ticks run out of memory reports it, and recovers', async (t) => {
  const server = await startLimitedServer(t, []);
  await server.rpc('sim.pause', {}, owner);
  await server.rpc('params.set', { count: 4_000_000 }, owner);
  const limitAddressSpace = async (limit) =>
    assert.equal((await runProgram('prlimit', [`--pid=${server.pid}`, `--as=${limit}:`])).status, 0);
  // The next tick needs a second tree, which no longer fits.
  await limitAddressSpace(getResourceUsage(server.pid).addressSpace + 16 * MIB);
  await server.rpc('sim.resume', {}, owner);
  await waitUntil(async () => (await sendHttpRequest(server, '/healthz')).status === 503);
  assert.equal((await server.rpc('stats.get')).tick_rate, 0);
  await limitAddressSpace('unlimited');
  await assertTicking(server);
  assert.equal((await sendHttpRequest(server, '/healthz')).status, 200);
});
