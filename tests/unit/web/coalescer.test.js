import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Coalescer } from '../../../web_client/src/client/coalescer.ts';

test('changes made while a call is in flight are sent as one call, with the newest values', async () => {
  const sent = [];
  let resolveCall;
  let onSettled;
  const coalescer = new Coalescer(
    (value) => {
      sent.push(value);
      return new Promise((resolve) => {
        resolveCall = resolve;
      });
    },
    () => onSettled(),
  );
  const finishCall = () =>
    new Promise((resolve) => {
      onSettled = resolve;
      resolveCall();
    });

  for (const change of [{ count: 1 }, { count: 2 }, { capacity: 8 }, { count: 3 }]) coalescer.push(change);
  assert.deepEqual(sent, [{ count: 1 }]);
  assert.deepEqual(coalescer.unconfirmed, { count: 3, capacity: 8 });

  await finishCall();
  assert.deepEqual(sent, [{ count: 1 }, { count: 3, capacity: 8 }]);

  await finishCall();
  assert.deepEqual([sent.length, coalescer.unconfirmed, coalescer.isBusy], [2, {}, false]);
});
