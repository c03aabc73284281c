import assert from 'node:assert/strict';
import { serverTest } from './support/fixtures.js';
import { uploadOrThrow } from './support/uploads.js';

const lattice = Array.from({ length: 2500 }, (_, id) => ({ id, x: id % 50, y: Math.floor(id / 50) }));
const outlier = { id: 'far', x: 1e11, y: -1e11 };

async function assertQueryIsSelective(server) {
  const { found, checked } = await server.rpc('query.box', { box: [10, 10, 11, 11] });
  assert.equal(found, 4);
  assert.ok(checked <= 64, `${checked} points were checked`);
}

serverTest('an outlier in a file does not put all other items in one leaf', [], async ({ server }) => {
  const body = JSON.stringify([...lattice, outlier]);
  await uploadOrThrow(server, { format: 'json' }, body);
  await assertQueryIsSelective(server);
});

serverTest('a live outlier raises max_depth once, and an explicit lower value is then kept', [], async ({ server }) => {
  const getMaxDepth = async () => (await server.rpc('room.describe')).params.max_depth;
  await server.rpc('items.set', { items: lattice });
  assert.equal(await getMaxDepth(), 16);
  await server.rpc('items.update', { items: [outlier] });
  await assertQueryIsSelective(server);
  await server.rpc('params.set', { max_depth: 5 });
  await server.rpc('items.update', { items: [{ id: 0, x: 3, y: 3 }] });
  assert.equal(await getMaxDepth(), 5);
});
