export class FrameError extends Error {}

/** Reads the numbers and bit strings of a frame. Reading past the end throws a FrameError. */
export class FrameReader {
  private readonly bytes: Uint8Array;
  private readonly view: DataView;
  private readonly endBit: number;
  private bitOffset = 0;

  constructor(message: ArrayBuffer) {
    this.bytes = new Uint8Array(message);
    this.view = new DataView(message);
    this.endBit = 8 * message.byteLength;
  }

  u8(): number {
    return this.bytes[this.advance(8) >> 3];
  }

  u16(): number {
    return this.view.getUint16(this.advance(16) >> 3, true);
  }

  u32(): number {
    return this.view.getUint32(this.advance(32) >> 3, true);
  }

  f32(): number {
    return this.view.getFloat32(this.advance(32) >> 3, true);
  }

  f64(): number {
    return this.view.getFloat64(this.advance(64) >> 3, true);
  }

  varint(): number {
    let value = 0;
    for (let weight = 1; weight < 2 ** 53; weight *= 128) {
      const byte = this.u8();
      value += (byte & 127) * weight;
      if (byte < 128 && Number.isSafeInteger(value)) return value;
    }
    throw new FrameError('a varint is 2^53 or more');
  }

  /** A view of the next bytes, not a copy. */
  slice(length: number): Uint8Array {
    const start = this.advance(8 * length) >> 3;
    return this.bytes.subarray(start, start + length);
  }

  bit(): number {
    const offset = this.advance(1);
    return (this.bytes[offset >> 3] >> (offset & 7)) & 1;
  }

  /** A field of 0 to 31 bits. */
  bits(count: number): number {
    const offset = this.advance(count);
    let value = 0;
    for (let bitsRead = 0; bitsRead < count;) {
      const skip = (offset + bitsRead) & 7;
      value |= (this.bytes[(offset + bitsRead) >> 3] >> skip) << bitsRead;
      bitsRead += 8 - skip;
    }
    return value & ~(-1 << count);
  }

  /** The number of zero bits before the next one bit. */
  unary(): number {
    let zeros = 0;
    while (!this.bit()) zeros++;
    return zeros;
  }

  endBitString(): void {
    this.bitOffset = (this.bitOffset + 7) & ~7;
  }

  requireBits(count: number): void {
    if (count > this.endBit - this.bitOffset) throw new FrameError('the frame is truncated');
  }

  expectEnd(): void {
    if (this.bitOffset !== this.endBit) throw new FrameError('the frame has trailing bytes');
  }

  private advance(bits: number): number {
    this.requireBits(bits);
    const offset = this.bitOffset;
    this.bitOffset = offset + bits;
    return offset;
  }
}
