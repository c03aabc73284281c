import { startBroker, startEdge, startOrigin } from '../integration/support/cluster.js';
import { expect, test } from './support/fixtures.js';

test("an edge's page reports an unavailable origin, and resumes with the next one", async ({ visit }) => {
  const broker = await startBroker();
  const edge = await startEdge(broker);
  let origin;
  try {
    const viewer = await visit(edge.url, { drawn: false });
    const { page } = viewer;
    await expect(page.getByText('In control')).toBeHidden();
    let sockets = 0;
    for (const count of [70, 90]) {
      await expect(page.locator('#connection-status')).toContainText('origin server is out of reach');
      await expect(page.locator('body')).toHaveAttribute('data-connection', 'reconnecting');
      page.on('websocket', () => sockets++);
      origin = await startOrigin(broker, ['--set', `count=${count}`]);
      await viewer.expectLive();
      await expect(page.locator('[data-stat=count]').first()).toHaveText(`${count}`);
      await origin.stop('SIGKILL');
    }
    expect(sockets).toBe(0);
  } finally {
    await Promise.all([origin?.stop('SIGKILL'), edge.stop()]).finally(broker.stop);
  }
});
