// Times the JavaScript baselines on the workload that spatial_bench writes to standard input.
// Prints a line for each: its name, then seconds and digest for each task, as in workload.hpp.
import { buffer } from 'node:stream/consumers';
import { quadtree } from 'd3-quadtree';
import Flatbush from 'flatbush';
import KDBush from 'kdbush';

const neighborCount = 10;

const baselines = {
  'kdbush (Node)': {
    build({ xs, ys }) {
      const index = new KDBush(xs.length, 32, Float32Array);
      for (let id = 0; id < xs.length; id++) index.add(xs[id], ys[id]);
      return index.finish();
    },
    query: (index, x0, y0, x1, y1) => index.range(x0, y0, x1, y1),
  },
  'Flatbush (Node)': {
    build({ xs, ys }) {
      const index = new Flatbush(xs.length, 16, Float32Array);
      for (let id = 0; id < xs.length; id++) index.add(xs[id], ys[id], xs[id], ys[id]);
      index.finish();
      return index;
    },
    query: (index, x0, y0, x1, y1) => index.search(x0, y0, x1, y1),
    nearest: (index, x, y) => index.neighbors(x, y, neighborCount),
  },
  'd3-quadtree (Node)': {
    build({ xs, ys }) {
      const tree = quadtree()
        .x((id) => xs[id])
        .y((id) => ys[id])
        .addAll(Array.from(xs.keys()));
      return { tree, xs, ys };
    },
    query({ tree, xs, ys }, x0, y0, x1, y1) {
      const ids = [];
      tree.visit((node, left, top, right, bottom) => {
        if (node.length) return left > x1 || top > y1 || right < x0 || bottom < y0;
        const x = xs[node.data];
        const y = ys[node.data];
        if (x0 <= x && x <= x1 && y0 <= y && y <= y1) {
          for (let leaf = node; leaf; leaf = leaf.next) ids.push(leaf.data);
        }
        return true;
      });
      return ids;
    },
  },
};

function readWorkload(bytes) {
  const words = new Uint8Array(bytes).buffer;
  const arrays = [];
  for (let offset = 0; offset < words.byteLength; offset += 4 + arrays.at(-1).byteLength) {
    arrays.push(new Float32Array(words, offset + 4, new Uint32Array(words, offset, 1)[0]));
  }
  const [largeBoxes, smallBoxes, targets, ...columns] = arrays;
  const frames = [];
  for (let i = 0; i < columns.length; i += 2) frames.push({ xs: columns[i], ys: columns[i + 1] });
  return { largeBoxes, smallBoxes, targets, frames };
}

/** The best of at least two runs, so that one follows the compiler's warm-up. */
function measureMinSeconds(work) {
  const runs = [];
  for (let elapsed = 0; runs.length < 2 || elapsed < 0.25; elapsed += runs.at(-1)) {
    const start = performance.now();
    work();
    runs.push((performance.now() - start) / 1000);
  }
  return Math.min(...runs);
}

function timeQueries(count, runQuery, computeDigest) {
  let digest = 0;
  for (let i = 0; i < count; i++) digest += computeDigest(runQuery(i), i);
  const seconds = measureMinSeconds(() => {
    for (let i = 0; i < count; i++) runQuery(i);
  });
  return [seconds / count, digest];
}

function runWorkload(baseline, { largeBoxes, smallBoxes, targets, frames }) {
  let index;
  const buildSeconds = measureMinSeconds(() => {
    for (const frame of frames) index = baseline.build(frame);
  });
  const timeBoxes = (edges) =>
    timeQueries(
      edges.length / 4,
      (i) => baseline.query(index, edges[4 * i], edges[4 * i + 1], edges[4 * i + 2], edges[4 * i + 3]),
      (ids, i) => ids.reduce((digest, id) => (digest + Math.imul(id + 1, id + 1 + i)) >>> 0, 0),
    );
  const { xs, ys } = frames.at(-1);
  const logDistance = (id, i) => Math.log((xs[id] - targets[2 * i]) ** 2 + (ys[id] - targets[2 * i + 1]) ** 2 + 1e-20);
  const timeNearest = () =>
    timeQueries(
      targets.length / 2,
      (i) => baseline.nearest(index, targets[2 * i], targets[2 * i + 1]),
      (ids, i) => ids.reduce((digest, id) => digest + logDistance(id, i), 0),
    );
  const build = [buildSeconds / frames.length, 0];
  return [build, timeBoxes(largeBoxes), timeBoxes(smallBoxes), baseline.nearest ? timeNearest() : [0, 0]].flat();
}

const workload = readWorkload(await buffer(process.stdin));
for (const [name, baseline] of Object.entries(baselines))
  console.log([name, ...runWorkload(baseline, workload)].join('\t'));
