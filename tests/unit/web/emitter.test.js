import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Emitter } from '../../../web_client/src/util/emitter.ts';

test('a listener whose signal has aborted, before or after it was added, is not called', () => {
  const emitter = new Emitter();
  const lifetime = new AbortController();
  emitter.listen(assert.fail, lifetime.signal);
  lifetime.abort();
  emitter.listen(assert.fail, lifetime.signal);
  emitter.emit();
});

test('a wait ends with the first emit after which its predicate is true, and then stops listening', async () => {
  const emitter = new Emitter();
  let checks = 0;
  const waiting = emitter.waitUntil(() => ++checks === 3);
  emitter.emit();
  emitter.emit();
  await waiting;
  emitter.emit();
  assert.equal(checks, 3);
});

test("a wait is rejected with its signal's reason", async () => {
  const lifetime = new AbortController();
  const waiting = new Emitter().waitUntil(() => false, lifetime.signal);
  lifetime.abort(new Error('ended'));
  await assert.rejects(waiting, /ended/);
});
