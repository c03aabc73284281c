// The connection to NATS: slow networks, rejected connections, stalls, permissions and the TLS requirement.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { createCertificate } from './support/certificate.js';
import { clusterTest, waitUntilHealthy } from './support/cluster.js';
import { sendHttpRequest } from './support/http.js';
import {
  binaryPath,
  getResourceUsage,
  repositoryRoot,
  runProgram,
  runQuadscope,
  spawnManaged,
} from './support/server.js';
import { suspendProcess } from './support/suspend.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';
import { upload, uploadOrThrow } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

const directory = createTemporaryDirectory('broker');

const { certificateFile, keyFile } = createCertificate(directory);
const TRANSPORTS = {
  plaintext: { brokerArgs: [], clientArgs: [] },
  TLS: {
    brokerArgs: ['--tls', '--tlscert', certificateFile, '--tlskey', keyFile],
    clientArgs: ['--nats-ca', certificateFile],
  },
};
const ORIGIN_ARGS = ['--open-control', '--set', 'count=10'];
const STALL_STAGES = [
  ['before INFO', TRANSPORTS.plaintext, 0],
  ['after CONNECT', TRANSPORTS.plaintext, 1],
  ['after the subscription', TRANSPORTS.plaintext, 2],
  ['in the TLS handshake', TRANSPORTS.TLS, 1],
  ['after the TLS handshake', TRANSPORTS.TLS, 2],
];

function writeConfiguration(name, text) {
  writeFileSync(`${directory}/${name}.conf`, text);
  return ['--config', `${directory}/${name}.conf`];
}

const joinUrls = (...brokers) => ({ url: brokers.map(({ url }) => url).join(',') });
const getHealthText = async (edge) => (await sendHttpRequest(edge, '/healthz')).text;

/** An edge reauthorizes its clients one round trip after it becomes healthy. */
const waitUntilServing = (edge) => waitUntil(() => edge.rpc('room.describe').catch(() => false));

async function uploadRows(edge, byteCount) {
  const rowCount = Math.ceil(byteCount / 10_000);
  const rows = Array.from({ length: rowCount }, (_, index) => `${index},${index % 7},${'n'.repeat(10_000)}`);
  const { loaded } = await uploadOrThrow(edge, { format: 'csv' }, `x,y,note\n${rows.join('\n')}`);
  assert.equal(loaded, rowCount);
}

/** The timeout of 4 s is well below the broker timeout of 10 s. */
async function assertExitOnSignal(child, signal) {
  child.kill(signal);
  await waitUntil(() => child.exitCode !== null || child.signalCode !== null, 4).finally(() => child.kill('SIGKILL'));
  assert.equal(child.exitCode, 0);
}

const spawnServer = (command, broker, args) =>
  spawnManaged(binaryPath, [command, '--port', '0', '--nats', broker.url, ...args], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });

describe('a slow network', { concurrency: true }, () => {
  for (const [name, { brokerArgs, clientArgs }, roundTripMs] of [
    ['TLS', TRANSPORTS.TLS, 360],
    ['plaintext', TRANSPORTS.plaintext, 1200],
  ]) {
    clusterTest(`an origin and an edge work over ${name} at a round trip of ${roundTripMs} ms`, async (start) => {
      const proxy = await start.proxy(await start.broker(brokerArgs), { roundTripMs });
      await start.origin(proxy, [...ORIGIN_ARGS, ...clientArgs]);
      const [edge, duplicate] = await Promise.all([
        start.edge(proxy, clientArgs),
        runQuadscope(['serve', '--port', '0', '--nats', proxy.url, ...clientArgs]),
      ]);
      assert.match(duplicate.stderr, /already live/);
      await waitUntilServing(edge);
      await uploadRows(edge, 100_000);
    });
  }

  clusterTest('an upload at 400 kbit/s does not drop the origin connection', async (start) => {
    const broker = await start.broker();
    await start.origin(broker, ORIGIN_ARGS);
    const edge = await start.edge(await start.proxy(broker, { bytesPerSecond: 50_000 }));
    await uploadRows(edge, 250_000);
  });
});

describe('a rejected connection', { concurrency: true }, () => {
  for (const [name, { brokerArgs, clientArgs }] of Object.entries(TRANSPORTS)) {
    clusterTest(`a full ${name} broker is skipped, or retried if it is the only one`, async (start) => {
      const fullBroker = await start.broker([
        ...brokerArgs,
        ...writeConfiguration(`full-${name}`, 'max_connections: 1'),
      ]);
      const connectedEdge = await start.edge(fullBroker, clientArgs);
      await waitUntil(() => /connected to the broker/.test(connectedEdge.getLog()));
      const availableBroker = await start.broker(brokerArgs);
      await start.origin(joinUrls(fullBroker, availableBroker), [...ORIGIN_ARGS, ...clientArgs]);
      await waitUntilHealthy(await start.edge(joinUrls(fullBroker, availableBroker), clientArgs));

      const retryingEdge = await start.edge(fullBroker, clientArgs);
      assert.match(await getHealthText(retryingEdge), /can't reach the broker/);
      await connectedEdge.kill();
      await waitUntil(() => /connected to the broker/.test(retryingEdge.getLog()));
    });
  }

  clusterTest('a broker that rejects the credentials is skipped for one that accepts them', async (start) => {
    const brokers = joinUrls(await start.broker(['--auth', 'secret']), await start.broker());
    const edge = await start.edge(brokers);
    await waitUntil(() => /Authorization Violation[\s\S]*connected to the broker/.test(edge.getLog()));
  });

  clusterTest('a missing client certificate fails the startup, and the error names the option', async (start) => {
    const { brokerArgs, clientArgs } = TRANSPORTS.TLS;
    const broker = await start.broker([...brokerArgs, '--tlsverify', '--tlscacert', certificateFile]);
    await assert.rejects(start.edge(broker, clientArgs), /did not start.*--nats-cert/s);
  });
});

describe('a stalled broker', { concurrency: true }, () => {
  for (const [stage, { brokerArgs, clientArgs }, stallAfterWrites] of STALL_STAGES) {
    clusterTest(`a stall ${stage} times out, and the next broker is used`, async (start) => {
      const broker = await start.broker(brokerArgs);
      const brokers = joinUrls(await start.proxy(broker, { stallAfterWrites }), broker);
      const [, edge] = await Promise.all([
        start.origin(brokers, [...ORIGIN_ARGS, ...clientArgs]),
        start.edge(brokers, clientArgs),
      ]);
      await waitUntilHealthy(edge);
      assert.match(edge.getLog(), /timeout|stale/i);
      assert.ok(getResourceUsage(edge.pid).cpuSeconds < 5, 'the edge busy-waited');
    });

    clusterTest(`a signal ends a stall ${stage}, at the start and on reconnecting`, async (start) => {
      const broker = await start.broker(brokerArgs);
      for (const [command, signal] of [
        ['edge', 'SIGTERM'],
        ['serve', 'SIGINT'],
      ]) {
        const stalled = await start.proxy(broker, { stallAfterWrites });
        const startingServer = spawnServer(command, stalled, clientArgs);
        await waitUntil(stalled.getStalledCount);
        await assertExitOnSignal(startingServer, signal);

        const proxy = await start.proxy(broker);
        const runningServer = spawnServer(command, proxy, clientArgs);
        await once(runningServer.stdout, 'data');
        proxy.stallReconnections(stallAfterWrites);
        await waitUntil(proxy.getStalledCount);
        await assertExitOnSignal(runningServer, signal);
      }
    });
  }

  clusterTest('a broker that freezes later fails calls, and is replaced by the next', async (start) => {
    const [first, second] = [await start.broker(), await start.broker()];
    await start.origin(joinUrls(first, second), ORIGIN_ARGS);
    const edge = await start.edge(joinUrls(first, second));
    await waitUntilHealthy(edge);
    await suspendProcess(first.pid);
    const { status, error } = await upload(edge, { format: 'csv' }, 'x,y\n1,2\n'.repeat(100_000));
    assert.deepEqual([status, error.was_forwarded], [503, /may or may not/.test(error.message)]);
    await waitUntilServing(edge);
    await uploadRows(edge, 100_000);
  });
});

describe('permissions', { concurrency: true }, () => {
  for (const [operation, violation] of [
    ['publish', /Permissions Violation for Publish to \\?"quadscope\.quadscope\./],
    ['subscribe', /Permissions Violation for Subscription to \\?"quadscope\.quadscope\./],
  ]) {
    clusterTest(`a denied ${operation} is reported in the log and by /healthz until it is allowed`, async (start) => {
      const setPermission = (rule) =>
        writeConfiguration(
          operation,
          `authorization { users: [{ user: open, password: secret },
            { user: limited, password: secret, permissions: { ${operation}: { ${rule}: "quadscope.>" } } }] }`,
        );
      const broker = await start.broker(setPermission('deny'));
      const withCredentials = (user) => ({ url: `nats://${user}:secret@127.0.0.1:${broker.port}` });
      const deniedOrigin = await start.origin(withCredentials('limited'), ORIGIN_ARGS);
      await waitUntil(() => violation.test(deniedOrigin.getLog()), 10);
      await deniedOrigin.kill();

      await start.origin(withCredentials('open'), ORIGIN_ARGS);
      const edge = await start.edge(withCredentials('limited'));
      await waitUntil(async () => violation.test(await getHealthText(edge)) && violation.test(edge.getLog()), 10);

      setPermission('allow');
      process.kill(broker.pid, 'SIGHUP');
      await waitUntilHealthy(edge);
      setPermission('deny');
      process.kill(broker.pid, 'SIGHUP');
      await waitUntil(async () => violation.test(await getHealthText(edge)), 10);
      assert.ok(edge.getLog().split('\n').length < 20, edge.getLog());
    });
  }
});

clusterTest('concurrent large uploads do not drop the origin connection', async (start) => {
  const broker = await start.broker();
  await start.origin(broker, ORIGIN_ARGS);
  const edge = await start.edge(broker);
  const sizes = [...Array(2).fill(17 << 20), ...Array(6).fill(2 << 20), ...Array(40).fill(200_000)];
  await Promise.all(sizes.map((byteCount) => uploadRows(edge, byteCount)));
});

test('TLS is required beyond loopback', { timeout: 180_000 }, async () => {
  const hostsFile = `${directory}/hosts`;
  writeFileSync(hostsFile, '127.0.0.1 localhost local-broker\n192.0.2.1 nats localhost.example\n');
  const setup = 'ip link set lo up && ip address add 192.0.2.1/32 dev lo && mount --bind "$0" /etc/hosts && exec "$@"';
  const command = [
    process.execPath,
    '--test-reporter=tap',
    `${repositoryRoot}tests/integration/support/remote_broker_cases.js`,
  ];
  const { status, stdout, stderr } = await runProgram(
    'unshare',
    ['--map-root-user', '--net', '--mount', 'sh', '-c', setup, hostsFile, ...command],
    { NODE_TEST_CONTEXT: undefined, PATH: `${process.env.PATH}:/usr/sbin` },
  );
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /^# pass 5$/m);
});
