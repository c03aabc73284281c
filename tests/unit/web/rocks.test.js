import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { FrameError, FrameReader } from '../../../web_client/src/protocol/frame_reader.ts';
import { readHeader } from '../../../web_client/src/protocol/header.ts';
import { RocksFrame } from '../../../web_client/src/scenes/rocks/decode.ts';
import { StageBlend } from '../../../web_client/src/scenes/rocks/stage_blend.ts';
import { assertRejectsOtherLengths } from './support.js';

const readGolden = (type) => readFileSync(new URL(`../../../protocol/golden/rocks/cycle.${type}`, import.meta.url));

function decode(bytes) {
  const reader = new FrameReader(Uint8Array.from(bytes).buffer);
  const header = readHeader(reader);
  const frame = new RocksFrame();
  frame.read(reader);
  const { stats, largeRock, ...rest } = frame;
  const { bake_ms, tick_rate, ...counts } = stats;
  return {
    version: 1,
    scene: header.scene,
    flags: Number(header.requiresAck),
    number: header.frame,
    time_ms: header.computedAt,
    tick_rate: Math.round(10 * tick_rate),
    bake_ns: Math.round(1e6 * bake_ms),
    large_rock: largeRock,
    ...counts,
    ...rest,
  };
}

test('the golden rocks frame decodes to its golden form', () => {
  assert.deepEqual(decode(readGolden('bin')), JSON.parse(readGolden('json')));
});

test('a rocks frame is rejected at any other length, and with a stage that does not exist', () => {
  const bytes = readGolden('bin');
  assertRejectsOtherLengths(decode, bytes, FrameError);
  assert.throws(() => decode([...bytes].fill(5, -5, -4)), FrameError);
});

const getState = ({ rock, stage, weights }) => [rock, stage, [...weights]];

test('a finished rock morphs back to its sphere before the next one replaces it', () => {
  const blend = new StageBlend(false);
  blend.update({ largeRock: 0, stage: 0, morph: 0.5 }, 0);
  assert.deepEqual(getState(blend), [2, 0, [0.5, 0, 0, 0, 0.5]]);
  assert.equal(blend.update({ largeRock: 0, stage: 0, morph: 1 }, 0), true);
  assert.deepEqual(getState(blend), [0, 0, [1, 0, 0, 0, 0]]);
  assert.equal(blend.update({ largeRock: 0, stage: 0, morph: 1 }, 0), false);
});

test('a pinned stage is reached in 0.8 s and keeps its rock until it is unpinned', () => {
  const blend = new StageBlend(false);
  blend.update({ largeRock: 1, stage: 4, morph: 1 }, 0);
  blend.pin(2, 1000);
  const later = { largeRock: 2, stage: 1, morph: 1 };
  blend.update(later, 1400);
  assert.deepEqual(getState(blend), [1, 2, [0, 0, 0.5, 0, 0.5]]);
  blend.update(later, 1800);
  assert.deepEqual([...getState(blend), blend.easing], [1, 2, [0, 0, 1, 0, 0], false]);
  blend.pin(undefined, 2000);
  blend.update(later, 2800);
  assert.deepEqual(getState(blend), [2, 1, [0, 1, 0, 0, 0]]);
});

test('with reduced motion the stages change without a morph', () => {
  const blend = new StageBlend(true);
  blend.update({ largeRock: 1, stage: 0, morph: 0.1 }, 0);
  assert.deepEqual(getState(blend), [1, 0, [1, 0, 0, 0, 0]]);
});
