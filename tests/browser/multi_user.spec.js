import jsQR from 'jsqr';
import { expect, screens, TOKEN, test } from './support/fixtures.js';
import { recordWebSocket } from './support/websocket_recorder.js';

const getRoomId = (viewer) => new URL(viewer.page.url()).searchParams.get('room');
const storedValues = (viewer) => viewer.page.evaluate(() => Object.values(localStorage));
const expectControl = (viewer) => expect(viewer.page.getByText('In control')).toBeVisible();

async function enterToken(viewer, token) {
  await viewer.page.getByLabel('Token', { exact: true }).fill(token);
  await viewer.button('Unlock').click();
}

/** Reads the QR code off a screenshot, as a camera would. */
async function scanQrCode({ page }) {
  const png = await page.getByRole('img', { name: 'QR code' }).screenshot({ scale: 'css' });
  const { pixels, width, height } = await page.evaluate(async (base64) => {
    const image = new Image();
    image.src = `data:image/png;base64,${base64}`;
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    return { pixels: new Uint8Array(data.buffer), width: image.width, height: image.height };
  }, png.toString('base64'));
  return { link: jsQR(Uint8ClampedArray.from(pixels), width, height)?.data, width };
}

test('the share dialog has a large QR code of the link, and says how to let phones in', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const viewer = await visit(`${server.url}#token=${TOKEN}&view=0.5,0.5,2`, {
    beforeLoad: (page) => page.addInitScript(() => delete Navigator.prototype.clipboard),
  });
  await viewer.button('Share').click();
  const { link, width } = await scanQrCode(viewer);
  expect(link).toBe(server.url);
  expect(width).toBeGreaterThan(600);
  await expect(viewer.page.getByLabel('Link', { exact: true })).toHaveValue(link);
  await expect(viewer.page.getByRole('dialog')).toContainText('--host 0.0.0.0');
  await viewer.expectAccessible();
  await viewer.button('Copy').click();
  await expect(viewer.button('Copied')).toBeVisible();
});

test('a token in the link leaves the address bar, is remembered, and is sent first', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const traffic = recordWebSocket();
  const viewer = await visit(`${server.url}#token=${TOKEN}`, { beforeLoad: traffic.attach });
  await expectControl(viewer);
  expect(viewer.page.url()).toBe(server.url);
  expect(traffic.messages[0].method).toBe('control.unlock');

  const { room } = await server.rpc('room.create');
  await viewer.page.goto(`${server.url}?room=${room}`);
  await expectControl(viewer);
  await viewer.page.goto(server.url);
  await expectControl(viewer);

  await server.stop();
  await serve({ token: 'another-token', port: server.port });
  await expect(viewer.button('Watching')).toBeVisible();
  expect(await storedValues(viewer)).toEqual([]);
});

test('a watcher who moves a slider gets a copy in one tap, and a way back', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN, params: { count: 60_000 } });
  const viewer = await visit(server.url, screens.portrait);
  await viewer.param('capacity').press('ArrowRight');
  await viewer.button('Not now').tap();
  await expect(viewer.param('capacity')).toHaveAttribute('aria-valuetext', '4');

  await viewer.param('capacity').press('End');
  await viewer.expectAccessible();
  await viewer.button('Play in a copy').tap();
  await expectControl(viewer);
  await expect(viewer.page.locator('#notices')).toContainText('Points: lowered to 50,000');
  expect(new URL(viewer.page.url()).hash).toBe('');
  expect(await server.params({ room: getRoomId(viewer) })).toMatchObject({ count: 50_000, capacity: 1024 });
  await viewer.button('800').tap();
  await expect(viewer.stat('count')).toHaveText('800');
  expect(await server.params()).toMatchObject({ count: 60_000, capacity: 4 });

  await viewer.page.getByRole('link', { name: 'Main room' }).tap();
  await expect(viewer.stat('count')).toHaveText('60000');
  await expect(viewer.button('Watching')).toBeVisible();
});

test('a watcher gets control by entering the token', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN });
  const viewer = await visit(server.url);
  await viewer.button('Step').click();
  await viewer.button('Enter a token').click();
  await enterToken(viewer, 'a guess');
  await expect(viewer.page.getByRole('alert')).toHaveText('The server did not accept that token.');
  await enterToken(viewer, `${server.url}#token=${TOKEN}`);
  await expectControl(viewer);
  await viewer.button('Step').click();
  await expect(viewer.stat('tick')).toHaveText('201');
});

test('a room that has ended says so, and leads back', async ({ serve, visit }) => {
  const server = await serve();
  const { room } = await server.rpc('room.create');
  const viewer = await visit(`${server.url}?room=${room}`);
  await server.stop();
  await serve({ port: server.port });
  await expect(viewer.page.getByText('This room has ended')).toBeVisible();
  await viewer.page.reload();
  await expect(viewer.page.getByText('This room has ended')).toBeVisible();
  await viewer.page.getByRole('link', { name: 'Main room' }).click();
  await viewer.expectLive();
});

test('a private server asks for a token, and its watch link takes no control away', async ({ serve, visit }) => {
  const server = await serve({ token: TOKEN, args: ['--private'] });
  const owner = await visit(server.url, { drawn: false });
  await expect(owner.page.getByText('This room is private')).toBeVisible();
  await owner.expectAccessible();
  await enterToken(owner, TOKEN);
  await expectControl(owner);
  await owner.button('Share').click();
  const watchLink = await owner.page.getByLabel('Link', { exact: true }).inputValue();
  expect(watchLink).not.toContain(TOKEN);

  await owner.page.goto(watchLink);
  await expect.poll(async () => (await storedValues(owner)).length).toBe(2);
  await owner.page.reload();
  await expectControl(owner);

  const guest = await visit(watchLink);
  await expect(guest.button('Watching')).toBeVisible();
  const { room } = await server.rpc('room.create');
  await guest.page.goto(`${server.url}?room=${room}`);
  await expect(guest.page.getByText('This room is private')).toBeVisible();
  await guest.page.goto((await server.rpc('room.share', { page_url: server.url }, { room })).url);
  await guest.expectLive();
  await guest.page.getByRole('link', { name: 'Main room' }).click();
  await expect(guest.page).toHaveURL(server.url);
  await guest.expectLive();
});
