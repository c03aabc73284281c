// Usage: node file_baseline.js csv|geojson FILE X0 Y0 X1 Y1
// Indexes a file as a JavaScript program would, and prints the time, the ids in the box and the peak memory.
import { readFileSync } from 'node:fs';
import { csvParse, csvParseRows } from 'd3-dsv';
import Flatbush from 'flatbush';

const readers = {
  // Rows as arrays and a callback that keeps no object: d3-dsv's fastest form. Unlike quadscope, it checks nothing.
  csv(text) {
    const { columns } = csvParse(text.slice(0, text.indexOf('\n')));
    const [id, x, y] = ['id', 'lon', 'lat'].map((name) => columns.indexOf(name));
    const ids = [];
    const xs = [];
    const ys = [];
    csvParseRows(text, (cells, rowIndex) => {
      if (rowIndex === 0) return;
      ids.push(cells[id]);
      xs.push(+cells[x]);
      ys.push(+cells[y]);
    });
    const index = new Flatbush(ids.length);
    for (let itemIndex = 0; itemIndex < ids.length; itemIndex++) index.add(xs[itemIndex], ys[itemIndex]);
    return { index, getId: (itemIndex) => ids[itemIndex] };
  },

  geojson(text) {
    const { features } = JSON.parse(text);
    const index = new Flatbush(features.length);
    for (const { geometry } of features) index.add(geometry.coordinates[0], geometry.coordinates[1]);
    return { index, getId: (itemIndex) => features[itemIndex].id };
  },
};

const [format, path, ...query] = process.argv.slice(2);
const start = performance.now();
const { index, getId } = readers[format](readFileSync(path, 'utf8'));
index.finish();
const ids = index.search(...query.map(Number)).map(getId);
const ms = performance.now() - start;
console.log(JSON.stringify({ ms, ids, peakMemory: 1024 * process.resourceUsage().maxRSS }));
