import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import { assertRpcError, getLinkToken, originTest, serializeCall, serverTest, TOKEN } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { waitUntil } from './support/wait.js';

const describeCall = serializeCall('room.describe');
const canControl = async (server, headers) =>
  JSON.parse((await sendHttpRequest(server, '/rpc', { body: describeCall, headers })).text).result.can_control;

originTest('on loopback, control is open to local requests only', [], async ({ server }) => {
  assert.equal(server.link.href, server.url);
  for (const host of ['127.0.0.1', 'LOCALHOST:80', '[::1]:5']) assert.equal(await canControl(server, { host }), true);
  for (const headers of [
    { host: '192.0.2.1' },
    { host: hostname() === 'localhost' ? '192.0.2.2' : hostname() },
    { 'x-forwarded-for': '192.0.2.1' },
    { 'x-forwarded-host': 'a' },
    { 'x-real-ip': '192.0.2.1' },
    { forwarded: 'for=192.0.2.1' },
    { via: '1.1 proxy', authorization: 'Bearer ' },
  ]) {
    assert.equal(await canControl(server, headers), false, JSON.stringify(headers));
  }
});

serverTest('cross-origin pages can neither read nor control', [], async ({ server, open }) => {
  for (const path of ['/', '/healthz', '/metrics', '/rpc', '/ws']) {
    const { status, text } = await sendHttpRequest(server, path, { headers: { host: 'localhost.example.org' } });
    assert.equal(status, 403);
    assert.match(text, /--allow-host localhost.example.org/);
  }
  for (const host of ['a"<b>', 'user@localhost', 'localhost:99999']) {
    assert.equal((await sendHttpRequest(server, '/', { headers: { host } })).status, 403);
  }
  for (const origin of ['http://example.org', 'http://127.0.0.1:1', 'http://127.0.0.1', 'null']) {
    const { status, text } = await sendHttpRequest(server, '/rpc', {
      body: serializeCall('sim.pause'),
      headers: { origin },
    });
    assert.equal(status, 403, origin);
    assert.match(text, /--public-url/);
    await assert.rejects(open({ origin }), /403/);
  }
  const sameOriginClient = await open({ origin: server.url.slice(0, -1) });
  assert.equal((await sameOriginClient.call('room.describe')).paused, false);
  assert.equal(await server.getMetric('refusals_total{cause="origin"}'), 8);
});

for (const args of [
  ['--host', '0.0.0.0'],
  ['--allow-host', 'lab.example.org'],
  ['--public-url', 'https://example.org/q'],
]) {
  serverTest(`with ${args[0]}, control requires the printed token`, args, async ({ server }) => {
    const token = getLinkToken(server.link);
    assert.match(token, /^[0-9a-f]{32}$/);
    assert.notEqual(server.link.hostname, '0.0.0.0');
    assert.equal(await canControl(server), false);
    assert.equal(await canControl(server, { authorization: `bearer ${token}` }), true);
    const publicOutputs = [
      server.getLog(),
      (await sendHttpRequest(server, '/metrics')).text,
      await server.rpc('room.share', {}, { token }),
    ];
    assert.ok(!JSON.stringify(publicOutputs).includes(token));
  });
}

const allowedHostArgs = ['--allow-host', 'Lab.example.org', '--public-url', 'https://example.org/q/'];
serverTest('allowed names and the public URL are served', allowedHostArgs, async ({ server }) => {
  const getStatus = async (headers, path = '/healthz') => (await sendHttpRequest(server, path, { headers })).status;
  assert.equal(await getStatus({ host: 'lab.example.org:81', origin: 'http://lab.example.org:81' }), 200);
  assert.equal(await getStatus({ host: 'example.org' }, '/q/healthz'), 200);
  assert.equal(await getStatus({ origin: 'https://example.org' }), 200);
  assert.equal(await getStatus({ origin: 'https://example.org:444' }), 403);
  assert.equal(await getStatus({ origin: 'http://example.org' }), 403);
  const { url, reach } = await server.rpc('room.share');
  assert.deepEqual([url, reach], ['https://example.org/q/', 'network']);
});

serverTest(
  '--token is required for every change, even with --open-control',
  ['--token', TOKEN, '--open-control'],
  async ({ server, open }) => {
    assert.ok(!server.firstLine.includes(TOKEN));
    const [watcher, other] = [await open(), await open()];
    for (const method of ['scene.set', 'params.set', 'sim.pause', 'sim.resume', 'sim.reset', 'sim.step', 'query.set']) {
      await assertRpcError(watcher.call(method), -32001, /needs control/);
    }
    for (const token of ['', 'the-main', `${TOKEN}x`])
      await assertRpcError(watcher.call('control.unlock', { token }), -32001);
    await watcher.startStream();
    assert.deepEqual(await watcher.call('control.unlock', { token: TOKEN }), { can_control: true });
    await watcher.call('sim.pause');
    const waitUntilPaused = (client) =>
      waitUntil(() => client.getNotifications('room.changed').find((room) => room.paused));
    assert.deepEqual(
      [(await waitUntilPaused(watcher)).can_control, (await waitUntilPaused(other)).can_control],
      [true, false],
    );
  },
);

serverTest('--open-control grants control to every client', ['--open-control'], async ({ server }) => {
  assert.equal(await canControl(server, { host: '192.0.2.1', 'x-forwarded-for': '192.0.2.9' }), true);
});

serverTest('a private server returns no room data without a token', ['--private'], async ({ server, open }) => {
  const [token, watchToken] = server.firstLine.match(/http\S+/g).map(getLinkToken);
  assert.equal((await sendHttpRequest(server, '/')).status, 200);
  assert.equal((await sendHttpRequest(server, '/healthz')).status, 200);
  assert.equal((await sendHttpRequest(server, '/metrics')).status, 401);
  assert.equal((await sendHttpRequest(server, '/rpc', { body: describeCall })).status, 401);
  assert.equal(getLinkToken((await server.rpc('room.share', {}, { token })).url), watchToken);

  const [anonymousClient, guest] = [await open(), await open()];
  for (const method of ['room.describe', 'stats.get', 'stream.start', 'view.set', 'room.create', 'room.share']) {
    await assertRpcError(anonymousClient.call(method), -32001, /private/);
  }
  assert.deepEqual(await guest.call('control.unlock', { token: watchToken }), { can_control: false });
  await assertRpcError(guest.call('sim.pause'), -32001);
  await server.rpc('sim.pause', {}, { token });
  await waitUntil(() => guest.getNotifications('room.changed').length);
  await assertRpcError(anonymousClient.call('stats.get'), -32001);
  assert.deepEqual(anonymousClient.textMessages, []);
  assert.equal(await server.getMetric('rooms', watchToken), 1);
});

const largeSceneArgs = ['--token', TOKEN, '--set', 'count=60000', '--set', 'capacity=9'];
serverTest(
  "a watcher's copy is a separate room, subject to the guest limits",
  largeSceneArgs,
  async ({ server, open }) => {
    const { tick } = await server.rpc('sim.step', { ticks: 50 }, { token: TOKEN });
    const copy = await server.rpc('room.create', { copy: true, params: { max_depth: 3 } });
    assert.match(copy.room, /^[0-9a-f]{24}$/);
    assert.deepEqual(
      [copy.lowered, copy.params.count, copy.params.capacity, copy.params.max_depth],
      [['count'], 50_000, 9, 3],
    );

    const owner = await open(copy);
    const description = await owner.call('room.describe');
    assert.deepEqual([description.tick, description.paused, description.schema.count.max], [tick, true, 50_000]);
    await assertRpcError(owner.call('params.set', { count: 50_001 }), -32002, /count is limited to 50000/);
    await assertRpcError(owner.call('scene.set', { scene: 'points', params: { count: 50_001 } }), -32002);
    await assertRpcError(server.rpc('room.create', { params: { count: 50_001 } }), -32002);
    await assertRpcError(owner.call('query.nearest', { point: [0, 0], k: 10_001 }), -32002);
    await owner.call('params.set', { count: 5 });
    assert.equal((await server.rpc('stats.get')).count, 60_000);

    await assertRpcError(server.rpc('sim.reset', {}, { room: copy.room }), -32001);
    await assertRpcError(server.rpc('sim.reset', {}, { token: copy.token }), -32001);
    await server.rpc('sim.reset', {}, { room: copy.room, token: TOKEN });
    assert.equal((await owner.call('room.share')).url, `${server.url}?room=${copy.room}`);

    const fullCopy = await server.rpc('room.create', { copy: true }, { token: TOKEN });
    assert.deepEqual([fullCopy.lowered, fullCopy.params.count], [[], 60_000]);
    const getFoundCount = async (room) => (await server.rpc('stats.get', {}, { room })).found;
    assert.equal(await getFoundCount(fullCopy.room), await getFoundCount('main'));
  },
);
