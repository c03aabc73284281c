// Usage: node tests/bench/limits.js [calls] [replies] [rooms] [uploads] [files] [scenes]
// Tests each documented limit at its maximum and just above, on servers with limited memory and CPU time. The maximum
// must succeed, and a larger value must be rejected within a second, with a message that names the limit.
// The integration tests cover connection limits and timeouts.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '../integration/support/client.js';
import { getLinkToken, serializeCall, TOKEN } from '../integration/support/fixtures.js';
import { sendHttpRequest } from '../integration/support/http.js';
import { encodeGrayPng } from '../integration/support/png.js';
import { binaryPath, getResourceUsage, runProgram } from '../integration/support/server.js';
import { createTemporaryDirectory } from '../integration/support/temporary_directory.js';
import { createGuestRoom, createPaddedCsv, MIB, startUpload, upload } from '../integration/support/uploads.js';
import { waitUntil } from '../integration/support/wait.js';
import { runSuites, withServer } from './support/runs.js';
import { atMost, printHeading, printRow } from './support/table.js';

const getPrlimitArgs = (gibibytes) => [`--data=${gibibytes * 1024 * MIB}`, '--cpu=60'];
const controller = { token: TOKEN };
const watcher = {};
const authorizeWatcher = async (server) => ({
  token: getLinkToken((await server.rpc('room.share', {}, controller)).url),
});

/** `body` gets the server, with `post` and `call`, which resolve with the reply whether or not it is an `error`. */
const createLimitedSuite = (title, body) => () =>
  withServer(`--token ${TOKEN} --set count=10 --set speed=0`, async (server) => {
    assert.equal((await runProgram('prlimit', [`--pid=${server.pid}`, ...getPrlimitArgs(3)])).status, 0);
    const post = async ({ room = 'main', token, localAddress }, requestBody) => {
      const reply = await sendHttpRequest(server, `/rpc?room=${room}`, {
        body: requestBody,
        localAddress,
        headers: { authorization: `Bearer ${token}` },
      });
      const parsed = JSON.parse(reply.text);
      return Array.isArray(parsed) ? (parsed.find(({ error }) => error) ?? {}) : parsed;
    };
    const call = (credentials, method, params) => post(credentials, serializeCall(method, params));
    await call(controller, 'sim.pause');
    printHeading(`${title}: time to refuse, in ms`);
    await body({ ...server, post, call });
    printRow("The server's peak memory, MiB", getResourceUsage(server.pid).peakMemory / MIB);
  });

async function timeRejection(label, messagePattern, attempt) {
  const start = performance.now();
  const { error } = await attempt();
  const ms = performance.now() - start;
  const errorMessage = error?.message ?? 'no error';
  if (messagePattern.test(errorMessage)) printRow(label, ms, atMost(1000));
  else printRow(`${label}: ${errorMessage}`, Infinity, atMost(1000));
}

/** Tests `maxValue` and `maxValue + 1`. `prepareInput` converts each to the argument of `attempt`, and is not timed. */
async function checkLimit(label, maxValue, messagePattern, attempt, prepareInput = (value) => value) {
  assert.deepEqual((await attempt(await prepareInput(maxValue))).error, undefined, label);
  const oversizedInput = await prepareInput(maxValue + 1);
  await timeRejection(`${label}, over ${maxValue.toLocaleString('en')}`, messagePattern, () => attempt(oversizedInput));
}

const createBatchFactory = (method, params) => (callCount) =>
  `[${Array(callCount).fill(serializeCall(method, params))}]`;
const createNestedArrays = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const createPointsCsv = (count) =>
  `x,y\n${Array.from({ length: count }, (_, index) => `${index % 999},${index}\n`).join('')}`;

async function tryDownload(server, path) {
  const { status, text: body } = await sendHttpRequest(server, path, { headers: { authorization: `Bearer ${TOKEN}` } });
  return status === 200 ? {} : JSON.parse(body);
}

async function checkCallLimits({ post, call, port }) {
  const createPaddedCall = (bytes) => Buffer.from(serializeCall('stats.get').padEnd(bytes));
  const postAs = (credentials) => (body) => post(credentials, body);
  await checkLimit("Bytes in a watcher's message", 64 << 10, /65536 bytes/, postAs(watcher), createPaddedCall);
  await checkLimit("Bytes in a controller's message", 32 * MIB, /33554432 bytes/, postAs(controller), createPaddedCall);
  await checkLimit(
    "Calls in a controller's batch",
    10_000,
    /10000 calls/,
    postAs(controller),
    createBatchFactory('stats.get'),
  );
  // Notifications have no replies, so the call rate limit produces no error.
  const createNotificationBatch = (count) =>
    `[${serializeCall('stats.get')}${',{"jsonrpc":"2.0","method":"stats.get"}'.repeat(count - 1)}]`;
  await checkLimit("Calls in a watcher's batch", 1000, /1000 calls/, postAs(watcher), createNotificationBatch);
  assert.equal((await post(watcher, createBatchFactory('stats.get')(200))).error, undefined);
  await timeRejection("A watcher's calls, over 200 a second", /200 a second/, () =>
    post(watcher, createBatchFactory('stats.get')(400)),
  );
  const createNestedCall = (levels) =>
    `[${serializeCall('stats.get')},{"jsonrpc":"2.0","method":"x","params":${createNestedArrays(levels - 2)}}]`;
  await checkLimit('Nesting', 32, /32 levels/, postAs(controller), createNestedCall);
  await timeRejection('Nesting, 32 MiB of it', /32 levels/, () => post(controller, '['.repeat(32 * MIB)));
  await timeRejection("Calls in a controller's batch, 32 MiB of them", /10000 calls/, () =>
    post(controller, `[${'{},'.repeat(11_000_000)}{}]`),
  );
  await checkLimit("A watcher's `limit`", 10_000, /limited to 10000/, (maxValue) =>
    call(watcher, 'query.box', { box: [0, 0, 1, 1], limit: maxValue }),
  );
  await checkLimit("A watcher's `k`", 10_000, /limited to 10000/, (k) =>
    call(watcher, 'query.nearest', { point: [0, 0], k }),
  );
  await checkLimit('Ticks in a step', 1_000_000, /to 1000000/, (ticks) => call(controller, 'sim.step', { ticks }));
  await checkLimit("Bytes in a request's header", 16 << 10, /16384 bytes/, async (bytes) => {
    const head = 'GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nCookie: '.padEnd(bytes - 4, 'x');
    const socket = connect(port, '127.0.0.1');
    socket.write(`${head}\r\n\r\n`);
    return JSON.parse((await text(socket)).split('\r\n\r\n')[1]);
  });
}

/** Requests a snapshot without reading it. Resolves with the reply's size, and a function that aborts the request. */
async function startStalledSnapshot(server) {
  const outgoingRequest = request(`${server.url}rpc`, { method: 'POST', agent: false }).end(
    serializeCall('snapshot.get'),
  );
  const [response] = await once(outgoingRequest, 'response');
  response.on('error', () => {});
  return { bytes: Number(response.headers['content-length']), abort: () => outgoingRequest.destroy() };
}

async function checkReplyLimits(server) {
  const { call } = server;
  const setCount = (count) => call(controller, 'params.set', { count });
  await checkLimit('Items in a snapshot', 250_000, /250000 items/, () => call(controller, 'snapshot.get'), setCount);
  await setCount(250_000);
  const client = await Client.open(server);
  const [first, second] = [client.call('snapshot.get'), client.call('snapshot.get').catch((error) => ({ error }))];
  await first;
  await timeRejection("A watcher's replies, over 4 MiB a second, from the last", /4 MiB a second/, () => second);
  client.close();

  const stalled = [];
  const sendProbeQuery = () => call(watcher, 'query.box', { box: [0, 0, 0, 0] });
  while (stalled.length * (stalled[0]?.bytes ?? 0) <= 256 * MIB) {
    stalled.push(await startStalledSnapshot(server));
    assert.ok(stalled.at(-1).bytes > MIB, 'a snapshot within the limit is sent');
  }
  await timeRejection("Watchers' unsent replies, over 256 MiB", /limit of 256 MiB/, sendProbeQuery);
  for (const { abort } of stalled) abort();
  await waitUntil(async () => !(await sendProbeQuery()).error);

  // The calls below the limit are executed first, so this rejection is not timed.
  const headers = { authorization: `Bearer ${TOKEN}` };
  const { bytes } = await sendHttpRequest(server, '/rpc', {
    body: createBatchFactory('snapshot.get')(stalled.length + 1),
    headers,
  });
  assert.ok(bytes.length > 256 * MIB);
  assert.match(`${bytes.subarray(-200)}`, /}},{[^{]*{[^{]*a batch's reply is limited to 256 MiB/);

  await checkLimit(
    'Rows in hits.csv',
    1_048_575,
    /1048575 rows/,
    () => tryDownload(server, '/hits.csv?query=[0,0,1,1]'),
    setCount,
  );
  await server.rpc('params.set', { count: 0, capacity: 1, max_depth: 12, distribution: 'uniform' }, controller);
  // Bisects for the last count that gives no more leaves than the limit.
  let [lowCount, highCount] = [100_000, 200_000];
  while (highCount - lowCount > 1) {
    const count = (lowCount + highCount) >> 1;
    await setCount(count);
    if ((await call(controller, 'stats.get')).result.leaves > 250_000) highCount = count;
    else lowCount = count;
  }
  await checkLimit(
    'Leaves in leaves.geojson',
    250_000,
    /250000 leaves/,
    () => tryDownload(server, '/leaves.geojson'),
    (leaves) => setCount(leaves > 250_000 ? highCount : lowCount),
  );
}

async function checkRoomLimits(server) {
  const { call, post } = server;
  const guest = await createGuestRoom(server);
  await call(guest, 'sim.pause');
  const setAsGuest = (name) => (value) => call(guest, 'params.set', { [name]: value });
  await checkLimit("A guest's `count`", 50_000, /limited to 50000/, setAsGuest('count'));
  const uploadAsGuest = (file) => upload(server, { format: 'csv', ...guest }, file);
  await checkLimit("Items in a guest's file", 50_000, /50000 items/, uploadAsGuest, createPointsCsv);
  await timeRejection("Items in a guest's file, 8 MiB of them", /50000 items/, () =>
    uploadAsGuest(`x,y\n${'0,0\n'.repeat(2 * MIB - 1)}`),
  );
  await uploadAsGuest(createPointsCsv(49_999));
  await checkLimit("A guest's live items", 50_000, /50000 items/, (id) =>
    call(guest, 'items.update', { items: [{ id, x: 0, y: 0 }] }),
  );
  await checkLimit("A guest's `max_depth` of data", 20, /limited to 20/, setAsGuest('max_depth'));
  const copyRoom = async () => call(await authorizeWatcher(server), 'room.create', { copy: true });
  await checkLimit("Items in a guest's copy", 50_000, /50000 items/, copyRoom, (count) =>
    upload(server, { format: 'csv', ...controller }, createPointsCsv(count)),
  );

  await call(controller, 'scene.set', { scene: 'points', discard: true });
  const emptyRoomParams = { params: { count: 0 } };
  const createRoomBatch = createBatchFactory('room.create', emptyRoomParams);
  assert.equal((await post(watcher, createRoomBatch(10))).error, undefined);
  await timeRejection("A watcher's new rooms, over 10 a second", /10 a second/, () =>
    post(watcher, createRoomBatch(20)),
  );
  for (let roomCount = (await server.getMetric('rooms')) - 1; roomCount < 59; roomCount++)
    await call(watcher, 'room.create', emptyRoomParams);
  await checkLimit("An address's guest rooms", 60, /limit of 60 guest rooms/, () =>
    call(watcher, 'room.create', emptyRoomParams),
  );
  const createFromOtherAddress = () => call({ localAddress: '127.0.0.2' }, 'room.create', emptyRoomParams);
  for (let roomCount = 60; roomCount < 99; roomCount++) await createFromOtherAddress();
  await checkLimit('Guest rooms', 100, /limit of 100 guest rooms/, createFromOtherAddress);
  await post(controller, createRoomBatch(999));
  await checkLimit("Controllers' rooms", 1000, /limit of 1000 rooms/, () =>
    call(controller, 'room.create', emptyRoomParams),
  );
}

/** Whether the kernel's send and receive queues are empty on all of the server's connections. */
function hasReadAll({ port }) {
  const address = `:${port.toString(16).toUpperCase().padStart(4, '0')} `;
  const sockets = readFileSync('/proc/net/tcp', 'utf8').split('\n');
  return sockets.every((line) => !line.includes(address) || !/ 01 (?!0{8}:0{8})/.test(line));
}

async function checkUploadLimits(server) {
  const guest = await createGuestRoom(server);
  const line = `1.5,2.5,${'a'.repeat(1015)}\n`;
  const largest = Buffer.alloc(512 * MIB + 1, line);
  largest.write('x,y,padding');
  for (const [roleLabel, credentials, mebibytes] of [
    ["a guest's", guest, 8],
    ["a controller's", controller, 512],
  ]) {
    const query = { format: 'csv', ...credentials };
    const messagePattern = new RegExp(`limited to ${mebibytes} MiB`);
    const [largestBody, oversizedInput] = [
      largest.subarray(0, mebibytes * MIB),
      largest.subarray(0, mebibytes * MIB + 1),
    ];
    await checkLimit(`Bytes in ${roleLabel} upload`, largestBody.length, messagePattern, (bytes) =>
      upload(server, query, oversizedInput.subarray(0, bytes)),
    );
    assert.ok((await upload(server, query, largestBody, { 'transfer-encoding': 'chunked' })).loaded > 0);
    const { outgoingRequest, reply } = startUpload(server, query);
    await new Promise((resolve) => outgoingRequest.write(largestBody, resolve));
    await timeRejection('The same in chunks, from the last byte', messagePattern, () => {
      outgoingRequest.end('a');
      return reply;
    });
  }

  // These leave 32 bytes of the 256 MiB.
  const query = { format: 'csv', ...guest };
  const pendingUploads = Array.from({ length: 32 }, () => startUpload(server, query, { 'content-length': 8 * MIB }));
  for (const { outgoingRequest } of pendingUploads)
    await new Promise((resolve) => outgoingRequest.write(largest.subarray(0, 8 * MIB - 1), resolve));
  const uploadPaddedCsv = (bytes) => upload(server, query, createPaddedCsv(bytes));
  await waitUntil(() => hasReadAll(server));
  await checkLimit(
    "Bytes in all watchers' uploads",
    256 * MIB,
    /limit of 256 MiB/,
    uploadPaddedCsv,
    (totalBytes) => totalBytes - 32 * (8 * MIB - 1),
  );
  for (const { outgoingRequest, reply } of pendingUploads) {
    reply.catch(() => {});
    outgoingRequest.destroy();
  }
  await waitUntil(async () => (await uploadPaddedCsv(8 * MIB)).loaded);
}

async function checkFileLimits(server) {
  const createUploader = (format, options) => (file) => upload(server, { format, ...options, ...controller }, file);
  const createColumnNames = (count) => ['x', 'y', ...Array.from({ length: count - 2 }, (_, index) => `c${index}`)];
  await checkLimit(
    'Columns of CSV',
    16_384,
    /16384 columns/,
    createUploader('csv'),
    (count) => `${createColumnNames(count)}\n1,2\n`,
  );
  await checkLimit('Keys of JSON rows', 16_384, /16384 different keys/, createUploader('json'), (count) =>
    JSON.stringify([Object.fromEntries(createColumnNames(count).map((name) => [name, 1]))]),
  );
  await checkLimit(
    'Rows above the header',
    100,
    /100 rows/,
    createUploader('csv'),
    (rows) => `${'title\n'.repeat(rows)}x,y\n1,2\n`,
  );
  await checkLimit(
    "Bytes to the header's end",
    MIB,
    /first MiB/,
    createUploader('csv'),
    (end) => `${'a'.repeat(end - 5)}\nx,y\n1,2\n`,
  );
  await checkLimit(
    'Nesting of JSON',
    32,
    /32 deep/,
    createUploader('json'),
    (levels) => `[{"x":1,"y":2,"z":${createNestedArrays(levels - 2)}}]`,
  );
  for (const [label, format, fillPattern, messagePattern] of [
    ['Nesting of JSON', 'json', '[', /32 deep/],
    ['Columns of CSV', 'csv', 'a,', /16384 columns/],
    ["Bytes to the header's end", 'csv', 'a', /first MiB/],
  ]) {
    const file = Buffer.alloc(64 * MIB, fillPattern);
    await timeRejection(`${label}, 64 MiB of them`, messagePattern, () => createUploader(format)(file));
  }
  const createCsvWithId = (bytes) => `id,x,y\n${'a'.repeat(bytes)},1,2\n`;
  await checkLimit("Bytes in a file's id", 256, /limit is 256/, createUploader('csv', { id: 'id' }), createCsvWithId);
  await checkLimit("Bytes in a live item's id", 256, /at most 256 bytes/, (bytes) =>
    server.call(controller, 'items.set', { items: [{ id: 'a'.repeat(bytes), x: 0, y: 0 }] }),
  );

  const directory = createTemporaryDirectory('limits');
  const path = join(directory, 'zeros.csv');
  const serveZeros = async (bytes) => {
    writeFileSync(path, '');
    truncateSync(path, bytes);
    const { stderr } = await runProgram('prlimit', [
      ...getPrlimitArgs(5),
      binaryPath,
      'serve',
      '--port',
      '0',
      '--data',
      path,
    ]);
    // A file within the limit is rejected as empty, or on a small machine by the memory budget.
    return /is empty|memory budget/.test(stderr) ? {} : { error: { message: stderr } };
  };
  await checkLimit('Bytes in a file from disk', 2 ** 32 - 1, /limit of 4 GiB/, serveZeros);
}

async function checkSceneLimits(server) {
  const { call } = server;
  const callTuner = (credentials, params) => call(credentials, 'index.tune', params);
  await checkLimit('Queries of a tuning', 1e9, /to 1000000000/, (queries) => callTuner(watcher, { queries }));
  const setCount = (count) => call(controller, 'params.set', { count });
  await checkLimit("Items in a watcher's tuning", 1_000_000, /1000000 items/, () => callTuner(watcher), setCount);
  await setCount(20_000);
  for (const [roleLabel, credentials, maxConcurrent] of [
    ["Watchers'", watcher, 2],
    ["Controllers'", controller, 4],
  ]) {
    const pendingCalls = Array.from({ length: maxConcurrent + 1 }, () => callTuner(credentials));
    await timeRejection(
      `${roleLabel} tunings at once, over ${maxConcurrent}`,
      new RegExp(`${maxConcurrent} at a time`),
      () => Promise.race(pendingCalls),
    );
    assert.equal((await Promise.all(pendingCalls)).filter(({ result }) => result).length, maxConcurrent);
  }

  const setBoxes = (params) => call(controller, 'scene.set', { scene: 'boxes', params });
  await checkLimit('Boxes in a scan', 20_000, /limited to 20000/, (count) => setBoxes({ count, strategy: 'scan' }));
  const queryPairsInOneCell = async (count) => {
    await setBoxes({ count, max_depth: 0 });
    return call(controller, 'query.pairs', { limit: 1 });
  };
  assert.ok((await queryPairsInOneCell(22_000)).result.found > 0);
  await timeRejection('Tests of a pair search, over 250 million', /budget of 250000000/, () =>
    queryPairsInOneCell(22_400),
  );

  const guest = await createGuestRoom(server);
  await call(guest, 'sim.pause');
  const createPng = (width) => encodeGrayPng(width, 2, (x) => x % 256);
  const uploadAs = (credentials) => (file) => upload(server, { format: 'png', ...credentials }, file);
  await checkLimit("Pixels along a guest's PNG", 513, /513 x 513/, uploadAs(guest), createPng);
  await timeRejection("A guest's terrain `size`, over 513", /513/, () => call(guest, 'params.set', { size: 1025 }));
  for (const [label, attempt] of [
    [
      "An image's size in a guest's copy",
      async () => call(await authorizeWatcher(server), 'room.create', { copy: true }),
    ],
    ["A terrain's size in a snapshot", () => call(controller, 'snapshot.get')],
  ]) {
    await checkLimit(label, 513, /size 513/, attempt, (width) => uploadAs(controller)(createPng(width)));
  }
  await checkLimit('Pixels along a PNG', 4097, /4097 x 4097/, uploadAs(controller), createPng);
}

await runSuites({
  calls: createLimitedSuite('Limits on calls', checkCallLimits),
  replies: createLimitedSuite('Limits on replies', checkReplyLimits),
  rooms: createLimitedSuite('Limits on rooms', checkRoomLimits),
  uploads: createLimitedSuite('Limits on uploads', checkUploadLimits),
  files: createLimitedSuite('Limits on files', checkFileLimits),
  scenes: createLimitedSuite('Limits of the scenes and the tuner', checkSceneLimits),
});
