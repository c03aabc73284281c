import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { FrameError, FrameReader } from '../../../web_client/src/protocol/frame_reader.ts';
import { readHeader } from '../../../web_client/src/protocol/header.ts';
import { getDensityValue } from '../../../web_client/src/protocol/layers.ts';
import { PointsDecoder } from '../../../web_client/src/protocol/points_frame.ts';
import { BoxesDecoder } from '../../../web_client/src/scenes/boxes/decode.ts';
import { DataDecoder } from '../../../web_client/src/scenes/data/decode.ts';
import { assertHandlesCorruption, assertRejectsOtherLengths, toRows } from './support.js';

const directory = new URL('../../../protocol/golden/', import.meta.url);
const names = readdirSync(directory).flatMap((file) => /^(.+)\.bin$/.exec(file)?.[1] ?? []);
assert.ok(names.length > 0, 'there are no golden frames');

// One decoder for all frames of a scene, as on the page, so that stale state would show in the next frame.
const decoders = { 0: new PointsDecoder(), 1: new BoxesDecoder(), 4: new DataDecoder() };

function decode(bytes) {
  const reader = new FrameReader(Uint8Array.from(bytes).buffer);
  const header = readHeader(reader);
  // The page skips a frame of a scene that it doesn't show.
  return { ...header, ...decoders[header.scene]?.decode(reader) };
}

function toGoldenForm(frame) {
  const { query, density } = frame;
  const { step_us, build_us, query_us, pairs_us, ...stats } = frame.stats;
  const { level, ...window } = frame.window;
  return {
    ...stats,
    ...(frame.boxLayers && {
      side: frame.side,
      pairs_ns: Math.round(1000 * pairs_us),
      box_layers: frame.boxLayers.map(toRows),
    }),
    ...(frame.world && { world: frame.world, geographic: frame.geographic, time: frame.time }),
    version: 1,
    scene: frame.scene,
    flags: Number(frame.requiresAck),
    number: frame.frame,
    time_ms: frame.computedAt,
    paused: frame.paused,
    own_query: frame.ownQuery,
    tick_rate: Math.round(10 * stats.tick_rate),
    step_ns: Math.round(1000 * step_us),
    build_ns: Math.round(1000 * build_us),
    query_ns: Math.round(1000 * query_us),
    query: {
      kind: [undefined, 'box', 'circle', 'nearest'].indexOf(query?.kind),
      numbers: query ? (query.box ?? [...query.center, query.radius]) : [],
    },
    tile_level: level,
    window,
    cell_level: frame.cellLevel,
    point_level: frame.pointLevel,
    cells: toRows(frame.cells.leaves),
    layers: frame.layers.map(toRows),
    density: density && {
      level: density.level,
      least: density.minCount,
      values: Array.from({ length: density.columns * density.rows }, (_, square) => getDensityValue(density, square)),
    },
  };
}

for (const name of names) {
  const bytes = readFileSync(new URL(`${name}.bin`, directory));

  test(`${name} decodes to its golden form`, () => {
    assert.deepEqual(toGoldenForm(decode(bytes)), JSON.parse(readFileSync(new URL(`${name}.json`, directory))));
  });

  test(`${name} is rejected when truncated to any length, with a trailing byte, or of another version`, () => {
    assertRejectsOtherLengths(decode, bytes, FrameError);
    assert.throws(() => decode([2, ...bytes.subarray(1)]), FrameError);
  });

  test(`${name} with any one byte corrupted decodes or throws FrameError`, () => {
    assertHandlesCorruption(decode, bytes, FrameError);
  });
}
