// Inputs that the implementation was not tuned for. tests/bench/spatial/scaling.cpp has the same ones.

import { encodeGrayPng } from '../../integration/support/png.js';
import { createRandom } from '../../integration/support/random.js';

/** In the unit square, except outliers. `fraction` is the item's index over the count; `u` and `v` are random. */
export const distributions = {
  even: { getPosition: (_, u, v) => [u, v] },
  line: { getPosition: (_, u) => [u, 0.3], dimension: 1 },
  ring: { getPosition: (_, u) => [Math.cos, Math.sin].map((wave) => 0.5 + wave(2 * Math.PI * u) / 2), dimension: 1 },
  duplicates: { getPosition: (_, u, v) => [u, v].map((coordinate) => Math.floor(coordinate * 23) / 23) },
  outliers: {
    getPosition: (fraction, u, v) =>
      [u, v].map((coordinate) => (fraction < 0.001 ? (coordinate - 0.5) * 1e9 : coordinate)),
  },
  sorted: { getPosition: (fraction, _, v) => [fraction, v] },
};

/** Coordinates and heights are from 0 to 1. */
export const heightmaps = {
  line: (x, z) => Number(x === z),
  ring: (x, z) => Number(Math.hypot(x - 0.5, z - 0.5) >= 0.4),
  duplicates: () => 0.5,
  outliers: (_x, _z, random) => Number(random < 0.001),
  sorted: (x) => x,
};

/** Rows of x, y or x0, y0, x1, y1. A box's side is the mean spacing, so it intersects a few others at any count. */
export function generateRows({ getPosition, dimension = 2 }, count, areBoxes) {
  const random = createRandom(1);
  const side = count ** (-1 / dimension);
  return Array.from({ length: count }, (_, index) => {
    const [x, y] = getPosition(index / count, random(), random());
    return (areBoxes ? [x, y, x + side, y + side] : [x, y]).map((coordinate) => Math.round(coordinate * 1e8) / 1e8);
  });
}

export const toItems = (rows) =>
  rows.map((row, id) => (row.length > 2 ? { id, box: row } : { id, x: row[0], y: row[1] }));

function toFeature([x0, y0, x1, y1]) {
  const geometry =
    x1 === undefined
      ? `"Point","coordinates":[${x0},${y0}]`
      : `"LineString","coordinates":[[${x0},${y0}],[${x1},${y1}]]`;
  return `{"type":"Feature","geometry":{"type":${geometry}}}`;
}

export const toCsv = (rows) => `${rows[0].length > 2 ? 'x0,y0,x1,y1' : 'x,y'}\n${rows.join('\n')}`;
export const toGeojson = (rows) => `{"type":"FeatureCollection","features":[${rows.map(toFeature)}]}`;

/** Converts `csv` to a time series with ten rows for each id. */
export function toTimeSeriesCsv(csv) {
  const [header, ...lines] = csv.split('\n');
  const idCount = lines.length / 10;
  return `id,t,${header}\n${lines.map((line, row) => `${row % idCount},${Math.floor(row / idCount)},${line}`).join('\n')}`;
}

export function encodeHeightmap(getHeight, size) {
  const random = createRandom(1);
  const getPixel = (x, z) => 255 * getHeight(x / (size - 1), z / (size - 1), random());
  return encodeGrayPng(size, size, getPixel, { filterType: 0 });
}
