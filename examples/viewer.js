// Usage: node examples/viewer.js [ws://127.0.0.1:8080/ws]
// A plain WebSocket client: receives 30 frames, acknowledges them, and queries the points nearest to the centre.
const url = process.argv[2] ?? 'ws://127.0.0.1:8080/ws';
const socket = new WebSocket(url, 'quadscope.v1');
socket.binaryType = 'arraybuffer';
const send = (message) => socket.send(JSON.stringify({ jsonrpc: '2.0', ...message }));

socket.onerror = () => {
  throw new Error(`WebSocket connection to ${url} failed; check the server, the path and the room id`);
};
socket.onopen = () => send({ id: 'start', method: 'stream.start', params: { width: 800, height: 800 } });

socket.onmessage = ({ data }) => {
  if (typeof data === 'string') {
    const { id, result, error } = JSON.parse(data);
    if (error) throw new Error(error.message);
    if (id !== 'nearest') return;
    console.log(`nearest to the centre at tick ${result.tick}: ${result.ids.join(', ')}`);
    socket.close();
    return;
  }
  const header = new DataView(data);
  const frame = header.getUint32(4, true);
  const age = Date.now() - header.getFloat64(8, true);
  console.log(`frame ${frame}: ${data.byteLength} bytes, ${Math.max(0, age).toFixed(0)} ms old`);
  if (header.getUint16(2, true) & 1) send({ method: 'stream.ack', params: { frame } });
  if (frame === 30) send({ id: 'nearest', method: 'query.nearest', params: { point: [0.5, 0.5], k: 3 } });
};
