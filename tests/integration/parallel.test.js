// Inputs large enough for parallel processing give the same results as on one thread. ThreadSanitizer runs this too.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createRandom } from './support/random.js';
import { startServer } from './support/server.js';
import { upload } from './support/uploads.js';

const random = createRandom(11);
const rows = Array.from({ length: 140_000 }, (_, row) => `p${row},${random()},${random()}`);

const createSceneLoader = (scene, params) => async (server) => {
  await server.rpc('scene.set', { scene, params });
  await server.rpc('sim.step');
};

for (const [name, load] of Object.entries({
  'a points scene': createSceneLoader('points', { count: 400_000 }),
  'a boxes scene': createSceneLoader('boxes', { count: 33_000 }),
  'an upload': async (server) =>
    assert.equal((await upload(server, { format: 'csv' }, `id,x,y\n${rows.join('\n')}`)).loaded, rows.length),
})) {
  test(`${name} is the same on one thread and on all`, async (t) => {
    const results = [];
    for (const args of [['--threads', '1'], []]) {
      const server = await startServer(args);
      t.after(() => server.stop());
      await server.rpc('sim.pause');
      await load(server);
      const { nodes, pairs } = await server.rpc('stats.get');
      const { ids } = await server.rpc('query.nearest', { point: [0.5, 0.5], k: 100 });
      assert.equal(ids.length, 100);
      results.push({ nodes, pairs, ids });
    }
    assert.deepEqual(results[1], results[0]);
  });
}
