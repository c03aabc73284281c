import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const FLUSHES_PER_SECOND = 50;

/** A TCP proxy with an optional bandwidth limit, whose connections can drop all data without closing. */
export async function startProxy(server, { bytesPerSecond } = {}) {
  const connections = new Set();
  const listener = createServer((clientSocket) => {
    const serverSocket = connect(server.port, '127.0.0.1');
    const connection = { clientSocket, serverSocket, isDropping: false, queue: Buffer.alloc(0) };
    connections.add(connection);
    clientSocket.on('data', (data) => connection.isDropping || serverSocket.write(data));
    serverSocket.on('data', (data) => {
      if (connection.isDropping) return;
      if (bytesPerSecond) connection.queue = Buffer.concat([connection.queue, data]);
      else clientSocket.write(data);
    });
    clientSocket.on('close', () => serverSocket.destroy());
    for (const socket of [clientSocket, serverSocket]) socket.setNoDelay().on('error', () => {});
  });
  const flushQueues = () => {
    for (const connection of connections) {
      const slice = connection.queue.subarray(0, bytesPerSecond / FLUSHES_PER_SECOND);
      connection.queue = connection.queue.subarray(slice.length);
      if (slice.length) connection.clientSocket.write(slice);
    }
  };
  const timer = bytesPerSecond && setInterval(flushQueues, 1000 / FLUSHES_PER_SECOND);
  await once(listener.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${listener.address().port}/`,
    dropAllData() {
      for (const connection of connections) connection.isDropping = true;
    },
    stop() {
      clearInterval(timer);
      for (const { clientSocket } of connections) clientSocket.destroy();
      listener.close();
    },
  };
}
