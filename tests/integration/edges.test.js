// Behavior specific to edges. The other files also run through an edge, under QUADSCOPE_THROUGH_EDGE=1.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:https';
import { createCertificate } from './support/certificate.js';
import { clusterTest, waitUntilHealthy } from './support/cluster.js';
import { assertRpcError, serializeCall, TOKEN } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { createNatsAccount } from './support/nats_account.js';
import { startNginx } from './support/nginx.js';
import { findFreePort } from './support/ports.js';
import { runQuadscope, unwrapResult } from './support/server.js';
import { suspendProcess } from './support/suspend.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';
import { upload } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

const ORIGIN_UNAVAILABLE = -32003;

async function waitForNewFrames(viewer, count = 5) {
  const startTime = Date.now();
  await waitUntil(() => viewer.frames.filter((frame) => frame.timeMs > startTime).length >= count);
}

clusterTest('viewers of the origin and of two edges share one room, and are all counted', async (start) => {
  const broker = await start.broker();
  const origin = await start.origin(broker);
  const edges = [await start.edge(broker), await start.edge(broker)];
  const balancer = await start.balancer(edges);
  await origin.rpc('sim.pause');
  const viewers = [];
  for (const server of [origin, balancer, balancer, balancer, balancer]) viewers.push(await start.client(server));
  for (const viewer of viewers) await viewer.startStream();
  for (const viewer of viewers) assert.deepEqual(viewer.lastFrameBytes, viewers[0].lastFrameBytes);
  assert.deepEqual(await Promise.all(edges.map((edge) => edge.getMetric('viewers'))), [2, 2]);
  assert.deepEqual([await origin.getMetric('edges'), await origin.getMetric('encode_seconds_count')], [2, 1]);
  await waitUntil(() => viewers[1].getNotifications('room.changed').at(-1)?.viewers === 5);

  await edges[0].kill();
  await waitUntil(async () => (await origin.rpc('room.describe')).viewers === 3);
  for (let viewerIndex = 0; viewerIndex < 2; viewerIndex++) await (await start.client(balancer)).startStream();
  await waitUntil(async () => (await origin.rpc('room.describe')).viewers === 5);
});

clusterTest('neither nginx example forwards any spelling of the metrics path', async (start, t) => {
  const args = ['--public-url', 'https://example.org/quadscope/'];
  const broker = await start.broker();
  const origin = await start.origin(broker, args);
  const edge = await start.edge(broker, args);
  const balancer = await start.balancer([edge, edge]);
  const reverseProxy = await startNginx(origin);
  t.after(reverseProxy.stop);
  async function requestOverTls(path) {
    const [response] = await once(
      get({ host: '127.0.0.1', port: reverseProxy.port, path, ca: reverseProxy.ca, agent: false }),
      'response',
    );
    return { status: response.statusCode, text: (await response.toArray()).join('') };
  }
  const paths = [
    'quadscope/metrics',
    'metrics',
    'metrics?room=main',
    'metrics/',
    '/metrics',
    './metrics',
    'ws/../metrics',
    '%6detric%73',
    '%2fmetrics',
    'quadscope//metrics',
    'quadscope%2Fmetrics',
    '%71uadscope/%6Detrics?room=main',
    'quadscope/quadscope/metrics',
  ];
  for (const [prefix, request] of [
    ['/quadscope/', requestOverTls],
    ['https://127.0.0.1/quadscope/', requestOverTls],
    ['/', (path) => sendHttpRequest(balancer, path)],
    ['http://127.0.0.1/', (path) => sendHttpRequest(balancer, path)],
  ]) {
    assert.equal((await request(`${prefix}healthz?next=/metrics`)).status, 200);
    for (const path of paths) {
      const { status, text } = await request(prefix + path);
      assert.deepEqual([status, text.includes('<center>nginx')], [404, true], prefix + path);
    }
  }
});

clusterTest('an edge never counts as loopback, and forwards tokens', async (start) => {
  const broker = await start.broker();
  const origin = await start.origin(broker, ['--set', 'count=7']);
  const edge = await start.edge(broker);
  assert.equal((await origin.rpc('room.describe')).can_control, true);
  await assertRpcError(edge.rpc('sim.pause'), -32001, /needs control/);
  assert.equal((await upload(edge, { format: 'csv' }, 'x,y\n1,2')).status, 401);
  const { room, token } = await edge.rpc('room.create', { copy: true });
  await edge.rpc('params.set', { count: 9 }, { room, token });
  assert.deepEqual([(await origin.rpc('stats.get', {}, { room })).count, (await edge.rpc('stats.get')).count], [9, 7]);
});

clusterTest(
  "messages and files larger than the broker's max_payload are relayed, and streaming continues",
  async (start) => {
    const broker = await start.broker();
    const origin = await start.origin(broker, ['--open-control']);
    const edge = await start.edge(broker);
    const viewer = await start.client(edge);
    await viewer.startStream();
    const items = Array.from({ length: 40_000 }, (_, row) => ({
      id: `item ${row}`,
      x: row / 7,
      y: (row * 7919) % 5003,
    }));
    const body = `id,x,y,note\n${items.map(({ id, x, y }) => `${id},${x},${y},${'n'.repeat(99)}`).join('\n')}`;
    assert.ok(body.length > 4 << 20);
    assert.equal((await upload(edge, { format: 'csv' }, body)).loaded, items.length);
    await edge.rpc('params.set', { capacity: 1, max_depth: 9 });
    await edge.rpc('sim.pause');
    const [direct, ...relayed] = await Promise.all(
      [origin, edge, edge].map((server) => sendHttpRequest(server, '/leaves.geojson')),
    );
    assert.ok(direct.bytes.length > 4 << 20);
    assert.ok(relayed.every(({ bytes }) => bytes.equals(direct.bytes)));
    // Few items with long ids: with many, a sanitizer build of the origin would exceed the edge's timeout.
    const longIdItems = items.slice(0, 5000).map((item) => ({ ...item, id: item.id.padEnd(256) }));
    assert.equal((await viewer.call('items.set', { items: longIdItems })).count, longIdItems.length);
    assert.deepEqual((await viewer.call('snapshot.get')).items, (await origin.rpc('snapshot.get')).items);
    await viewer.waitForFrameAfter(() => viewer.call('sim.resume'));
  },
);

clusterTest('concurrent downloads through an edge return the current version of a file', async (start) => {
  const broker = await start.broker();
  const origin = await start.origin(broker, ['--scene', 'terrain', '--set', 'size=129']);
  const edge = await start.edge(broker);
  for (const seed of [1, 2]) {
    await origin.rpc('params.set', { seed });
    const direct = await sendHttpRequest(origin, '/heights.bin');
    const relayed = await Promise.all(Array.from({ length: 30 }, () => sendHttpRequest(edge, '/heights.bin')));
    assert.ok(relayed.every(({ status, bytes }) => status === 200 && bytes.equals(direct.bytes)));
    assert.equal(
      (await sendHttpRequest(edge, '/heights.bin', { headers: { 'if-none-match': direct.headers.etag } })).status,
      304,
    );
  }
  assert.equal((await sendHttpRequest(edge, '/rocks.glb')).status, 404);
});

for (const killedProcess of ['broker', 'origin']) {
  clusterTest(`an edge reports the loss of its ${killedProcess}, keeps its viewers, and recovers`, async (start) => {
    const processes = { broker: await start.broker() };
    processes.origin = await start.origin(processes.broker, ['--token', TOKEN]);
    const edge = await start.edge(processes.broker);
    const viewer = await start.client(edge);
    await viewer.call('control.unlock', { token: TOKEN });
    await viewer.startStream();
    await viewer.call('stats.subscribe', { hz: 30 });

    await processes[killedProcess].kill();
    assert.match((await waitUntil(() => viewer.getNotifications('origin.lost')[0])).message, /out of reach/);
    const { status, text } = await sendHttpRequest(edge, '/healthz');
    assert.deepEqual([status, /out of reach/.test(text)], [503, true]);
    assert.equal((await sendHttpRequest(edge, '/')).status, 200);
    await assertRpcError(viewer.call('sim.pause'), ORIGIN_UNAVAILABLE, /nothing was changed/);
    await assertRpcError(edge.rpc('stats.get', {}, { token: 'never seen' }), ORIGIN_UNAVAILABLE);
    assert.equal((await sendHttpRequest(edge, '/rocks.glb')).status, 503);
    const lateClient = await start.client(edge, { token: 'never seen' });
    await assertRpcError(lateClient.startStream(), ORIGIN_UNAVAILABLE);

    viewer.textMessages = [];
    if (killedProcess === 'broker') await start.broker([], processes.broker.port);
    else await start.origin(processes.broker, ['--token', TOKEN]);
    await waitForNewFrames(viewer);
    await waitUntil(() => viewer.getNotifications('stats').length > 1);
    assert.equal((await waitUntil(() => viewer.getNotifications('room.changed')[0])).can_control, true);
    assert.equal((await viewer.call('room.describe')).viewers, 1);
    assert.ok(viewer.frames.every((frame, index) => frame.number === index + 1));
    await lateClient.startStream();
  });
}

clusterTest(
  'an origin that restarts as private sends earlier viewers no frames, and their rooms close',
  async (start) => {
    const broker = await start.broker();
    const origin = await start.origin(broker, ['--open-control']);
    const edge = await start.edge(broker);
    const guest = await start.client(edge, await edge.rpc('room.create'));
    const viewer = await start.client(edge);
    await viewer.startStream();
    await origin.kill();
    await waitUntil(() => viewer.getNotifications('origin.lost')[0]);
    const startTime = Date.now();
    await start.origin(broker, ['--private', '--token', TOKEN]);
    await waitUntilHealthy(edge);
    const owner = await start.client(edge, { token: TOKEN });
    await owner.startStream();
    await waitForNewFrames(owner, 20);
    await assertRpcError(viewer.call('sim.pause'), -32001, /private/);
    assert.deepEqual(
      [viewer.frames.filter((frame) => frame.timeMs > startTime), viewer.textMessages.at(-1).method],
      [[], 'origin.lost'],
    );
    assert.deepEqual(await guest.closed, { code: 1001, reason: 'the room has ended' });
  },
);

clusterTest('no call is applied twice when the broker is killed', async (start) => {
  let broker = await start.broker();
  const origin = await start.origin(broker, ['--open-control']);
  const edge = await start.edge(broker);
  const client = await start.client(edge);
  await client.call('sim.pause');
  await client.call('sim.reset');
  let [appliedCount, indeterminateCount, isStopped] = [0, 0, false];
  const stepLoop = (async () => {
    while (!isStopped) {
      await client.call('sim.step').then(
        () => appliedCount++,
        (error) => {
          assert.equal(error.code, ORIGIN_UNAVAILABLE);
          if (/may or may not/.test(error.message)) indeterminateCount++;
        },
      );
    }
  })();
  for (let round = 0; round <= 3; round++) {
    const before = appliedCount;
    await waitUntil(() => appliedCount > before + 20);
    if (round === 3) break;
    await broker.kill();
    broker = await start.broker([], broker.port);
  }
  isStopped = true;
  await stepLoop;
  const { tick } = await origin.rpc('stats.get');
  assert.ok(
    indeterminateCount <= 3 && tick >= appliedCount && tick <= appliedCount + indeterminateCount,
    `${tick}, ${appliedCount}, ${indeterminateCount}`,
  );
});

clusterTest('a frozen edge blocks no other edge, and a frozen origin fails calls', async (start) => {
  const broker = await start.broker();
  const origin = await start.origin(broker, ['--set', 'count=5000']);
  const [frozenEdge, healthyEdge] = [await start.edge(broker), await start.edge(broker)];
  const [frozenEdgeViewer, viewer] = [await start.client(frozenEdge), await start.client(healthyEdge)];
  await frozenEdgeViewer.startStream();
  await viewer.startStream();
  const runWhileSuspended = async ({ pid }, body) => {
    await suspendProcess(pid);
    await body().finally(() => process.kill(pid, 'SIGCONT'));
  };
  await runWhileSuspended(frozenEdge, async () => {
    await waitUntil(async () => (await healthyEdge.rpc('room.describe')).viewers === 1);
    await waitForNewFrames(viewer);
  });
  await waitForNewFrames(frozenEdgeViewer);
  assert.deepEqual(viewer.getNotifications('origin.lost'), []);
  await runWhileSuspended(origin, () =>
    assertRpcError(viewer.call('stats.get'), ORIGIN_UNAVAILABLE, /does not answer.*may or may not/),
  );
  await waitForNewFrames(viewer);
});

clusterTest('origins with different names share a broker, and a duplicate name is rejected', async (start) => {
  const broker = await start.broker();
  const earlyEdge = await start.edge(broker, ['--name', 'b']);
  assert.match((await sendHttpRequest(earlyEdge, '/healthz')).text, /none named b is on the broker/);
  await start.origin(broker, ['--set', 'count=1']);
  await start.origin(broker, ['--set', 'count=2', '--name', 'b']);
  await waitUntilHealthy(earlyEdge);
  const edge = await start.edge(broker);
  const duplicateOrigin = await runQuadscope(['serve', '--port', '0', '--nats', broker.url]);
  assert.deepEqual([duplicateOrigin.status, duplicateOrigin.stdout], [1, '']);
  assert.match(duplicateOrigin.stderr, /named quadscope is already live.*--name/);
  assert.deepEqual([(await edge.rpc('stats.get')).count, (await earlyEdge.rpc('stats.get')).count], [1, 2]);
});

clusterTest('of two origins that started without the broker, the first serves until it stops', async (start) => {
  const port = await findFreePort();
  const offlineBroker = { url: `nats://127.0.0.1:${port}` };
  const first = await start.origin(offlineBroker, ['--set', 'count=1']);
  const second = await start.origin(offlineBroker, ['--set', 'count=2']);
  const edge = await start.edge(offlineBroker);
  assert.match((await sendHttpRequest(edge, '/healthz')).text, /can't reach the broker/);
  await start.broker([], port);
  const waitForCount = (count) =>
    waitUntil(async () => (await edge.rpc('stats.get').catch(() => ({}))).count === count);
  await waitUntil(() => /another origin has the name/.test(second.getLog()));
  await waitForCount(1);
  await first.kill();
  await waitForCount(2);
});

clusterTest('broker credentials and TLS work, and no secret is logged', async (start) => {
  const directory = createTemporaryDirectory('nats');
  const { certificateFile, keyFile } = createCertificate(directory);
  const password = 's3cret/@,%';
  const tlsArgs = ['--tlsverify', '--tlscert', certificateFile, '--tlskey', keyFile, '--tlscacert', certificateFile];
  const { port } = await start.broker([...tlsArgs, '--user', 'ada', '--pass', password]);
  const plaintextBroker = await start.broker(['--auth', 's3cret']);
  const { configurationFile, validCredentialsFile, invalidCredentialsFile } = await createNatsAccount(directory);
  const accountBroker = await start.broker(['--config', configurationFile]);
  const createUrl = (secret, host = `127.0.0.1:${port}`) => `tls://ada:${encodeURIComponent(secret)}@${host}`;
  const tlsFileArgs = ['--nats-ca', certificateFile, '--nats-cert', certificateFile, '--nats-key', keyFile];

  for (const [broker, args] of [
    [{ url: createUrl(password) }, tlsFileArgs],
    [{ url: `nats://127.0.0.1:${await findFreePort()},nats://s3cret@127.0.0.1:${plaintextBroker.port}` }, []],
    [accountBroker, ['--nats-creds', validCredentialsFile]],
  ]) {
    const origin = await start.origin(broker, [...args, '--set', 'count=30000']);
    const edge = await start.edge(broker, args);
    // An edge starts also if its first attempt fails temporarily.
    await waitUntilHealthy(edge);
    const { text } = await sendHttpRequest(edge, '/rpc', { body: serializeCall('snapshot.get') });
    assert.equal(unwrapResult(JSON.parse(text)).items.x.length, 30_000);
    assert.doesNotMatch(origin.getLog() + edge.getLog() + origin.firstLine + edge.firstLine, /s3cret/);
  }
  for (const [args, status, message] of [
    [[createUrl('s3cret, but wrong'), ...tlsFileArgs], 1, /Authorization Violation/],
    [[accountBroker.url, '--nats-creds', invalidCredentialsFile], 1, /Authorization Violation/],
    [[createUrl(password)], 1, /self.signed/],
    [[createUrl(password, `localhost:${port}`), ...tlsFileArgs], 1, /mismatch/i],
    [[createUrl('s3cret', `127.0.0.1:${plaintextBroker.port}`)], 1, /secure connection/i],
    [[`nats://ada:${password}@127.0.0.1:${port}`], 2, /percent-encoded/],
    [[createUrl(password), '--nat', createUrl(password)], 2, /not expected/],
    [[createUrl(password), '--name', 'a.b'], 2, /--name must be/],
  ]) {
    const failed = await runQuadscope(['edge', '--port', '0', '--nats', ...args]);
    assert.deepEqual([failed.status, failed.stdout], [status, ''], failed.stderr);
    assert.match(failed.stderr, message);
    assert.doesNotMatch(failed.stderr, /s3cret/);
  }
});
