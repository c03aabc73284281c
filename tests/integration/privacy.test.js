// A user's data is readable only with the room's link, and its file's details only by controllers.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import {
  assertRpcError,
  getLinkToken,
  originTest,
  serializeCall,
  serverTest,
  TOKEN,
  tokenArgs,
} from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { startBareProxy } from './support/nginx.js';
import { encodeGrayPng } from './support/png.js';
import { FILE_DETAILS, FILE_NAME, PRIVATE_CSV, uploadPrivateCsv } from './support/private_data.js';
import { runProgram, startServer } from './support/server.js';
import { suspendProcess } from './support/suspend.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';
import { upload } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

const owner = { token: TOKEN };
const DATA_SCENE_ID = 4;
const getWatchToken = async (server, room) =>
  getLinkToken((await server.rpc('room.share', {}, { room, ...owner })).url);

serverTest(
  'a viewer that connected before an upload loses access until the data is discarded',
  tokenArgs,
  async ({ server, open }) => {
    const viewer = await open();
    const sceneIds = new Set();
    viewer.socket.on('message', (data, isBinary) => isBinary && sceneIds.add(data[1]));
    assert.equal(getLinkToken((await viewer.call('room.share')).url), null);
    await viewer.call('stats.subscribe', { hz: 60 });
    await viewer.startStream();

    await uploadPrivateCsv(server, owner);
    assert.match(
      (await waitUntil(() => viewer.getNotifications('room.locked')[0])).message,
      /ask its owner for the link/,
    );
    await waitUntil(async () => (await server.rpc('room.describe', {}, owner)).viewers === 0);
    await assertRpcError(viewer.startStream(), -32001);
    await server.rpc('scene.set', { scene: 'boxes', params: { count: 9 }, discard: true }, owner);
    await waitUntil(() => viewer.getNotifications('room.changed').find(({ scene }) => scene === 'boxes'));
    await viewer.startStream();
    assert.ok(!sceneIds.has(DATA_SCENE_ID));
    assert.ok(viewer.getNotifications('room.changed').every(({ scene }) => scene !== 'data'));
    assert.ok(viewer.getNotifications('stats').every(({ count }) => count !== 2));

    await uploadPrivateCsv(server, owner);
    assert.deepEqual(await viewer.call('control.unlock', { token: await getWatchToken(server) }), {
      can_control: false,
    });
    await viewer.call('stream.start', { width: 100, height: 100 });
    await waitUntil(() => sceneIds.has(DATA_SCENE_ID));
    await server.rpc('sim.pause', {}, owner);
    await waitUntil(() => viewer.getNotifications('room.changed').find(({ paused }) => paused));
    assert.doesNotMatch(JSON.stringify(viewer.textMessages), FILE_DETAILS);
  },
);

serverTest('the room stays locked when its last item is removed', tokenArgs, async ({ server }) => {
  await uploadPrivateCsv(server, owner);
  await server.rpc('items.remove', { ids: ['item-one', 'item-two'] }, owner);
  await assertRpcError(server.rpc('room.describe'), -32001);
});

serverTest("a watcher's copy has the data without the file's details", tokenArgs, async ({ server }) => {
  for (const [name, file] of [
    [FILE_NAME, PRIVATE_CSV],
    ['members.png', encodeGrayPng(17, 17, (x) => x)],
  ]) {
    assert.equal((await upload(server, { ...owner, name, discard: true }, file)).status, 200);
    await assertRpcError(server.rpc('room.create', { copy: true }), -32001);
    const describeCopy = async (token) => {
      const copy = await server.rpc('room.create', { copy: true }, { token });
      await assertRpcError(server.rpc('room.describe', {}, { room: copy.room }), -32001);
      return JSON.stringify(await server.rpc('room.describe', {}, copy));
    };
    const watcherCopy = await describeCopy(await getWatchToken(server));
    assert.match(watcherCopy, /"holds_user_data":true/);
    assert.doesNotMatch(watcherCopy, FILE_DETAILS);
    assert.match(await describeCopy(TOKEN), FILE_DETAILS);
  }
});

serverTest(
  "with --open-control, another room's link gives no control of main",
  ['--private', '--open-control'],
  async ({ server }) => {
    const { room } = await server.rpc('room.create', {}, { token: getLinkToken(server.link) });
    const token = getLinkToken((await server.rpc('room.share', {}, { room, token: getLinkToken(server.link) })).url);
    await server.rpc('sim.pause', {}, { room, token });
    await assertRpcError(server.rpc('room.list', {}, { room, token }), -32001);
    assert.equal(
      (await sendHttpRequest(server, '/hits.csv', { headers: { authorization: `Bearer ${token}` } })).status,
      401,
    );
  },
);

serverTest('replacing an uploaded image requires discard', [], async ({ server }) => {
  const image = encodeGrayPng(17, 17, (x) => x);
  const items = [{ id: 1, x: 0, y: 0 }];
  await upload(server, { name: 'heights.png' }, image);
  for (const scene of ['points', 'terrain'])
    await assertRpcError(server.rpc('scene.set', { scene }), -32602, /discard/);
  await assertRpcError(server.rpc('items.set', { items }), -32602, /discard/);
  assert.match((await upload(server, { name: FILE_NAME }, PRIVATE_CSV)).error.message, /discard/);
  assert.equal((await server.rpc('room.describe')).terrain.image.name, 'heights.png');
  assert.equal((await server.rpc('items.set', { items, discard: true })).count, 1);
});

test('serve --data logs counts, and no cell value', async () => {
  const directory = createTemporaryDirectory('privacy');
  writeFileSync(`${directory}/${FILE_NAME}`, PRIVATE_CSV);
  const server = await startServer(['--data', `${directory}/${FILE_NAME}`]);
  await server.stop();
  assert.match(server.getLog(), /2 rows loaded, 1 rejected/);
  assert.doesNotMatch(server.getLog(), /item-one|@example|secret/);
});

originTest('a framed page has no control by loopback', [], async ({ server }) => {
  await uploadPrivateCsv(server, {});
  const { text } = await sendHttpRequest(server, '/rpc?framed=true', { body: serializeCall('room.describe') });
  assert.equal(JSON.parse(text).result.can_control, false);
  assert.equal((await upload(server, { name: FILE_NAME, framed: true }, PRIVATE_CSV)).status, 401);
});

originTest('a visitor behind a bare proxy_pass has no control', [], async ({ server, t }) => {
  const proxy = await startBareProxy(server);
  t.after(() => proxy.stop());
  const { text } = await sendHttpRequest(proxy, '/rpc', { body: serializeCall('room.describe') });
  assert.equal(JSON.parse(text).result.can_control, false);
});

const skip = process.getuid() !== 0 && 'only root can run a client as another user';
for (const host of ['127.0.0.1', '::1']) {
  test(`on ${host}, only the server's user and root have control without the token`, { skip }, async (t) => {
    const createUserLauncher = (uid) => ['setpriv', `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups'];
    // The capability lets the server's user reach a checkout in root's home directory.
    const capability = ['--inh-caps=+dac_read_search', '--ambient-caps=+dac_read_search'];
    const server = await startServer(['--host', host], { launcher: [...createUserLauncher(40_001), ...capability] });
    t.after(() => server.stop());
    const [plainLink, tokenLink] = server.firstLine.match(/http\S+/g);
    const callAs = async (uid, method, params, ...curlArgs) => {
      const [program, ...args] = createUserLauncher(uid);
      const request = ['curl', '-qsS', `${plainLink}rpc`, '-d', serializeCall(method, params), ...curlArgs];
      return JSON.parse((await runProgram(program, [...args, ...request])).stdout);
    };
    const hasControl = async (uid, ...args) => (await callAs(uid, 'room.describe', {}, ...args)).result.can_control;
    assert.deepEqual([await hasControl(0), await hasControl(40_001), await hasControl(40_002)], [true, true, false]);
    assert.equal(await hasControl(40_002, '-H', `Authorization: Bearer ${getLinkToken(tokenLink)}`), true);
    await callAs(0, 'items.set', { items: [{ id: 1, x: 0, y: 0 }] });
    assert.equal((await callAs(40_002, 'snapshot.get', {})).error.code, -32001);
  });
}

test('a socket that another user closes immediately gives no control', { skip }, async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const body = serializeCall('sim.pause');
  const request = `POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  // While the server is suspended, the peer socket closes, so it has no owning uid when the server accepts.
  await suspendProcess(server.pid);
  const script = `printf %s "$0" >/dev/tcp/127.0.0.1/${server.port}`;
  const { status } = await runProgram('setpriv', ['--reuid=40002', 'bash', '-c', script, request]);
  process.kill(server.pid, 'SIGCONT');
  assert.equal(status, 0);
  await waitUntil(() => server.getMetric('calls_total'));
  assert.equal(await server.getMetric('refusals_total{cause="token"}'), 1);
});
