// A TCP proxy on loopback that simulates a slow or stalled network in front of a real broker.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * `stallAfterWrites` stalls a connection when its client has written that often: 0 is before the broker's INFO, 1 is
 * after CONNECT or the TLS ClientHello, and 2 is after the subscription or the TLS handshake.
 */
export async function startBrokerProxy(
  broker,
  { roundTripMs = 0, bytesPerSecond = Infinity, stallAfterWrites = Infinity } = {},
) {
  const sockets = [];
  let stalledCount = 0;

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: broker.port, host: '127.0.0.1', noDelay: true });
    sockets.push(client, upstream);
    let writeCount = 0;
    const isStalled = () => writeCount >= stallAfterWrites;
    if (isStalled()) stalledCount++;
    client.on('data', () => ++writeCount === stallAfterWrites && stalledCount++);

    for (const [source, destination] of [
      [client, upstream],
      [upstream, client],
    ]) {
      // The TCP handshake takes the first round trip.
      let idleTime = performance.now() + roundTripMs;
      let delivery = Promise.resolve();
      const schedule = (byteCount, deliver) => {
        idleTime = Math.max(idleTime, performance.now()) + (1000 * byteCount) / bytesPerSecond;
        const delayMs = idleTime + roundTripMs / 2 - performance.now();
        const timer = new Promise((resolve) => setTimeout(resolve, Math.max(0, delayMs)));
        delivery = delivery.then(() => timer).then(() => isStalled() || deliver());
      };
      source.on('data', (chunk) => {
        for (let offset = 0; offset < chunk.length; offset += 8192) {
          const segment = chunk.subarray(offset, offset + 8192);
          schedule(segment.length, () => destination.write(segment));
        }
      });
      source.on('close', () => schedule(0, () => destination.end()));
      source.on('error', () => {});
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    url: `nats://127.0.0.1:${port}`,
    port,
    getStalledCount: () => stalledCount,
    /** Ends the open connections, and stalls later ones. */
    stallReconnections(writeCount) {
      stallAfterWrites = writeCount;
      for (const socket of sockets) socket.destroy();
    },
    async stop() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
