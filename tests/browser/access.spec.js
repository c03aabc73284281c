import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { upload } from '../integration/support/uploads.js';
import { pickFile, THREE_POINTS_CSV } from './support/files.js';
import { expect, screens, TOKEN, test } from './support/fixtures.js';
import { PageObject } from './support/page_object.js';
import { recordWebSocket } from './support/websocket_recorder.js';

const getLockScreen = ({ page }) => page.getByText("Ask the room's owner for the link");
const getLinkField = ({ page }) => page.getByLabel('Link', { exact: true });
const getStoredValues = ({ page }) => page.evaluate(() => Object.values(localStorage));
const uploadPoints = (server) => upload(server, { token: TOKEN, name: 'customers.csv' }, THREE_POINTS_CSV);
const discardData = (server) => server.rpc('scene.set', { scene: 'points', discard: true });
const getShareUrl = async (server) => (await server.rpc('room.share', { page_url: server.url })).url;

test('data locks out viewers without the link, until it is gone or they open the link', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const viewer = await visit(server.url, screens.portrait);
  const { page } = viewer;
  await viewer.button('Nearest').tap();
  await expect(viewer.stat('found')).toHaveText('10');
  await viewer.button('Step').tap();
  await viewer.button('Export').tap();
  await expect(page.getByRole('dialog')).toBeVisible();

  await uploadPoints(server);
  await expect(getLockScreen(viewer)).toBeVisible();
  await expect(page.locator('dialog, .fork-prompt, .toast, #readout *, #details *')).toHaveCount(0);
  expect(await viewer.canvas.evaluate((canvas) => canvas.hasAttribute('width'))).toBe(false);
  await viewer.expectAccessible();
  const lateViewer = await visit(server.url, { drawn: false, locale: 'ko-KR' });
  await expect(lateViewer.page.getByText('방 주인에게 링크')).toBeVisible();

  await discardData(server);
  await server.rpc('sim.step', { ticks: 7 });
  for (const client of [viewer, lateViewer]) await client.expectStats(await server.rpc('stats.get'));

  await uploadPoints(server);
  await expect(getLockScreen(viewer)).toBeVisible();
  await page.goto(`${server.url}#token=outdated`);
  await expect(page.getByRole('alert')).toHaveText('The server did not accept that token.');
  await page.goto(await getShareUrl(server));
  await expect(viewer.stat('count')).toHaveText('3');
  await page.reload();
  await expect(viewer.stat('count')).toHaveText('3');
  await expect(viewer.button('Watching')).toBeVisible();
  await expect(page.getByText('An uploaded file')).toBeVisible();

  await viewer.button('Export').tap();
  const [download] = await Promise.all([page.waitForEvent('download'), viewer.button('Leaves as GeoJSON').tap()]);
  expect(JSON.parse(await readFile(await download.path())).features).toHaveLength(1);

  await page.goto(`${server.url}#token=${TOKEN}`);
  await expect(page.getByRole('heading', { name: 'customers.csv' })).toBeVisible();
});

test('a controller is told that the link has changed, and the Share dialog follows it', async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url);
  const { page } = viewer;
  const readQrCode = () => page.getByRole('img', { name: 'QR code' }).evaluate((canvas) => canvas.toDataURL());
  await pickFile(viewer, 'three.csv', THREE_POINTS_CSV);
  await viewer.button('Show to everyone here').click();
  await expect(page.locator('#notices')).toContainText('The link and QR code have changed.');
  await viewer.expectAccessible();
  await viewer.button('Show the new link').click();
  await expect(getLinkField(viewer)).toHaveValue(/#token=/);
  await expect(page.locator('#notices')).toBeEmpty();
  const privateQrCode = await readQrCode();

  await discardData(server);
  await expect(getLinkField(viewer)).toHaveValue(server.url);
  await expect(page.getByRole('dialog')).toContainText('The link and QR code have changed.');
  expect(await readQrCode()).not.toBe(privateQrCode);
  await uploadPoints(server);
  await expect(getLinkField(viewer)).toHaveValue(await getShareUrl(server));
  expect(await readQrCode()).toBe(privateQrCode);
});

test('with --public-data an upload locks nobody out', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN, args: ['--public-data'] });
  const traffic = recordWebSocket();
  const owner = await visit(`${server.url}#token=${TOKEN}`, { beforeLoad: traffic.attach });
  const watcher = await visit(server.url);
  await uploadPoints(server);
  await expect(watcher.stat('count')).toHaveText('3');
  await expect.poll(() => traffic.messages.filter(({ result }) => result?.qr).length).toBe(2);
  await expect(owner.stat('count')).toHaveText('3');
  await expect(owner.page.locator('#notices')).toBeEmpty();
});

test('the handshake carries the best token, and a wrong link does not replace it', async ({ serve, visit }) => {
  const token = 'a+b/c,d;"e';
  const server = await serve({ args: ['--token', token], running: true });
  const offeredProtocols = [];
  const beforeLoad = async (page) => {
    const session = await page.context().newCDPSession(page);
    await session.send('Network.enable');
    session.on('Network.webSocketWillSendHandshakeRequest', ({ request }) =>
      offeredProtocols.push(request.headers['Sec-WebSocket-Protocol']),
    );
  };
  const viewer = await visit(`${server.url}#token=${encodeURIComponent(token)}`, { beforeLoad });
  const { page } = viewer;
  await page.goto(`${server.url}#token=wröng`);
  await expect.poll(() => offeredProtocols.length).toBe(2);
  await expect.poll(() => getStoredValues(viewer)).toEqual([token]);
  await page.reload();
  await expect(page.getByText('In control')).toBeVisible();
  const formatHeader = (text) => `quadscope.v1, quadscope.bearer.${Buffer.from(text).toString('hex')}`;
  expect(offeredProtocols).toEqual([token, 'wröng', token].map(formatHeader));
});

test('the owner connects to a full server, also by a watch link', async ({ serve, visit }) => {
  const fileLimit = 200;
  const server = await serve({ token: TOKEN, launcher: ['prlimit', `--nofile=${fileLimit}`] });
  await uploadPoints(server);
  const shareUrl = await getShareUrl(server);
  // Each socket stays open until the server stops.
  const openSocket = () =>
    new Promise((resolve) => {
      const socket = new WebSocket(`ws://127.0.0.1:${server.port}/ws`);
      socket.onopen = socket.onerror = ({ type }) => resolve(type === 'open');
    });
  let socketCount = 0;
  while (socketCount < fileLimit && (await openSocket())) socketCount++;
  expect(socketCount).toBeLessThan(fileLimit);

  const owner = await visit(`${server.url}#token=${TOKEN}`);
  await owner.page.goto('about:blank');
  await owner.page.goto(shareUrl);
  await owner.expectLive();
  await expect(owner.page.getByText('In control')).toBeVisible();
});

/** Opens `url` in a frame of a page from another origin on loopback, in the browser profile of `viewer`. */
async function openInFrame({ page }, url) {
  const site = createServer((_request, response) => {
    response.setHeader('Content-Type', 'text/html');
    response.end(`<iframe src="${url}" width="1200" height="700"></iframe>`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  try {
    // The same site, so that the browser gives the frame the local storage of the top-level page.
    await page.goto(`http://127.0.0.1:${site.address().port}/`);
  } finally {
    site.close();
    site.closeAllConnections();
  }
  const framedViewer = new PageObject(page.frames()[1]);
  await framedViewer.expectLive();
  return framedViewer;
}

test('a framed page has no control by loopback, on the socket or over HTTP', async ({ serve, visit }) => {
  const server = await serve();
  const viewer = await visit(server.url);
  await expect(viewer.page.getByText('In control')).toBeVisible();
  const requests = [];
  viewer.page.on(
    'request',
    (request) => ['fetch', 'xhr'].includes(request.resourceType()) && requests.push(new URL(request.url())),
  );

  const framedViewer = await openInFrame(viewer, server.url);
  await expect(framedViewer.button('Watching')).toBeVisible();
  await framedViewer.button('Export').click();
  await Promise.all([viewer.page.waitForEvent('download'), framedViewer.button('Hits as CSV').click()]);
  await framedViewer.button('Tune').click();
  await expect.poll(() => requests.length).toBe(2);
  await viewer.page.keyboard.press('Escape');
  await pickFile(framedViewer, 'three.csv', THREE_POINTS_CSV);
  await expect(framedViewer.stat('count')).toHaveText('3');

  expect((await server.rpc('room.describe')).scene).toBe('points');
  expect(requests.map(({ pathname, searchParams }) => [pathname, searchParams.get('framed')])).toEqual(
    ['/hits.csv', '/rpc', '/data'].map((pathname) => [pathname, 'true']),
  );
  expect(await getStoredValues(framedViewer)).toEqual([]);
});

test('a framed page ignores stored tokens, and keeps that of its URL in memory', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const viewer = await visit(`${server.url}#token=${TOKEN}`);
  let framedViewer = await openInFrame(viewer, server.url);
  await expect(framedViewer.button('Watching')).toBeVisible();
  expect(await getStoredValues(framedViewer)).toEqual([TOKEN]);

  await framedViewer.page.evaluate(() => localStorage.clear());
  framedViewer = await openInFrame(viewer, `${server.url}#token=${TOKEN}`);
  await framedViewer.button('Step').click();
  await expect(framedViewer.stat('tick')).toHaveText('201');
  expect(await getStoredValues(framedViewer)).toEqual([]);
});

test('a deleted room says that it has ended', async ({ serve, visit }) => {
  const server = await serve();
  const { room } = await server.rpc('room.create');
  const viewer = await visit(`${server.url}?room=${room}`);
  await viewer.button('Share').click();
  await expect(getLinkField(viewer)).toBeVisible();
  await server.rpc('room.delete', { room });
  await expect(viewer.page.getByText('This room has ended')).toBeVisible();
  await viewer.page.getByRole('link', { name: 'Main room' }).click();
  await viewer.expectLive();
});

test('a rejected guest room shows the error, for a copy and for a file', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN, args: ['--guest-rooms', '0'] });
  const expected = /^The server's limits do not allow that: .*guest/;
  const viewer = await visit(server.url);
  await viewer.button('Step').click();
  await viewer.button('Play in a copy').click();
  await expect(viewer.page.locator('.toast')).toHaveText(expected);
  await pickFile(viewer, 'three.csv', THREE_POINTS_CSV);
  await expect(viewer.page.getByRole('alert')).toHaveText(expected);
});
