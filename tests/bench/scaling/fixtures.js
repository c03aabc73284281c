// Each scene with each of its inputs. `createInput(size)` returns the scene's parameters, or a file to upload.

import { globalAgent } from 'node:http';
import { downloadOrThrow } from '../../integration/support/http.js';
import { uploadOrThrow } from '../../integration/support/uploads.js';
import { distributions, encodeHeightmap, generateRows, heightmaps, toCsv } from './inputs.js';

const POINT_COUNTS = [25_000, 250_000];
const BOX_COUNTS = [10_000, 100_000];
const HEIGHT_COUNTS = [513 ** 2, 2049 ** 2];

const createSimulationFixtures = (scene, sizes, variants, getSizeParams = (count) => ({ count })) =>
  Object.entries(variants).map(([name, params]) => ({
    scene,
    input: `${scene}: ${name}`,
    sizes,
    createInput: (size) => ({ params: { ...params, ...getSizeParams(size) } }),
  }));

const createUploadFixtures = (kind, sizes, distributionsByName, options = {}) =>
  Object.entries(distributionsByName).map(([name, distribution]) => ({
    scene: 'data',
    input: `own ${kind}: ${name}`,
    sizes,
    createInput(count) {
      const rows = generateRows(distribution, count, kind === 'boxes');
      return { rows, file: toCsv(rows), format: 'csv', options };
    },
  }));

export const fixtures = [
  ...createSimulationFixtures('points', POINT_COUNTS, {
    swarms: {},
    stacked: { distribution: 'stacked' },
    grid: { index: 'grid' },
    scan: { index: 'scan' },
  }),
  ...createSimulationFixtures('boxes', BOX_COUNTS, {
    moving: {},
    resting: { moving_share: 0.01 },
    rebuilt: { strategy: 'rebuild' },
  }),
  ...createUploadFixtures('points', POINT_COUNTS, distributions),
  ...createUploadFixtures('points', POINT_COUNTS, { globe: distributions.even }, { geographic: true }),
  ...createUploadFixtures('boxes', BOX_COUNTS, distributions),
  ...createSimulationFixtures('terrain', HEIGHT_COUNTS, { island: {} }, (samples) => ({ size: Math.sqrt(samples) })),
  ...Object.entries(heightmaps).map(([name, getHeight]) => ({
    scene: 'terrain',
    input: `terrain: ${name}`,
    sizes: HEIGHT_COUNTS,
    createInput: (samples) => ({ file: encodeHeightmap(getHeight, Math.sqrt(samples)), format: 'png' }),
  })),
  // The number of rocks is fixed, so their cuts are all that can grow.
  ...createSimulationFixtures('rocks', [1, 8], { cuts: {} }, (cuts) => ({ cuts })),
];

/** Like a browser, this keeps the connection alive and accepts gzip. */
export const requestPath = (server, path, options) =>
  downloadOrThrow(server, `/${path}`, {
    agent: globalAgent,
    headers: { 'accept-encoding': 'gzip, deflate' },
    ...options,
  });

/** Loads a result of `createInput` into the server's main room. */
export const loadInput = (server, scene, { params, file, format, options }) =>
  file
    ? uploadOrThrow(server, { discard: true, format, ...options }, file)
    : server.rpc('scene.set', { scene, params, discard: true });
