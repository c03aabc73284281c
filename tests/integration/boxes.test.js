import assert from 'node:assert/strict';
import { assertRpcError, serverTest } from './support/fixtures.js';
import { boxesIntersect, sortNumeric } from './support/query_oracle.js';
import { runQuadscope } from './support/server.js';
import { waitUntil } from './support/wait.js';

const toBoxes = ({ id, x0, y0, x1, y1 }) => id.map((i) => [x0[i], y0[i], x1[i], y1[i]]);
const filterIds = (boxes, predicate) => [...boxes.keys()].filter((id) => predicate(boxes[id], id));

function computeSquaredDistance([x0, y0, x1, y1], [x, y]) {
  const [dx, dy] = [Math.max(x0 - x, 0, x - x1), Math.max(y0 - y, 0, y - y1)];
  return dx * dx + dy * dy;
}

const smallSceneArgs = ['--scene', 'boxes', '--set', 'count=900', '--set', 'large_share=0.01'];

serverTest(
  'every strategy returns the same results as a linear scan of the snapshot',
  smallSceneArgs,
  async ({ open }) => {
    const client = await open();
    for (const moving_share of [1, 0.1]) {
      for (const strategy of ['incremental', 'rebuild', 'scan']) {
        await client.call('params.set', { strategy, moving_share });
        for (const ticks of [1, 30, 1]) await client.call('sim.step', { ticks });
        const { items, stats, found, query_box, leaves } = await client.call('snapshot.get');
        const boxes = toBoxes(items);
        assert.deepEqual(query_box, [100, 100, 200, 200]);
        assert.deepEqual(
          sortNumeric(found),
          filterIds(boxes, (box) => boxesIntersect(box, query_box)),
        );
        assert.equal(leaves.length, stats.leaves);

        const expected = boxes.flatMap((box, id) =>
          filterIds(boxes, (other, otherId) => otherId > id && boxesIntersect(box, other)).map((otherId) => [
            id,
            otherId,
          ]),
        );
        const { pairs } = await client.call('query.pairs');
        assert.deepEqual(
          pairs.sort((a, b) => a[0] - b[0] || a[1] - b[1]),
          expected,
        );
        assert.equal(stats.pairs, expected.length);
        assert.equal(stats.pair_tests === (900 * 899) / 2, strategy === 'scan');

        for (const edge of [boxes[50][2], boxes[50][2] + 1e-9]) {
          const area = [edge, 0, edge, 300];
          assert.deepEqual(
            sortNumeric((await client.call('query.box', { box: area })).ids),
            filterIds(boxes, (box) => boxesIntersect(box, area)),
          );
        }
        const point = [290, 17.3];
        const getDistance = (id) => computeSquaredDistance(boxes[id], point);
        const circleIds = (await client.call('query.circle', { center: point, radius: 31 })).ids;
        assert.deepEqual(
          sortNumeric(circleIds),
          filterIds(boxes, (_, id) => getDistance(id) <= 31 * 31),
        );
        const nearest = [...boxes.keys()].sort((a, b) => getDistance(a) - getDistance(b)).slice(0, 20);
        assert.deepEqual((await client.call('query.nearest', { point, k: 20 })).ids, nearest);
      }
    }
  },
);

serverTest(
  'a multi-tick step yields the same state as single steps, with the statistics of one tick',
  smallSceneArgs,
  async ({ server }) => {
    const snapshotAfterSteps = async (steps) => {
      await server.rpc('sim.pause');
      await server.rpc('sim.reset');
      for (const ticks of steps) await server.rpc('sim.step', { ticks });
      const { items, leaves, stats } = await server.rpc('snapshot.get');
      return { items, leaves, relocated: stats.relocated, splits: stats.splits, merges: stats.merges };
    };
    const singleStepState = await snapshotAfterSteps(Array(12).fill(1));
    assert.deepEqual(await snapshotAfterSteps([12]), singleStepState);
    assert.ok(singleStepState.relocated > 0 && singleStepState.relocated < 200);
  },
);

serverTest(
  'a pair search over the work budget is rejected, and the room stays usable',
  ['--scene', 'boxes'],
  async ({ server }) => {
    await server.rpc('sim.pause');
    const { pairs, found, truncated } = await server.rpc('query.pairs', { limit: 3 });
    assert.deepEqual([pairs.length, found > 10_000, truncated], [3, true, true]);
    await assertRpcError(
      server.rpc('params.set', { count: 20_001, strategy: 'scan' }),
      -32002,
      /limited to 20000 .* got 20001/,
    );
    await server.rpc('params.set', { count: 30_000, max_depth: 0 });
    await assertRpcError(server.rpc('query.pairs'), -32002, /work budget/);
    assert.equal((await server.rpc('stats.get')).pairs, null);
    await server.rpc('params.set', { max_depth: 8 });
    assert.ok((await server.rpc('stats.get')).pairs > 30_000);
    await server.rpc('scene.set', { scene: 'points' });
    await assertRpcError(server.rpc('query.pairs'), -32601, /scene with boxes/);
  },
);

serverTest('a stream continues after a scene change, and the load test decodes it', [], async ({ server, open }) => {
  const viewer = await open();
  await viewer.startStream({ view: [0, 0, 100, 100] });
  const { world } = await server.rpc('scene.set', { scene: 'boxes', params: { count: 2500 } });
  assert.deepEqual(world, [0, 0, 500, 500]);
  await waitUntil(() => viewer.lastFrameBytes[1] === 1 && viewer.lastFrameBytes.length < 2000);
  assert.equal((await runQuadscope(['loadtest', '--url', server.url, '--viewers', '1', '--seconds', '0.5'])).status, 0);
});
