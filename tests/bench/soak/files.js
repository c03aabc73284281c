// The files that the soak test uploads.
import { encodeGrayPng } from '../../integration/support/png.js';
import { createRandom } from '../../integration/support/random.js';

const random = createRandom(1);
const generatePosition = () => [360 * random() - 180, 170 * random() - 85].map((degrees) => Number(degrees.toFixed(5)));

const createFile = (format, content) => ({ format, body: Buffer.from(content) });

export const truncateFile = ({ format, body }) => createFile(format, body.subarray(0, body.length >> 1));

export const csvWithoutCoordinates = createFile('csv', 'no,coordinates\nin,here\n');

export const generateCsv = (rowCount) =>
  createFile(
    'csv',
    `id,lon,lat\n${Array.from({ length: rowCount }, (_, id) => `point-${id},${generatePosition()}\n`).join('')}`,
  );

export function generateGeojson(count) {
  const features = Array.from({ length: count }, (_, id) => ({
    type: 'Feature',
    id,
    properties: {},
    geometry: { type: 'Point', coordinates: generatePosition() },
  }));
  return createFile('geojson', JSON.stringify({ type: 'FeatureCollection', features }));
}

export function generatePng(side) {
  const getPixel = (x, y) => 128 + 99 * Math.sin((y * side + x) / 41) + 9 * random();
  return createFile('png', encodeGrayPng(side, side, getPixel));
}
