import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertRpcError, serverTest, TOKEN } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { encodeGrayPng } from './support/png.js';
import { createRandom } from './support/random.js';
import { createTemporaryDirectory } from './support/temporary_directory.js';
import { upload } from './support/uploads.js';

const getTerrainArgs = (size) => ['--scene', 'terrain', '--set', `size=${size}`];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const addScaled = (a, factor, b) => a.map((value, axis) => value + factor * b[axis]);
const normalize = (a) => a.map((value) => value / Math.hypot(...a));

function computeFrustumPlanes({ position, target, fov, aspect, near, far }) {
  const forward = normalize(addScaled(target, -1, position));
  const right = normalize(cross(forward, [0, 1, 0]));
  const up = cross(right, forward);
  const slope = Math.tan((fov * Math.PI) / 360);
  const createPlane = (normal, offset = 0) => [...normal, offset - dot(normal, position)];
  return [
    ...[1, -1]
      .flatMap((sign) => [addScaled(forward, sign / slope, up), addScaled(forward, sign / slope / aspect, right)])
      .map((normal) => createPlane(normal)),
    createPlane(forward, -near),
    createPlane(addScaled([0, 0, 0], -1, forward), far),
  ];
}

/** Tests each cell against the frustum, and returns the visible count. Fails if a visible cell is not in `kept`. */
function checkCulling({ size, heights, camera, kept, stats }) {
  const side = size - 1;
  const isKept = new Uint8Array(side * side);
  for (const [col, row, width] of kept) {
    for (let line = row; line < row + width; line++) isKept.fill(1, line * side + col, line * side + col + width);
  }
  assert.equal(
    isKept.reduce((sum, value) => sum + value),
    stats.cells_kept,
  );
  assert.equal(
    kept.reduce((sum, [, , width]) => sum + width * width, 0),
    stats.cells_kept,
  );

  const planes = computeFrustumPlanes(camera);
  let visibleCount = 0;
  for (let cell = 0; cell < side * side; cell++) {
    const [col, row] = [cell % side, Math.floor(cell / side)];
    const corners = [0, 1, size, size + 1].map((offset) => heights[row * size + col + offset]);
    const [low, high] = [Math.min(...corners), Math.max(...corners)];
    if (
      planes.some(
        ([x, y, z, offset]) => x * (col + (x > 0)) + y * (y > 0 ? high : low) + z * (row + (z > 0)) + offset < 0,
      )
    )
      continue;
    visibleCount++;
    if (!isKept[cell]) assert.fail(`cell ${col}, ${row} was dropped for ${JSON.stringify(camera)}`);
  }
  return visibleCount;
}

const uploadPng = (server, body, { room = 'main', token } = {}) =>
  upload(server, { room, token }, body, { 'content-type': 'image/png' });

serverTest(
  'each culling mode keeps every cell that a brute-force test finds visible',
  getTerrainArgs(257),
  async ({ open }) => {
    const client = await open();
    const random = createRandom(123_456);
    const getSnapshotWith = (params) => client.call('params.set', params).then(() => client.call('snapshot.get'));
    for (let round = 0; round < 8; round++) {
      await client.call('sim.step', { ticks: 1300 });
      if (round >= 3) {
        const position = [400 * random() - 72, 120 * random(), 400 * random() - 72];
        await client.call('camera.set', { position, target: [256 * random(), 30 * random(), 256 * random()] });
      }
      const culled = await getSnapshotWith({ culling: 'frustum', fov: 20 + 100 * random() });
      const visibleCount = checkCulling(culled);
      assert.ok(visibleCount > 0 && culled.stats.cells_kept <= 1.25 * visibleCount);

      const scanned = await getSnapshotWith({ culling: 'scan' });
      assert.equal(checkCulling(scanned), scanned.stats.cells_kept);
      assert.equal(scanned.stats.nodes_tested, 256 * 256);
    }
    const unculled = await getSnapshotWith({ culling: 'tree_only', lod_error: 0 });
    checkCulling(unculled);
    const { cells, cells_kept, nodes_tested, triangles } = unculled.stats;
    assert.deepEqual([cells, cells_kept, nodes_tested, triangles], [65_536, 65_536, 1365, 131_072]);
    assert.ok((await getSnapshotWith({ lod_error: 16 })).stats.triangles < triangles);
  },
);

serverTest(
  'camera.set applies to all viewers, and rejects an invalid camera',
  getTerrainArgs(33),
  async ({ server, open }) => {
    const [client, viewer] = [await open(), await open()];
    await client.call('sim.pause');
    await viewer.startStream();
    const topDownCamera = { position: [16, 100, 16], target: [16, 0, 16] };
    await viewer.waitForFrameAfter(() => client.call('camera.set', topDownCamera));
    const { camera, stats } = await client.call('snapshot.get');
    assert.deepEqual({ position: camera.position, target: camera.target }, topDownCamera);
    assert.equal(camera.up[2], -1);
    assert.equal(stats.cells_kept, 1024);

    for (const [params, messagePattern] of [
      [{}, /^params must be one of: position and target; tour, got \{\}$/],
      [{ position: [1, 2, 3] }, /target must be/],
      [{ position: [1, 2], target: [0, 0, 0] }, /got \[1,2\]/],
      [{ position: [1, 2, null], target: [0, 0, 0] }, /position/],
      [{ position: [1, 2, 3], target: [1, 2, 3] }, /away from position/],
      [{ position: [1e308, 2, 3], target: [-1e308, 2, 3] }, /from -1000000 to 1000000/],
      [{ ...topDownCamera, tour: true }, /must be one of/],
    ]) {
      await assertRpcError(client.call('camera.set', params), -32602, messagePattern);
    }
    assert.deepEqual((await client.call('snapshot.get')).camera, camera);
    assert.equal((await client.call('room.describe')).touring, false);

    await client.call('camera.set', { position: [1e6, 1e6, -1e6], target: [0, 0, 0] });
    assert.equal(checkCulling(await client.call('snapshot.get')), 1024);
    await client.call('camera.set', { position: [16, 100, 16], target: [16, 101, 16] });
    assert.equal((await client.call('stats.get')).triangles, 0);
    await client.call('camera.set', { tour: true });
    assert.equal((await client.call('room.describe')).touring, true);
    await server.rpc('scene.set', { scene: 'points' });
    await assertRpcError(client.call('camera.set', topDownCamera), -32601, /terrain/);
  },
);

serverTest('heights.bin is downsampled to the requested size', getTerrainArgs(65), async ({ server }) => {
  const { heights } = await server.rpc('snapshot.get');
  const { heights_id, height_scale } = (await server.rpc('room.describe')).terrain;
  for (const [query, count] of [
    ['?size=17', 17],
    ['?size=1025', 65],
    ['', 65],
  ]) {
    const { bytes } = await sendHttpRequest(server, `/heights.bin${query}`);
    assert.equal(bytes.length, 16 + 2 * count * count);
    assert.deepEqual(
      [...[0, 4, 8].map((index) => bytes.readUInt32LE(index)), bytes.readFloatLE(12)],
      [heights_id, 65, count, height_scale],
    );
    for (let index = 0; index < count * count; index++) {
      const vertex = ((Math.floor(index / count) * 65 + (index % count)) * 64) / (count - 1);
      assert.equal(bytes.readUInt16LE(16 + 2 * index) * height_scale, heights[vertex]);
    }
  }
  const headers = { 'if-none-match': (await sendHttpRequest(server, '/heights.bin')).headers.etag };
  await server.rpc('params.set', { fov: 90 });
  assert.equal((await sendHttpRequest(server, '/heights.bin', { headers })).status, 304);
  assert.equal((await sendHttpRequest(server, '/heights.bin?size=33', { headers })).status, 200);
  await server.rpc('params.set', { seed: 2 });
  assert.equal((await sendHttpRequest(server, '/heights.bin', { headers })).status, 200);

  const errorResponse = await sendHttpRequest(server, '/heights.bin?size=100');
  assert.equal(errorResponse.status, 400);
  assert.match(errorResponse.text, /size must be one of 17, 33/);
});

serverTest('an uploaded PNG is the heightmap until the next scene.set', [], async ({ server }) => {
  const reply = await uploadPng(
    server,
    encodeGrayPng(20, 30, (x) => 10 * x),
  );
  assert.deepEqual([reply.status, reply.size, reply.resampled], [200, 33, true]);
  const assertRamp = async (size) => {
    const { heights } = await server.rpc('snapshot.get');
    assert.equal(heights.length, size * size);
    for (const [index, height] of heights.entries()) assert.ok(Math.abs(height - ((index % size) * 3) / 16) < 0.001);
  };
  await assertRamp(33);
  await server.rpc('params.set', { size: 65, seed: 5 });
  await assertRamp(65);

  const oversizedPng = encodeGrayPng(1, 1, () => 0);
  for (const index of [16, 20]) oversizedPng.writeUInt32BE(2_000_000_000, index);
  oversizedPng.writeUInt32BE(0x7e4b3bfa, 29); // The header's new checksum.
  for (const [body, messagePattern] of [
    [oversizedPng, /2000000000 x 2000000000 pixels, and the limit is 4097/],
    [encodeGrayPng(20, 30, (x) => x).subarray(0, 50), /ends early/],
    ['<html>', /not a PNG/],
  ]) {
    const { status, error } = await uploadPng(server, body);
    assert.equal(status, 400);
    assert.match(error.message, messagePattern);
  }
  await assertRamp(65);
  assert.equal(
    (await server.rpc('scene.set', { scene: 'terrain', params: { size: 17 }, discard: true })).terrain.image,
    null,
  );
});

const directory = createTemporaryDirectory('terrain');
const peakPath = join(directory, 'peak.png');
writeFileSync(
  peakPath,
  encodeGrayPng(33, 33, (x, y) => (x === 8 && y === 16 ? 255 : 0)),
);

serverTest(
  '--data loads a PNG, whose peak is kept when only its top is in the frustum',
  ['--data', peakPath],
  async ({ server }) => {
    const { image, max_height } = (await server.rpc('room.describe')).terrain;
    assert.deepEqual(image, { name: 'peak.png', width: 33, height: 33, bits: 8 });
    await server.rpc('camera.set', { position: [8, max_height - 0.5, 6], target: [8, max_height + 5.4, 16] });
    const { kept } = await server.rpc('snapshot.get');
    assert.deepEqual(kept.map(String).sort(), ['7,15,1', '7,16,1', '8,15,1', '8,16,1']);
  },
);

serverTest(
  "a guest's terrain size is limited to 513",
  [...getTerrainArgs(1025), '--token', TOKEN, '--public-data'],
  async ({ server }) => {
    await assertRpcError(server.rpc('snapshot.get'), -32002, /513/);
    await assertRpcError(server.rpc('camera.set', { tour: true }), -32001);
    const guest = await server.rpc('room.create', { copy: true });
    assert.deepEqual([guest.params.size, guest.lowered], [513, ['size']]);
    assert.equal((await server.rpc('snapshot.get', {}, guest)).heights.length, 513 * 513);
    await assertRpcError(server.rpc('params.set', { size: 1025 }, guest), -32002, /513/);

    const widePng = encodeGrayPng(514, 2, (x) => x % 256);
    assert.equal((await uploadPng(server, widePng, guest)).status, 413);
    assert.equal((await uploadPng(server, widePng, { token: TOKEN })).size, 1025);
    await assertRpcError(server.rpc('room.create', { copy: true }), -32002, /image/);
  },
);
