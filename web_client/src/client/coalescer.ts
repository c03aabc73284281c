/** Keeps at most one call in flight. Values pushed meanwhile are merged, and sent when that call settles. */
export class Coalescer<T extends object> {
  private inFlight?: T;
  private pending?: T;
  private readonly send: (value: T) => Promise<unknown>;
  private readonly onSettled: () => void;

  /** `send` handles its own errors. `onSettled` runs after each call. */
  constructor(send: (value: T) => Promise<unknown>, onSettled: () => void = () => {}) {
    this.send = send;
    this.onSettled = onSettled;
  }

  /** The in-flight and pending values, merged. */
  get unconfirmed(): Partial<T> {
    return { ...this.inFlight, ...this.pending };
  }

  get isBusy(): boolean {
    return this.inFlight !== undefined;
  }

  push(value: T): void {
    this.pending = { ...this.pending, ...value };
    if (!this.inFlight) this.sendPending();
  }

  private sendPending(): void {
    this.inFlight = this.pending;
    this.pending = undefined;
    if (!this.inFlight) return;
    this.send(this.inFlight).finally(() => {
      this.sendPending();
      this.onSettled();
    });
  }
}
