/** Records a page's WebSocket messages. Pass `attach` to `visit` as `beforeLoad`. */
export function recordWebSocket() {
  const traffic = {
    /** Text messages both ways, in order, with `sent` true for the page's. */
    messages: [],
    frames: [],
    getCalls: (method) => traffic.messages.filter((message) => message.sent && message.method === method),
    attach(page) {
      page.on('websocket', (socket) => {
        socket.on('framesent', ({ payload }) => traffic.messages.push({ ...JSON.parse(payload), sent: true }));
        socket.on('framereceived', ({ payload }) => {
          if (typeof payload === 'string') traffic.messages.push(JSON.parse(payload));
          else traffic.frames.push(Uint8Array.from(payload).buffer);
        });
      });
    },
    getMaxInFlight(method) {
      const inFlightIds = new Set();
      let maxCount = 0;
      for (const message of traffic.messages) {
        if (!message.sent) inFlightIds.delete(message.id);
        else if (message.method === method) maxCount = Math.max(maxCount, inFlightIds.add(message.id).size);
      }
      return maxCount;
    },
  };
  return traffic;
}
