import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Camera } from '../../../web_client/src/render2d/camera.ts';
import { CameraFit } from '../../../web_client/src/scenes/data/camera_fit.ts';
import { CartesianProjection } from '../../../web_client/src/scenes/data/cartesian_projection.ts';
import { flipY } from '../../../web_client/src/scenes/data/flip_y.ts';
import { GeographicProjection } from '../../../web_client/src/scenes/data/geographic_projection.ts';

const MAX = Number.MAX_VALUE;
const globe = new GeographicProjection([-180, -180, 180, 180]);

function assertNear(actual, expected, tolerance) {
  const exceeds = actual.some((value, i) => !(Math.abs(value - expected[i]) <= tolerance));
  assert.ok(!exceeds, `${actual} is not within ${tolerance} of ${expected}`);
}

/** By the chord between unit vectors, which shares no formula with the page. */
function getDistanceMetres(a, b) {
  const [p, q] = [a, b].map((position) => {
    const [lon, lat] = position.map((degrees) => (degrees * Math.PI) / 180);
    return [Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)];
  });
  return 2 * 6_371_008.8 * Math.asin(Math.hypot(...p.map((value, i) => value - q[i])) / 2);
}

test('a world of any magnitude is the unit square, with y up', () => {
  for (const [low, high] of [
    [-3, 5],
    [-MAX, MAX],
    [1e-300, 5e-300],
    [0, 64 * Number.MIN_VALUE],
    [1e15, 1e15 + 8],
  ]) {
    const projection = new CartesianProjection([low, low, high, high]);
    assertNear(projection.pointFromRoom([low, high]), [0, 0], 0);
    assertNear(projection.pointFromRoom([high, low]), [1, 1], 0);
    assertNear(projection.pointFromRoom(projection.pointToRoom([0.25, 0.75])), [0.25, 0.75], 1e-12);
    assert.ok(projection.toRoomView([-1, -1, 2, 2]).every(Number.isFinite));
    assert.ok(projection.boxFromRoom([-MAX, -MAX, MAX, MAX]).every(Number.isFinite));
  }
});

test('a view between two doubles is not sent', () => {
  assert.equal(new CartesianProjection([1e15, 1e15, 1e15 + 8, 1e15 + 8]).toRoomView([0.5, 0.5, 0.5001, 0.5001]), null);
});

test('a box dragged past 180 degrees crosses that line, and converts back unchanged', () => {
  const dragged = { kind: 'box', box: globe.boxFromRoom([170, 0, 200, 20]) };
  const sent = globe.toRoom(dragged);
  assertNear(sent.box, [170, 0, -160, 20], 1e-9);
  assertNear(globe.fromRoom(sent).box, dragged.box, 1e-12);
  assertNear(globe.toRoom({ kind: 'box', box: [-1, 0.25, 1.5, 0.75] }).box, [-180, -90, 180, 90], 1e-9);
});

test("every point of a circle's outline is its radius away, across 180 degrees and round either pole", () => {
  for (const center of [
    [0, 0],
    [179, 10],
    [-30, 80],
    [100, -85],
    [0, 90],
  ]) {
    for (const radius of [10, 500_000, 3_000_000, 15_000_000]) {
      const circle = globe.fromRoom({ kind: 'circle', center, radius });
      const outline = [...globe.getOutlineLines(circle, [0, 0, 1, 1]).flat(), globe.getOutlinePoint(circle)];
      assert.ok(outline.length > 100);
      const distances = outline.map((point) => getDistanceMetres(center, globe.pointToRoom(point)));
      assertNear(distances, Array(outline.length).fill(radius), 0.01 + 1e-6 * radius);
    }
  }
});

test('the outline of a circle round a pole spans all longitudes', () => {
  const circle = globe.fromRoom({ kind: 'circle', center: [0, 80], radius: 3_000_000 });
  const longitudes = globe
    .getOutlineLines(circle, [0, 0, 1, 1])
    .flatMap((line) => line.map((point) => globe.pointToRoom(point)[0]));
  assertNear([Math.min(...longitudes), Math.max(...longitudes)], [-180, 180], 1e-9);
});

test("the first view fits a file's extent, and keeps its position when the world grows", () => {
  const camera = new Camera({ width: 816, height: 816, pixelRatio: 1 }, [0, 0, 1, 1]);
  const cameraFit = new CameraFit();
  cameraFit.fit(camera, { world: [0, 0, 1000, 1000], data: { source: 'file', extent: [100, 700, 190, 760] } });
  const getVisibleBox = () => cameraFit.projection.boxToRoom(camera.visible);
  assertNear(getVisibleBox(), [94, 679, 196, 781], 1e-6);
  cameraFit.setWorld(camera, [-3000, 0, 1000, 4000], false);
  assertNear(getVisibleBox(), [94, 679, 196, 781], 1e-6);
});

test("a flipped frame's window, cells, boxes and density count their rows from the top", () => {
  const rows = (...values) => ({ values, count: 1, stride: values.length });
  const { window, cells, boxLayers, density } = flipY({
    window: { level: 3, x: 2, y: 1, columns: 1, rows: 3 },
    pointLevel: 5,
    cells: { leaves: rows(3, 2, 1, 0, 1, 0), splits: rows(2, 1, 0, 3) },
    boxLayers: [rows(1, 2, 2, 4)],
    density: { columns: 1, rows: 3, packed: Uint8Array.of(0x21, 0x03) },
  });
  assert.deepEqual([window.y, cells.leaves.values[2], cells.splits.values[2]], [4, 6, 3]);
  assert.deepEqual(boxLayers[0].values, [1, 5, 2, 4]);
  assert.deepEqual([...density.packed], [0x23, 0x01]);
});
