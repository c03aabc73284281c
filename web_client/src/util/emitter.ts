export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  listen(listener: (value: T) => void, signal?: AbortSignal): void {
    if (signal?.aborted) return;
    this.listeners.add(listener);
    signal?.addEventListener('abort', () => this.listeners.delete(listener));
  }

  /** Resolves once `predicate` is true, now or after an emit. Rejects with the signal's reason on abort. */
  async waitUntil(predicate: () => boolean, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (predicate()) return;
    const subscription = new AbortController();
    await new Promise<void>((resolve, reject) => {
      this.listen(() => predicate() && resolve(), subscription.signal);
      signal?.addEventListener('abort', () => reject(signal.reason), { signal: subscription.signal });
    }).finally(() => subscription.abort());
  }

  emit(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}
