// The controller's phases in a cycle, one for each scene. `servers` are the origin and the edge, in either order.

import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { downloadOrThrow } from '../../integration/support/http.js';
import { abortDownload, startPartialUpload, uploadFile } from './clients.js';
import { csvWithoutCoordinates, generateCsv, generateGeojson, generatePng, truncateFile } from './files.js';

const [csv, geojson, png] = [generateCsv(200_000), generateGeojson(20_000), generatePng(513)];
const invalidFiles = [csvWithoutCoordinates, truncateFile(geojson), truncateFile(png)];

async function downloadAll(servers, ...paths) {
  for (const server of servers) {
    for (const path of paths) {
      await abortDownload(server, path);
      await downloadOrThrow(server, path);
    }
  }
}

const setScene = (controller, scene, params) => controller.call('scene.set', { scene, params, discard: true });

async function runPointsPhase({ controller, servers, seed }) {
  await setScene(controller, 'points', { count: 20_000, seed });
  assert.equal((await controller.call('snapshot.get')).items.id.length, 20_000);
  await downloadAll(servers, '/hits.csv', '/leaves.geojson');
}

async function runBoxesPhase({ controller, servers, seed }) {
  await setScene(controller, 'boxes', { count: 3000, seed });
  await controller.call('query.pairs');
  for (const server of servers) {
    for (const file of invalidFiles) await uploadFile(server, file, { expectedStatus: 400 });
    (await startPartialUpload(server, csv)).resetAndDestroy();
  }
}

async function runTerrainPhase({ controller, servers, seed, seconds }) {
  await setScene(controller, 'terrain', { size: 513, seed });
  await downloadAll(servers, '/heights.bin');
  await delay(400 * seconds);
  await uploadFile(servers[0], png);
  await downloadAll(servers, '/heights.bin?size=257');
}

async function runRocksPhase({ controller, servers, seed }) {
  await setScene(controller, 'rocks', { seed });
  await downloadAll(servers, '/rocks.bin', '/rocks.glb');
}

async function runDataPhase({ controller, servers, seed, seconds }) {
  await uploadFile(servers[0], csv);
  await downloadAll(servers, '/hits.csv');
  await delay(200 * seconds);
  await uploadFile(servers[1], geojson);
  await delay(200 * seconds);
  const createItems = (step) =>
    Array.from({ length: 2000 }, (_, id) => ({ id: `${seed}-${id}`, x: (id % 50) + step / 9, y: id / 50 }));
  await controller.call('items.set', { items: createItems(0), geographic: false });
  for (let step = 1; step <= 2 * seconds; step++) {
    await controller.call('items.update', { items: createItems(step) });
    await controller.call('items.remove', { ids: [`${seed}-${step}`] });
    await delay(150);
  }
}

// An edge caches rocks and heights for 30 s. Those phases run first, so that no sample coincides with their eviction.
export const phases = [runRocksPhase, runTerrainPhase, runPointsPhase, runBoxesPhase, runDataPhase];

export const runIdlePhase = ({ controller }) => setScene(controller, 'points', {});
