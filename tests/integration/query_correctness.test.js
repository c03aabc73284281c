import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serverTest } from './support/fixtures.js';
import { sortNumeric } from './support/query_oracle.js';
import { createRandom } from './support/random.js';
import { startServer } from './support/server.js';

const findIdsInBox = ({ id, x, y }, [x0, y0, x1, y1]) =>
  id.filter((i) => x[i] >= x0 && x[i] <= x1 && y[i] >= y0 && y[i] <= y1);
const computeSquaredDistance = ({ x, y }, i, [px, py]) => (x[i] - px) * (x[i] - px) + (y[i] - py) * (y[i] - py);

/** The square root, or the next double if the root's square is less than `square`. */
function computeCoveringRadius(square) {
  const radius = Float64Array.of(Math.sqrt(square));
  if (radius[0] * radius[0] < square) new BigUint64Array(radius.buffer)[0]++;
  return radius[0];
}

function computeQueryCost(leaves, box) {
  const openedLeaves = leaves.filter(
    ([x0, y0, x1, y1]) => x0 <= box[2] && x1 >= box[0] && y0 <= box[3] && y1 >= box[1],
  );
  return [openedLeaves.length, openedLeaves.reduce((sum, leaf) => sum + leaf[5], 0)];
}

serverTest('every query result equals a linear scan of the snapshot', ['--set', 'count=3000'], async ({ open }) => {
  const client = await open();
  const random = createRandom(12345);
  await client.call('sim.pause');
  await client.call('sim.reset');
  for (const distribution of ['swarms', 'uniform', 'stacked']) {
    for (const index of ['quadtree', 'grid', 'scan']) {
      await client.call('params.set', { distribution, index });
      await client.call('sim.step', { ticks: 77 });
      const { items, leaves, stats, found, query_box } = await client.call('snapshot.get');
      assert.deepEqual(sortNumeric(found), findIdsInBox(items, query_box));
      assert.deepEqual([stats.leaves, stats.found], [leaves.length, found.length]);
      assert.deepEqual([stats.opened, stats.checked], computeQueryCost(leaves, query_box));

      const [x, y] = [items.x[5], items.y[5]];
      // Box edges on a point, 1e-12 from it (equal as float, different as double), on split lines, and out of range.
      for (const box of [
        [x, y, x, y],
        [x + 1e-12, 0, 1, 1],
        [0, 0, x - 1e-12, 1],
        [x + 1e-12, 0, x + 2e-12, 1],
        [0.25, 0.5, 0.5, 0.75],
        [0.5 + 1e-12, 0.1, 0.75 - 1e-12, random() + 0.1],
        [-1e308, -1e308, 1e308, 1e308],
        [2, 2, 3, 3],
      ]) {
        const result = await client.call('query.box', { box });
        assert.deepEqual(sortNumeric(result.ids), findIdsInBox(items, box));
        assert.deepEqual([result.opened, result.checked], computeQueryCost(leaves, box));
      }
      for (const point of [
        [x, y],
        [random(), random()],
        [-3, 0.5],
      ]) {
        const getDistance = (id) => computeSquaredDistance(items, id, point);
        const nearest = [...items.id].sort((a, b) => getDistance(a) - getDistance(b)).slice(0, 40);
        const { ids, distances } = await client.call('query.nearest', { point, k: 40 });
        assert.deepEqual([ids, distances], [nearest, nearest.map((id) => computeCoveringRadius(getDistance(id)))]);
        const radius = distances.at(-1);
        assert.deepEqual(
          sortNumeric((await client.call('query.circle', { center: point, radius })).ids),
          items.id.filter((id) => getDistance(id) <= radius * radius),
        );
      }
    }
  }
});

serverTest('limit truncates ids, but not found', [], async ({ server }) => {
  for (const limit of [0, 259, 260]) {
    const { ids, found, truncated } = await server.rpc('query.box', { box: [0, 0, 1, 1], limit });
    assert.deepEqual([new Set(ids).size, found, truncated], [limit, 260, limit < 260]);
  }
});

serverTest('the default query follows the specified path', ['--set', 'speed=2'], async ({ server }) => {
  await server.rpc('sim.pause');
  await server.rpc('sim.reset');
  await server.rpc('sim.step', { ticks: 90 });
  const [x, y] = [0.5 + 0.34 * Math.cos(0.31 * 3), 0.5 + 0.36 * Math.sin(0.43 * 3)];
  const { query_box } = await server.rpc('snapshot.get');
  for (const [side, edge] of [x - 0.13, y - 0.1, x + 0.13, y + 0.1].entries()) {
    assert.ok(Math.abs(query_box[side] - edge) < 1e-12);
  }
  await server.rpc('params.set', { query: false });
  const disabledSnapshot = await server.rpc('snapshot.get');
  assert.deepEqual([disabledSnapshot.query_box, disabledSnapshot.found, disabledSnapshot.stats.checked], [null, [], 0]);
});

test('the state is independent of the thread count and the step size', async () => {
  const snapshots = [];
  for (const [threads, steps] of [
    ['1', [7]],
    ['2', [3, 1, 3]],
  ]) {
    const server = await startServer(['--threads', threads, '--set', 'count=150000', '--set', 'speed=0.7']);
    try {
      await server.rpc('sim.pause');
      await server.rpc('sim.reset');
      for (const ticks of steps) await server.rpc('sim.step', { ticks });
      const { items, leaves, found } = await server.rpc('snapshot.get');
      snapshots.push(JSON.stringify([items, leaves, found]));
    } finally {
      await server.stop();
    }
  }
  assert.ok(snapshots[0] === snapshots[1]);
});
