/** A growable table of `stride` numbers for each row, whose storage is reused between frames. */
export class StridedArray {
  values = new Float64Array(1024);
  count = 0;
  readonly stride: number;

  constructor(stride: number) {
    this.stride = stride;
  }

  /** Appends a row and returns its offset in `values`, which this may replace. */
  add(): number {
    const offset = this.count++ * this.stride;
    if (offset + this.stride > this.values.length) {
      const grown = new Float64Array(2 * this.values.length);
      grown.set(this.values);
      this.values = grown;
    }
    return offset;
  }
}
