import assert from 'node:assert/strict';

/** The rows of a StridedArray, as arrays. */
export const toRows = ({ values, count, stride = 4 }) =>
  Array.from({ length: count }, (_, row) => [...values.subarray(row * stride, (row + 1) * stride)]);

export function assertRejectsOtherLengths(decode, bytes, FrameError) {
  for (let length = 0; length < bytes.length; length++) {
    assert.throws(() => decode(bytes.subarray(0, length)), FrameError, `cut at ${length}`);
  }
  assert.throws(() => decode([...bytes, 0]), FrameError);
}

/** With any one byte corrupted, a frame either decodes or throws FrameError. */
export function assertHandlesCorruption(decode, bytes, FrameError) {
  for (let offset = 0; offset < bytes.length; offset++) {
    try {
      decode(bytes.map((byte, i) => (i === offset ? ~byte : byte)));
    } catch (error) {
      assert.ok(error instanceof FrameError, `byte ${offset}: ${error}`);
    }
  }
}
