// The baseline: a Node `ws` server that broadcasts the float32 positions on its standard input, 60 times a second.
// It has no simulation or acknowledgements, and skips a viewer whose socket has buffered data.
import { readFileSync } from 'node:fs';
import { WebSocketServer } from 'ws';

const positions = readFileSync(0);
const server = new WebSocketServer({ host: '127.0.0.1', port: 0, perMessageDeflate: false });
server.on('listening', () => console.log(server.address().port));
server.on('connection', (socket) => socket.on('error', () => {}));

let nextTickTime = performance.now();
(function tick() {
  for (const socket of server.clients) if (socket.bufferedAmount === 0) socket.send(positions);
  nextTickTime = Math.max(nextTickTime + 1000 / 60, performance.now());
  setTimeout(tick, nextTickTime - performance.now());
})();
