import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { Client } from './support/client.js';
import { assertRpcError, serializeCall, serverTest, TOKEN } from './support/fixtures.js';
import { sendHttpRequest, upgradeRequest } from './support/http.js';
import { startNginx } from './support/nginx.js';
import { runProgram, runQuadscope } from './support/server.js';
import { upload } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

serverTest('the page is served compressed, with an ETag and a Content-Security-Policy', [], async ({ server }) => {
  const uncompressed = await sendHttpRequest(server, '/?x=[1]', { headers: { 'accept-encoding': 'gzip;q=0' } });
  assert.match(uncompressed.text, /<canvas/);
  assert.match(uncompressed.headers['content-security-policy'], /default-src 'self'/);
  const compressed = await sendHttpRequest(server, '/', { headers: { 'accept-encoding': 'br, gzip' } });
  assert.deepEqual(gunzipSync(compressed.bytes), uncompressed.bytes);
  assert.equal(
    (await sendHttpRequest(server, '/', { headers: { 'if-none-match': uncompressed.headers.etag } })).status,
    304,
  );
  const head = await sendHttpRequest(server, '/', { method: 'HEAD' });
  assert.deepEqual([Number(head.headers['content-length']), head.text], [uncompressed.bytes.length, '']);
});

serverTest('an invalid request gets the matching HTTP status', [], async ({ server, open }) => {
  for (const [path, status, method] of [
    ['/nothing', 404],
    ['/../CMakeLists.txt', 404],
    ['/?room=gone', 404],
    ['/healthz?room=gone', 404],
    ['/healthz?room=%', 400],
    ['/rpc?room=gone', 404, 'POST'],
    ['/rpc', 405],
    ['/', 405, 'DELETE'],
    ['/ws', 426],
  ]) {
    assert.equal((await sendHttpRequest(server, path, { method })).status, status, path);
  }
  await assert.rejects(open({ room: 'gone' }), /404/);
  await assert.rejects(open({ protocols: ['quadscope.v2'] }), /400/);
  const client = await open({ protocols: ['quadscope.v2', 'quadscope.v1'] });
  assert.equal(client.socket.protocol, 'quadscope.v1');
  client.socket.send(Buffer.from('binary'));
  assert.equal((await client.closed).code, 1003);
  assert.match(`${await once(connect(server.port, '127.0.0.1').end('hello\r\n\r\n'), 'data')}`, /^HTTP\/1.1 400/);
});

serverTest('every response has a Date', [], async ({ server }) => {
  const [handshake] = await once(connect(server.port, '127.0.0.1').end(upgradeRequest), 'data');
  const dates = [`${handshake}`.match(/^Date: (.*)\r$/m)[1]];
  for (const path of ['/', '/healthz', '/nothing']) dates.push((await sendHttpRequest(server, path)).headers.date);
  for (const date of dates) {
    assert.equal(new Date(date).toUTCString(), date);
    assert.ok(Math.abs(Date.now() - new Date(date)) < 60_000, date);
  }
});

serverTest('a request target in absolute form is served, and overrides the Host header', [], async ({ server }) => {
  const getStatus = async (target, host) => (await sendHttpRequest(server, target, { headers: { host } })).status;
  assert.equal(await getStatus(`${server.url}healthz`, 'other.example.org'), 200);
  assert.equal(await getStatus('HTTP://localhost?room=main', 'localhost'), 200);
  assert.equal(await getStatus('http://localhost/healthz?room=gone', 'localhost'), 404);
  assert.equal(await getStatus('http://other.example.org/healthz', 'localhost'), 403);
});

serverTest('an upload with Content-Range is rejected', [], async ({ server }) => {
  const { status, error } = await upload(server, { name: 'a.csv' }, 'x,y\n1,2', { 'content-range': 'bytes 0-6/70' });
  assert.equal(status, 400);
  assert.match(error.message, /Content-Range/);
  assert.equal((await server.rpc('room.describe')).scene, 'points');
});

serverTest(
  'a slow client that sends the whole body of a rejected upload receives the status',
  ['--token', TOKEN],
  async ({ server }) => {
    const chunk = Buffer.alloc(20_000);
    const chunkCount = 25;
    const socket = connect({ port: server.port, host: '127.0.0.1', allowHalfOpen: true }).on('error', () => {});
    const writeToSocket = (data) => promisify(socket.write).call(socket, data);
    await writeToSocket(
      `PUT /data HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${chunkCount * chunk.length}\r\n\r\n`,
    );
    for (let index = 0; index < chunkCount; index++) {
      // This delay simulates the bandwidth; it does not wait for the server.
      await delay(100);
      await writeToSocket(chunk);
    }
    assert.match(`${await once(socket, 'data')}`, /^HTTP\/1.1 401/);
    socket.destroy();
  },
);

const subPathArgs = ['--public-url', 'https://example.org/quadscope/'];
serverTest(
  "/metrics accepts a container's service name as Host, and has only one path",
  subPathArgs,
  async ({ server }) => {
    const getStatus = async (path, host) => (await sendHttpRequest(server, path, { headers: { host } })).status;
    for (const path of ['/metrics', '/healthz']) assert.equal(await getStatus(path, 'edge-1:8080'), 200);
    assert.equal(await getStatus('/', 'edge-1:8080'), 403);
    assert.equal(await getStatus('/metrics', 'edge-1.example.org'), 403);
    assert.equal(await getStatus('/quadscope/metrics', 'example.org'), 404);
  },
);

serverTest('health checks and metrics do not start an idle simulation', [], async ({ server }) => {
  for (let checkIndex = 0; checkIndex < 50; checkIndex++)
    assert.equal((await sendHttpRequest(server, '/healthz')).status, 200);
  assert.equal(await server.getMetric('tick_seconds_count'), 0);
  const lines = (await sendHttpRequest(server, '/metrics')).text.trim().split('\n');
  assert.ok(lines.every((line) => /^(# (HELP|TYPE) )?quadscope_/.test(line)));
  await server.rpc('stats.get');
  await waitUntil(() => server.getMetric('tick_seconds_count'));
});

serverTest('the examples run', [], async ({ server }) => {
  const steerRun = await runProgram('examples/steer.sh', [server.url]);
  const results = steerRun.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).result);
  assert.deepEqual([steerRun.status, results.length, results[0].params.count], [0, 4, 800]);
  assert.ok(results.every(Boolean));
  const viewerRun = await runProgram(process.execPath, ['examples/viewer.js', `ws://127.0.0.1:${server.port}/ws`]);
  assert.match(viewerRun.stdout, /frame 30: \d+ bytes[\s\S]*nearest to the centre at tick \d+: \d+, \d+, \d+\n/);
});

serverTest(
  'the nginx example proxies HTTP and WebSocket over TLS and a sub-path',
  ['--token', TOKEN],
  async ({ server }) => {
    const proxy = await startNginx(server);
    try {
      const runCurl = async (path, ...args) =>
        (await runProgram('curl', ['-sS', '--cacert', proxy.certificateFile, proxy.url + path, ...args])).stdout;
      assert.match(await runCurl(''), /<canvas/);
      assert.match(await runCurl('metrics'), /404/);
      assert.equal(JSON.parse(await runCurl('rpc', '-d', serializeCall('sim.pause'))).error.code, -32001);

      const viewer = await Client.open(proxy, { ca: proxy.ca, origin: new URL(proxy.url).origin });
      await viewer.startStream();
      await assertRpcError(viewer.call('sim.pause'), -32001);
      assert.equal((await viewer.call('room.share', { page_url: proxy.url })).url, proxy.url);
      const pauseArgs = ['ctl', '--url', proxy.url, '--token', TOKEN, 'sim.pause'];
      assert.match((await runQuadscope(pauseArgs)).stderr, /certificate verify failed/);
      assert.equal((await runQuadscope(pauseArgs, { SSL_CERT_FILE: proxy.certificateFile })).status, 0);
      await waitUntil(() => viewer.frames.at(-1).isPaused);
      viewer.close();
    } finally {
      await proxy.stop();
    }
  },
);
