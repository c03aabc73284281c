import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { FrameError, FrameReader } from '../../../web_client/src/protocol/frame_reader.ts';
import { readHeader } from '../../../web_client/src/protocol/header.ts';
import { CULLINGS, TerrainFrame } from '../../../web_client/src/scenes/terrain/decode.ts';
import { getHeightmapResolution } from '../../../web_client/src/scenes/terrain/heightmap.ts';
import { markKept, PatchInstances } from '../../../web_client/src/scenes/terrain/instances.ts';
import { assertHandlesCorruption, assertRejectsOtherLengths, toRows } from './support.js';

const readGolden = (name) => readFileSync(new URL(`../../../protocol/golden/terrain/${name}`, import.meta.url));
const bytes = readGolden('terrain-tour.bin');
const golden = JSON.parse(readGolden('terrain-tour.json'));

function decode(message, frame = new TerrainFrame()) {
  const reader = new FrameReader(Uint8Array.from(message).buffer);
  readHeader(reader);
  frame.read(reader);
  return frame;
}

test('the golden frame decodes to its golden form, also over an earlier frame', () => {
  const frame = decode(bytes, decode(bytes));
  const { cells, cull_us, lod_us, walk_us, scan_us, tick_rate, ...counts } = frame.stats;
  const toNanoseconds = (micros) => Math.round(1000 * micros);
  const decoded = {
    ...counts,
    paused: frame.paused,
    touring: frame.touring,
    culling: CULLINGS.indexOf(frame.culling),
    side_level: Math.log2(frame.side),
    patch_level: Math.log2(frame.patchSide),
    heights_id: frame.heightsId,
    tick_rate: Math.round(10 * tick_rate),
    cull_ns: toNanoseconds(cull_us),
    lod_ns: toNanoseconds(lod_us),
    walk_ns: toNanoseconds(walk_us),
    scan_ns: toNanoseconds(scan_us),
    camera: frame.camera,
    verdict_levels: frame.verdictLevels,
    verdicts: toRows(frame.verdicts),
    patch_list: toRows(frame.patches).map(([col, row, width, drawn, edges]) => [col, row, width, drawn === 1, edges]),
  };
  const { version, scene, flags, number, time_ms, ...body } = golden;
  assert.deepEqual(decoded, body);
});

test('a frame is rejected when truncated to any length, or with a trailing byte', () => {
  assertRejectsOtherLengths(decode, bytes, FrameError);
});

test('a frame with any one byte corrupted decodes or throws FrameError', () => {
  assertHandlesCorruption(decode, bytes, FrameError);
});

/** The segments of a patch's outline, each from one vertex to the next, after stitching. */
function getOutlineSegments([col, row, step, stitched], patchSide) {
  const span = step * patchSide;
  const edges = [
    (along) => [col, row + along],
    (along) => [col + span, row + along],
    (along) => [col + along, row],
    (along) => [col + along, row + span],
  ];
  return edges.flatMap((vertex, edge) => {
    const length = stitched & (1 << edge) ? 2 * step : step;
    return Array.from({ length: span / length }, (_, i) => [...vertex(i * length), ...vertex((i + 1) * length)]);
  });
}

for (const stride of [1, 2, 4]) {
  test(`with one height in ${stride}, the patches cover the terrain and meet without a crack`, () => {
    const frame = decode(bytes);
    const instances = new PatchInstances();
    instances.update(frame, stride, true);
    const patches = toRows(instances.ground);
    const last = frame.side / stride;
    assert.ok(patches.every(([, , step]) => Number.isInteger(step)));
    assert.equal(
      patches.reduce((area, [, , step]) => area + (step * frame.patchSide) ** 2, 0),
      last ** 2,
    );
    const uses = new Map();
    for (const segment of patches.flatMap((patch) => getOutlineSegments(patch, frame.patchSide))) {
      const [x0, z0, x1, z1] = segment;
      const isOnBorder = (x0 === x1 && x0 % last === 0) || (z0 === z1 && z0 % last === 0);
      uses.set(segment.join(), (uses.get(segment.join()) ?? 0) + (isOnBorder ? 2 : 1));
    }
    assert.deepEqual(new Set(uses.values()), new Set([2]));
  });
}

test('through the camera only the drawn patches are listed, and from outside only the kept cells are lit', () => {
  const frame = decode(bytes);
  const instances = new PatchInstances();
  instances.update(frame, 1, false);
  assert.equal(instances.ground.count, golden.patches);
  const mask = new Uint8Array(frame.side ** 2);
  markKept(frame, mask, frame.side);
  assert.equal(mask.filter((value) => value === 255).length, golden.cells_kept);
});

test('a screen requests no more heights than it has pixels', () => {
  assert.deepEqual(
    [
      getHeightmapResolution(390, 844, 3),
      getHeightmapResolution(320, 568, 2),
      getHeightmapResolution(1440, 900, 2),
      getHeightmapResolution(0, 0, 1),
    ],
    [1025, 513, 2049, 65],
  );
});
