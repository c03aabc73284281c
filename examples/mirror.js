// Usage: node examples/mirror.js [ws://127.0.0.1:8080/ws] [seconds]
// A small game that mirrors its ships into a room. The ships orbit (0, 0), and each step replaces the oldest one.
// If control requires a token, set QUADSCOPE_TOKEN.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';

const [url = 'ws://127.0.0.1:8080/ws', seconds = Infinity] = process.argv.slice(2);
const token = process.env.QUADSCOPE_TOKEN;
// Node's WebSocket accepts `headers`. In a browser, call control.unlock instead.
const headers = token ? { authorization: `Bearer ${token}` } : {};
const socket = new WebSocket(url, { protocols: 'quadscope.v1', headers });
socket.onerror = () => {
  throw new Error(`WebSocket connection to ${url} failed; check the server, the path and the room id`);
};
await once(socket, 'open');

let lastId = 0;
const pendingCalls = new Map();
socket.onmessage = ({ data }) => {
  const { id, result, error } = JSON.parse(data);
  if (error) throw new Error(error.message);
  pendingCalls.get(id)?.(result);
  pendingCalls.delete(id);
};
function callMethod(method, params) {
  socket.send(JSON.stringify({ jsonrpc: '2.0', id: ++lastId, method, params }));
  return new Promise((resolve) => pendingCalls.set(lastId, resolve));
}

let launchCount = 0;
const createShip = () => ({ id: `ship-${launchCount++}`, radius: 50 + 450 * Math.random() ** 2, phase: Math.random() });
const ships = Array.from({ length: 500 }, createShip);
const computeItems = (time) =>
  ships.map(({ id, radius, phase }) => {
    const angle = phase + (60 * time) / radius;
    return { id, x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
  });

await callMethod('items.set', { items: computeItems(0) });
const start = performance.now();
for (let time = 0; time < Number(seconds); time = (performance.now() - start) / 1000) {
  const oldestShip = ships.shift();
  ships.push(createShip());
  // Waiting for the replies prevents a backlog on a slow connection.
  await Promise.all([
    callMethod('items.remove', { ids: [oldestShip.id] }),
    callMethod('items.update', { items: computeItems(time) }),
    delay(1000 / 30),
  ]);
}
const { ids } = await callMethod('query.nearest', { point: [0, 0], k: 3 });
console.log(`${launchCount} ships launched; nearest to the centre: ${ids.join(', ')}`);
socket.close();
