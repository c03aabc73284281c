import { randomInt } from 'node:crypto';
import { connect } from 'node:net';

/**
 * Returns a port below Linux's ephemeral range. After a test with thousands of connections few ephemeral ports are
 * free, and the kernel would give the same one to another process before the caller binds it.
 */
export async function findFreePort() {
  for (;;) {
    const port = randomInt(11_000, 32_768);
    if (!(await isListening(port))) return port;
  }
}

export function isListening(port) {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
    socket.on('error', () => resolve(false));
  });
}
