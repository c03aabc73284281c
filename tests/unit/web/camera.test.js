import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Camera, MAX_ZOOM } from '../../../web_client/src/render2d/camera.ts';

const createCamera = () => new Camera({ width: 1200, height: 900, pixelRatio: 2 }, [0, 0, 1, 1]);

test('a zoom keeps the world point under the pointer, down to the limit', () => {
  const camera = createCamera();
  const pointer = [400, 700];
  const worldPoint = camera.toWorld(pointer);
  for (let i = 0; i < 40; i++) {
    camera.zoomBy(1.7, pointer);
    const [x, y] = camera.toPixel(worldPoint);
    assert.ok(Math.hypot(x - pointer[0], y - pointer[1]) < 1e-3);
  }
  assert.equal(camera.zoom, MAX_ZOOM);
});

test('zooming in and out again ends on exactly the whole world', () => {
  const camera = createCamera();
  for (const factor of [Math.SQRT2, Math.SQRT2, Math.SQRT1_2, Math.SQRT1_2]) camera.zoomBy(factor, [300, 300]);
  assert.deepEqual([camera.zoom, camera.center], [1, [0.5, 0.5]]);
});

test('the world cannot be panned out of view', () => {
  const camera = createCamera();
  camera.lookAt([-50, 50], 4);
  assert.deepEqual(camera.center, [0.125, 0.875]);
});

test('when the world grows or shrinks, the scale is kept and the middle stays in view', () => {
  const camera = createCamera();
  camera.setSide(1000);
  camera.showSpan(400);
  const { scale } = camera;
  camera.setSide(250);
  assert.deepEqual([camera.zoom, camera.center], [1, [125, 125]]);
  camera.setSide(4000);
  assert.deepEqual([camera.scale, camera.center], [scale, [2000, 2000]]);
});

test('a view of the whole world stays one when the world grows', () => {
  const camera = createCamera();
  camera.showSpan(0.25);
  camera.fit();
  camera.setSide(10);
  assert.deepEqual([camera.zoom, camera.center], [1, [5, 5]]);
});
