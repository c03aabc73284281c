import assert from 'node:assert/strict';
import validator from 'gltf-validator';
import { FrameReader } from '../../web_client/src/protocol/frame_reader.ts';
import { RocksFrame } from '../../web_client/src/scenes/rocks/decode.ts';
import { MeshReader } from '../../web_client/src/scenes/rocks/mesh_reader.ts';
import { assertRpcError, serverTest } from './support/fixtures.js';
import { readGlb } from './support/glb.js';
import { sendHttpRequest } from './support/http.js';
import { startServer } from './support/server.js';

const ROCKS_ARGS = ['--scene', 'rocks'];
const EXTREME_PARAMS = [
  { seed: 1, cuts: 5, noise: 1, moss: 0.6 },
  { seed: 0, cuts: 0, noise: 0, moss: 0 },
  { seed: 2 ** 32 - 1, cuts: 8, noise: 2, moss: 1 },
  { seed: 2, cuts: 8, noise: 0, moss: 1 },
  { seed: 3, cuts: 0, noise: 2, moss: 1 },
];

const downloadGlb = async (server) => (await sendHttpRequest(server, '/rocks.glb')).bytes;
const createReader = (bytes) => new FrameReader(new Uint8Array(bytes).buffer);
const isGreen = (colours, vertex) => colours[3 * vertex + 1] > Math.max(colours[3 * vertex], colours[3 * vertex + 2]);

function decodeLastFrame(client) {
  const frame = new RocksFrame();
  frame.read(createReader(client.lastFrameBytes.subarray(16)));
  return frame;
}

function assertClosed({ indices, positions }, subdivisionCount) {
  assert.equal(indices.length, 3 * 20 * subdivisionCount ** 2);
  assert.equal(positions.length, 3 * (10 * subdivisionCount ** 2 + 2));
  const edgeEnds = indices.map((_, i) => indices[i % 3 === 2 ? i - 2 : i + 1]);
  const edges = Uint32Array.from(indices, (from, i) => (from << 16) | edgeEnds[i]).sort();
  assert.deepEqual(Uint32Array.from(indices, (from, i) => (edgeEnds[i] << 16) | from).sort(), edges);
  assert.equal(new Set(edges).size, edges.length);
}

function assertMossOnlyOnTop({ indices, positions: p, colours }, hasMoss) {
  let mossyFaceCount = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = indices.subarray(i, i + 3);
    if (![a, b, c].some((vertex) => isGreen(colours, vertex))) continue;
    mossyFaceCount++;
    assert.ok(
      (p[3 * b + 2] - p[3 * a + 2]) * (p[3 * c] - p[3 * a]) > (p[3 * b] - p[3 * a]) * (p[3 * c + 2] - p[3 * a + 2]),
    );
  }
  assert.equal(mossyFaceCount > 0, hasMoss);
}

/** The bounding circle of a rock in the XZ plane. */
function computeBoundingCircle({ node, positions }) {
  let maxRadius = 0;
  for (let i = 0; i < positions.length; i += 3)
    maxRadius = Math.max(maxRadius, Math.hypot(positions[i], positions[i + 2]));
  return { x: node.translation[0], z: node.translation[2], radius: maxRadius * node.scale[0] };
}

serverTest('rocks.glb is valid, closed and mossy only on top, at the extremes too', ROCKS_ARGS, async ({ server }) => {
  for (const params of EXTREME_PARAMS) {
    await server.rpc('params.set', params);
    const { headers, bytes } = await sendHttpRequest(server, '/rocks.glb');
    assert.equal(headers['content-type'], 'model/gltf-binary');
    const { issues } = await validator.validateBytes(new Uint8Array(bytes));
    assert.equal(issues.numErrors + issues.numWarnings, 0, JSON.stringify(issues.messages));

    const { meshes } = readGlb(bytes);
    for (const [meshIndex, mesh] of meshes.entries()) {
      assertClosed(mesh, meshIndex < 3 ? 24 : 13);
      assertMossOnlyOnTop(mesh, params.moss > 0);
    }
    const { rocks, triangles, bake_ms } = await server.rpc('stats.get');
    assert.deepEqual(
      [rocks, 3 * triangles],
      [meshes.length, meshes.reduce((sum, mesh) => sum + mesh.indices.length, 0)],
    );
    assert.ok(bake_ms > 0);
  }
});

serverTest(
  '10 to 26 small rocks surround a large one on the plinth, without overlap',
  ROCKS_ARGS,
  async ({ server }) => {
    for (let seed = 0; seed < 8; seed++) {
      await server.rpc('params.set', { seed, cuts: 0, noise: 2 });
      const { gltf, meshes } = readGlb(await downloadGlb(server));
      assert.equal(gltf.scenes.length, 3);
      for (const { nodes } of gltf.scenes) {
        const [large, ...small] = nodes.map((node) => meshes[node]);
        assert.ok(small.length >= 10 && small.length <= 26);
        assert.equal(large.node.scale[0], Math.fround(0.78));
        assert.ok(small.every(({ node }) => node.scale[0] >= 0.16 && node.scale[0] <= 0.58));
        const circles = [large, ...small].map(computeBoundingCircle);
        assert.deepEqual([circles[0].x, circles[0].z], [0, 0]);
        for (const [i, a] of circles.entries()) {
          assert.ok(Math.hypot(a.x, a.z) + a.radius <= 3.1);
          assert.ok(circles.slice(0, i).every((b) => Math.hypot(a.x - b.x, a.z - b.z) >= a.radius + b.radius));
        }
      }
    }
    const layout = (await server.rpc('snapshot.get')).rocks;
    await server.rpc('params.set', { cuts: 8, noise: 0, moss: 1 });
    assert.deepEqual((await server.rpc('snapshot.get')).rocks, layout);
  },
);

serverTest(
  'a seed yields the same bytes in another process, and another seed yields different bytes',
  ROCKS_ARGS,
  async ({ server }) => {
    const otherServer = await startServer([...ROCKS_ARGS, '--threads', '1', '--set', 'seed=9']);
    try {
      for (const path of ['/rocks.glb', '/rocks.bin']) {
        await server.rpc('params.set', { seed: 8 });
        const before = await sendHttpRequest(server, path);
        const revalidate = () => sendHttpRequest(server, path, { headers: { 'if-none-match': before.headers.etag } });
        await server.rpc('params.set', { speed: 2 });
        assert.equal((await revalidate()).status, 304);
        await server.rpc('params.set', { seed: 9 });
        const { bytes } = await revalidate();
        assert.ok(!bytes.equals(before.bytes));
        assert.ok(bytes.equals((await sendHttpRequest(otherServer, path)).bytes));
      }
    } finally {
      await otherServer.stop();
    }
  },
);

serverTest(
  'rocks.bin has the rocks and stages of the glTF file, and the mesh version of the frames',
  ROCKS_ARGS,
  async ({ server, open }) => {
    const viewer = await open();
    await viewer.startStream();
    const reader = new MeshReader(createReader((await sendHttpRequest(server, '/rocks.bin')).bytes));
    assert.equal(reader.version, decodeLastFrame(viewer).meshes);
    const steps = reader.read();
    let step = steps.next();
    while (!step.done) step = steps.next();
    const { large, small, largeSphere, smallSphere } = step.value;

    const { gltf, meshes } = readGlb(await downloadGlb(server));
    assert.deepEqual(gltf.meshes[0].extras.targetNames, ['ball', 'squash', 'cut', 'roughen']);
    assert.equal(large.length + small.length, meshes.length);
    for (const [meshIndex, rock] of [...large, ...small].entries()) {
      const { node, positions, colours, indices, targets } = meshes[meshIndex];
      assert.deepEqual((meshIndex < 3 ? largeSphere : smallSphere).indices, indices);
      assert.ok(colours.every((value, i) => Math.abs(value - rock.colors[i]) < 0.004));
      const stages =
        meshIndex < 3 ? targets.map((target) => positions.map((v, i) => v + target.positions[i])) : [positions];
      assert.equal(rock.shapes.length, stages.length);
      const yaw = 2 * Math.atan2(node.rotation[1], node.rotation[3]);
      const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
      for (const [stage, shape] of stages.entries()) {
        for (let i = 0; i < shape.length; i += 3) {
          const [x, y, z] = shape.subarray(i, i + 3);
          if (meshIndex < 3 && stage === 0) assert.ok(Math.abs(Math.hypot(x, y, z) - 1) < 1e-5);
          const worldPosition = [cos * x + sin * z, y, cos * z - sin * x].map(
            (v, axis) => v * node.scale[0] + node.translation[axis],
          );
          assert.ok(worldPosition.every((v, axis) => Math.abs(v - rock.shapes[stage].positions[i + axis]) < 5e-4));
        }
      }
    }
  },
);

serverTest(
  'frames contain the animation state, and a new mesh version after a change',
  ROCKS_ARGS,
  async ({ server, open }) => {
    const viewer = await open();
    await viewer.call('sim.pause');
    await viewer.call('sim.reset');
    await viewer.call('params.set', { speed: 2 });
    await viewer.call('sim.step', { ticks: 360 });
    assert.ok((await viewer.startStream()).size < 64);
    const frame = decodeLastFrame(viewer);
    assert.deepEqual(
      [frame.paused, frame.stats.tick, frame.seconds, frame.largeRock, frame.stage],
      [true, 360, 12, 1, 3],
    );
    assert.ok(Math.abs(frame.morph - 0.6) < 1e-6);

    await viewer.waitForFrameAfter(() => viewer.call('params.set', { cuts: 8 }));
    assert.notEqual(decodeLastFrame(viewer).meshes, frame.meshes);
    assert.equal(decodeLastFrame(viewer).seconds, 12);

    const { room } = await viewer.call('room.create', { copy: true });
    assert.ok((await sendHttpRequest(server, `/rocks.glb?room=${room}`)).bytes.equals(await downloadGlb(server)));
    await assertRpcError(viewer.call('params.set', { cuts: 9 }), -32602, /cuts.*0 to 8.*9/);
    await viewer.call('scene.set', { scene: 'points' });
    assert.equal((await sendHttpRequest(server, '/rocks.glb')).status, 404);
  },
);
