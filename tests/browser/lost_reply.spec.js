import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { encodeGrayPng } from '../integration/support/png.js';
import { upload } from '../integration/support/uploads.js';
import { pickFile, THREE_POINTS_CSV } from './support/files.js';
import { test as base, expect, small, TOKEN } from './support/fixtures.js';

const test = base.extend({
  /** Starts a TCP proxy that forwards everything but the reply to a PUT, on which it closes the connection. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  startLossyProxy: async ({}, use) => {
    const listener = createServer();
    await use(async (server) => {
      listener.on('connection', (client) => {
        const upstream = connect(server.port, '127.0.0.1');
        let isUpload = false;
        client.on('data', (data) => {
          isUpload ||= data.toString('latin1', 0, 4) === 'PUT ';
          upstream.write(data);
        });
        upstream.on('data', (data) => (isUpload ? client.destroy() : client.write(data)));
        client.on('close', () => upstream.destroy());
        // The server closes an idle connection, which the browser would otherwise reuse.
        upstream.on('close', () => client.end());
        for (const socket of [client, upstream]) socket.on('error', () => {});
      });
      await once(listener.listen(0, '127.0.0.1'), 'listening');
      return `http://127.0.0.1:${listener.address().port}/`;
    });
    listener.close();
  },
});

const getReport = ({ page }) => page.getByRole('region', { name: 'What was loaded' });

test('a file whose reply is lost is reported as loaded, in a new room and in this one', async ({
  serve,
  visit,
  startLossyProxy,
}) => {
  const viewer = await visit(await startLossyProxy(await serve({ token: TOKEN })), small);
  await pickFile(viewer, 'three.csv', THREE_POINTS_CSV);
  await expect(getReport(viewer)).toContainText('Loaded 3 points');
  expect(viewer.page.url()).toContain('?room=');

  await pickFile(
    viewer,
    'ramp.png',
    encodeGrayPng(20, 30, (x) => 12 * x),
  );
  await viewer.button('Replace the data here').click();
  await expect(getReport(viewer)).toContainText('resampled from 20 × 30 pixels');

  await expect(viewer.choice('Terrain')).toBeChecked();
  await pickFile(viewer, 'three.csv', THREE_POINTS_CSV);
  await viewer.button('Replace the data here').click();
  await expect(getReport(viewer)).toContainText('Loaded 3 points');
});

test('without proof, the result of an upload is reported as unknown', async ({ serve, visit }) => {
  const server = await serve();
  // An earlier file of the same name must not count as proof.
  await upload(server, { name: 'points.csv' }, 'x,y\n1,2\n');
  const viewer = await visit(server.url);
  const { page } = viewer;
  const dialog = page.getByRole('dialog');
  const sendFile = async (handleRoute) => {
    await page.route('**/data?*', handleRoute, { times: 1 });
    await pickFile(viewer, 'points.csv', THREE_POINTS_CSV);
    await viewer.button('Replace the data here').click();
  };
  const replyAsEdge =
    (message, was_forwarded = false) =>
    (route) =>
      route.fulfill({ status: 503, json: { error: { message, was_forwarded } } });

  await sendFile(replyAsEdge('the origin is out of reach; nothing was changed'));
  await expect(dialog).toContainText('Nothing was loaded');
  for (const handleRoute of [
    (route) => route.abort('connectionreset'),
    (route) => route.fulfill({ status: 504, body: '<h1>Gateway Timeout</h1>' }),
    replyAsEdge(
      'the origin is out of reach; the request may or may not have taken effect, and is not sent again',
      true,
    ),
  ]) {
    await viewer.button('OK').click();
    await sendFile(handleRoute);
    await expect(dialog).toContainText('It is unknown whether the file was loaded');
    await expect(dialog).not.toContainText('Nothing was loaded');
  }

  await upload(server, { name: 'points.csv' }, THREE_POINTS_CSV);
  await expect(getReport(viewer)).toContainText('Loaded 3 points');
});
