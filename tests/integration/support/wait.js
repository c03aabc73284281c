import { setTimeout as delay } from 'node:timers/promises';

/** Resolves with the first truthy value of `condition`. Unlike `t.waitFor`, it fails on the first exception. */
export async function waitUntil(condition, timeoutSeconds = 60) {
  for (const deadline = Date.now() + 1000 * timeoutSeconds; Date.now() < deadline; await delay(5)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`timed out after ${timeoutSeconds} s waiting for ${condition}`);
}
