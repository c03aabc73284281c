// broker.test.js runs this in network and mount namespaces of its own. There, REMOTE_ADDRESS is on the interface `lo`,
// `nats` and `localhost.example` resolve to it, and `local-broker` resolves to 127.0.0.1.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { createCertificate } from './certificate.js';
import { clusterTest, waitUntilHealthy } from './cluster.js';
import { repositoryRoot, startServer } from './server.js';
import { createTemporaryDirectory } from './temporary_directory.js';
import { waitUntil } from './wait.js';

const REMOTE_ADDRESS = '192.0.2.1';
const ANY_ADDRESS = ['--addr', '0.0.0.0'];

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'this file runs only in its own network namespace');

/** A mock broker that sends INFO, records the first data from a client, and closes the connection. */
async function startRecordingBroker(t, host, info = {}) {
  const recorder = { receivedText: '', connectionCount: 0 };
  const server = createServer((socket) => {
    recorder.connectionCount++;
    socket.write(`INFO ${JSON.stringify({ max_payload: 1 << 20, proto: 1, headers: true, ...info })}\r\n`);
    socket.on('error', () => {});
    socket.on('data', (chunk) => {
      recorder.receivedText += chunk;
      socket.end();
    });
  });
  await once(server.listen(0, host), 'listening');
  t.after(() => server.close());
  return Object.assign(recorder, { port: server.address().port });
}

clusterTest('a remote broker without TLS is sent nothing, and the error names the option', async (start, t) => {
  const recorder = await startRecordingBroker(t, REMOTE_ADDRESS);
  for (const host of [REMOTE_ADDRESS, `[::ffff:${REMOTE_ADDRESS}]`, 'nats', 'localhost.example']) {
    const broker = { url: `nats://s3cret@${host}:${recorder.port}` };
    await assert.rejects(start.edge(broker), /did not start.*--nats-plaintext/s);
    await assert.rejects(start.origin(broker, [], { env: { QUADSCOPE_NATS_PLAINTEXT: 'false' } }), /--nats-plaintext/);
  }
  const tlsOnlyBroker = { url: `tls://s3cret@nats:${recorder.port}` };
  await assert.rejects(start.edge(tlsOnlyBroker, ['--nats-plaintext']), /secure connection/i);
  assert.deepEqual([recorder.connectionCount, recorder.receivedText], [9, '']);
});

clusterTest('a server that a loopback broker advertises is not contacted', async (start, t) => {
  const advertised = await startRecordingBroker(t, REMOTE_ADDRESS);
  const local = await startRecordingBroker(t, '127.0.0.1', { connect_urls: [`${REMOTE_ADDRESS}:${advertised.port}`] });
  await start.edge({ url: `nats://s3cret@127.0.0.1:${local.port}` });
  await waitUntil(() => local.connectionCount > 1);
  assert.match(local.receivedText, /s3cret/);
  assert.equal(advertised.connectionCount, 0);
});

clusterTest('TLS is also required of a broker that starts later, and loopback names are exempt', async (start) => {
  const port = 4222;
  const remote = await start.edge({ url: 'nats://nats' });
  await start.broker(ANY_ADDRESS, port);
  await waitUntil(() => /--nats-plaintext/.test(remote.getLog()), 10);
  await start.origin({ url: 'nats://nats' }, ['--nats-plaintext']);
  for (const host of ['localhost', 'local-broker', '127.0.0.2', '0.0.0.0', '[::ffff:127.0.0.1]']) {
    await waitUntilHealthy(await start.edge({ url: `nats://${host}:${port}` }));
  }
  assert.doesNotMatch(remote.getLog(), /connected to the broker/);
});

clusterTest('a remote broker with TLS needs no option, and its certificate must have its name', async (start) => {
  const directory = createTemporaryDirectory('broker');
  const { certificateFile, keyFile } = createCertificate(directory, 'DNS:nats,DNS:local-broker');
  const { port } = await start.broker([...ANY_ADDRESS, '--tls', '--tlscert', certificateFile, '--tlskey', keyFile]);
  const options = { env: { SSL_CERT_FILE: certificateFile } };
  await start.origin({ url: `nats://nats:${port}` }, [], options);
  await waitUntilHealthy(await start.edge({ url: `nats://local-broker:${port}` }, [], options));
  await assert.rejects(start.edge({ url: `nats://localhost.example:${port}` }, [], options), /mismatch/i);
});

clusterTest('the variables of compose.edges.yaml connect an edge to its origin', async (start, t) => {
  const compose = readFileSync(`${repositoryRoot}docker/compose.edges.yaml`, 'utf8').replace(
    /\$\{NATS_TOKEN.*?}/g,
    's3cret',
  );
  const variables = [...compose.matchAll(/^ {2}(QUADSCOPE_\w+): "?([^"\n]+)/gm)];
  const env = Object.fromEntries(variables.map(([, name, value]) => [name, value]));
  await start.broker([...ANY_ADDRESS, '--auth', 's3cret'], 4222);
  const origin = await startServer([], { env });
  t.after(() => origin.stop());
  const edge = await startServer([], { env, command: 'edge' });
  t.after(() => edge.stop());
  await waitUntilHealthy(edge);
});
