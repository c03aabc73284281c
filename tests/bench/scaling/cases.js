// Every call, route and command. A case has `run`, for which the server's resource usage is measured, or `measure`,
// which returns a resource usage. These, `when`, `before` and `after` receive the room that server.js has set up.
// Its `runIndex` lets each run differ from the previous one. Cases run in this order.

import { Client } from '../../integration/support/client.js';
import { unwrapResult } from '../../integration/support/server.js';
import { uploadOrThrow } from '../../integration/support/uploads.js';
import { loadInput, requestPath } from './fixtures.js';
import { toGeojson, toItems, toTimeSeriesCsv } from './inputs.js';
import { measureCommand, measureEdge, measureStartup } from './resource_usage.js';

const matchScenes =
  (...names) =>
  ({ scene }) =>
    names.includes(scene);
const isPlanar = matchScenes('points', 'boxes', 'data');
const isData = matchScenes('data');
const isTerrain = matchScenes('terrain');
const hasBoxes = ({ input }) => input.includes('boxes');
const hasFile = ({ inputData }) => inputData.file !== undefined;
const matchInputs = (pattern) => (room) => pattern.test(room.input);
const isTimeSeries = matchInputs(/own .*(ring|sorted)/);

/** `name` starts with the method. `params` may be a function of the room. */
const defineCall = (name, params = {}, overrides = {}) => ({
  name,
  run: (room) => room.client.call(name.split(' ')[0], typeof params === 'function' ? params(room) : params),
  ...overrides,
});
const defineGet = (path, when, query = () => '') => ({
  name: `GET /${path}`,
  when,
  run: (room) => requestPath(room.server, path + query(room)),
});
const definePut = (format, query, serialize, when) => ({
  name: `PUT /data (${format})`,
  when,
  runs: 2,
  before(room) {
    if (room.runIndex === 0) room.body = serialize(room.inputData);
  },
  run: ({ server, body }) => uploadOrThrow(server, { discard: true, ...query }, body),
});
const defineCommand = (name, args, overrides) => ({
  name: `quadscope ${name}`,
  measure: (room) => measureCommand(args(room)),
  ...overrides,
});

const createSquare = ({ center: [x, y], side }, fraction) => [x, y, x + side * fraction, y + side * fraction];
const createCircle = ({ center, side, isGeographic }) => ({
  center,
  radius: side * 0.05 * (isGeographic ? 111_000 : 1),
});
const screen = { width: 1170, height: 1170 };
const startStream = ({ client }) => client.startStream(screen);
const stopStream = ({ client }) => client.call('stream.stop');
const waitForFrame = ({ client }, method, params) => client.waitForFrameAfter(() => client.call(method, params));
const selectItems = ({ inputData, runIndex }, count) =>
  toItems(inputData.rows.slice(-count - 1 + (runIndex % 2)).slice(0, count)).map((item) => ({
    ...item,
    id: inputData.rows.length - 1 - item.id,
  }));
const getUrlArgs = ({ server }) => ['--url', server.url];

export const cases = [
  {
    name: 'scene.set',
    when: (room) => !hasFile(room),
    run: ({ server, scene, inputData, runIndex }) =>
      loadInput(server, scene, { params: { ...inputData.params, seed: 2 + runIndex } }),
    runs: 2,
  },
  { name: 'PUT /data (CSV)', when: isData, run: ({ server, scene, inputData }) => loadInput(server, scene, inputData) },
  {
    name: 'PUT /data (PNG)',
    when: (room) => isTerrain(room) && hasFile(room),
    runs: 1,
    run: ({ server, scene, inputData }) => loadInput(server, scene, inputData),
  },

  defineCall('room.describe'),
  defineCall('room.share', { page_url: 'http://localhost:1234/' }),
  defineCall('control.unlock', { token: 'any, since control is open' }),
  defineCall('stats.get'),
  defineCall('stats.subscribe'),
  defineCall('stats.unsubscribe'),
  defineCall('query.box', (room) => ({ box: createSquare(room, 0.1) }), { when: isPlanar }),
  defineCall('query.circle', createCircle, { when: isPlanar }),
  defineCall('query.nearest', ({ center }) => ({ point: center, k: 10 }), { when: isPlanar }),
  defineCall('query.explain', (room) => ({ box: createSquare(room, 0.1) }), { when: isPlanar }),
  defineCall('query.pairs', { limit: 100_000 }, { when: hasBoxes }),
  defineCall('query.set', (room) => ({ box: createSquare(room, 0.1 + room.runIndex / 1000) }), { when: isPlanar }),
  defineCall(
    'camera.set',
    ({ side, runIndex }) => ({ position: [runIndex, side / 5, 0], target: [side / 2, 0, side / 2] }),
    {
      when: isTerrain,
    },
  ),
  // The first ticks also fill the spare trees.
  defineCall('sim.step', {}, { runs: 10 }),
  defineCall('sim.reset', {}, { before: ({ client }) => client.call('sim.step') }),
  defineCall('sim.resume', {}, { before: ({ client }) => client.call('sim.pause') }),
  defineCall('sim.pause'),

  {
    name: 'stream.start',
    run: startStream,
    before: async (room) => {
      await stopStream(room);
      // Invalidates the cached frame.
      await (isPlanar(room)
        ? room.client.call('query.set', { box: createSquare(room, 0.2 + room.runIndex / 1000) })
        : room.client.call('sim.step'));
    },
  },
  { name: 'sim.step and its frame', run: (room) => waitForFrame(room, 'sim.step') },
  {
    name: 'view.set',
    when: isPlanar,
    run: (room) => waitForFrame(room, 'view.set', { view: createSquare(room, 0.3 / 2 ** room.runIndex), ...screen }),
  },
  defineCall('stream.ack', { frame: 1 }),
  defineCall('stream.stop', {}, { before: startStream }),
  { name: 'GET /ws', run: async ({ server }) => (await Client.open(server)).close() },
  { name: 'POST /rpc', run: ({ server }) => server.rpc('stats.get') },
  defineGet(''),
  defineGet('healthz'),
  defineGet('metrics'),
  defineGet('hits.csv', isPlanar, (room) => `?query=[${createSquare(room, 0.1)}]`),
  defineGet('heights.bin', isTerrain),
  defineGet('rocks.bin', matchScenes('rocks')),
  defineGet('rocks.glb', matchScenes('rocks')),
  defineCommand('ctl', (room) => ['ctl', ...getUrlArgs(room), 'stats.get']),
  defineCommand('ctl watch', (room) => ['ctl', ...getUrlArgs(room), 'watch', '--lines', '1']),

  defineCall(
    'params.set',
    ({ scene, runIndex }) =>
      ({ terrain: { fov: 60 + runIndex }, rocks: { moss: runIndex / 10 } })[scene] ?? { capacity: 17 + runIndex },
    { runs: 2 },
  ),
  defineCall('room.create', { copy: true }),
  defineGet('leaves.geojson', isPlanar),
  // The reply is not parsed, which would take longer than the server does.
  {
    name: 'snapshot.get',
    when: (room) => !isTerrain(room),
    runs: 2,
    run: ({ server }) =>
      requestPath(server, 'rpc', { method: 'POST', body: '{"jsonrpc":"2.0","id":1,"method":"snapshot.get"}' }),
  },
  {
    name: 'items.set',
    when: isData,
    runs: 2,
    before(room) {
      if (room.runIndex > 0) return;
      const params = { items: toItems(room.inputData.rows), geographic: room.isGeographic };
      room.body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'items.set', params });
    },
    async run({ client, body }) {
      unwrapResult(await client.exchange(body));
    },
  },
  defineCall('items.update (10 items)', (room) => ({ items: selectItems(room, 10) }), { when: isData, runs: 5 }),
  defineCall('items.update (1 %)', (room) => ({ items: selectItems(room, room.size / 100) }), { when: isData }),
  defineCall('items.remove', ({ size, runIndex }) => ({ ids: [size / 2 + runIndex] }), { when: isData }),
  defineCall('index.tune', {}, { when: matchInputs(/points: (ring|outliers)|boxes: duplicates/), runs: 1 }),
  defineCommand('ctl sweep', (room) => ['ctl', ...getUrlArgs(room), 'sweep', 'capacity=8,32', '--samples', '1'], {
    when: matchInputs(/swarms|moving/),
    runs: 1,
  }),
  defineCommand('loadtest', (room) => ['loadtest', ...getUrlArgs(room), '--viewers', '10', '--seconds', '0.1'], {
    when: matchInputs(/swarms|moving|points: ring|island|rocks/),
    runs: 1,
    before: ({ client }) => client.call('sim.resume'),
    after: ({ client }) => client.call('sim.pause'),
  }),
  defineCommand('tune', ({ path }) => ['tune', path], {
    when: matchInputs(/points: duplicates|boxes: outliers/),
    runs: 1,
  }),
  {
    name: 'quadscope serve --data',
    when: (room) => isData(room) || room.input === 'terrain: ring',
    runs: 1,
    measure: ({ path }) => measureStartup(['--data', path]),
  },
  { name: 'quadscope edge', when: matchInputs(/swarms|moving/), runs: 1, measure: measureEdge },

  definePut(
    'GeoJSON',
    { format: 'geojson', geographic: false },
    ({ rows }) => toGeojson(rows),
    matchInputs(/own .*(ring|outliers)/),
  ),
  definePut(
    'JSON',
    { format: 'json' },
    ({ rows }) => JSON.stringify(toItems(rows)),
    matchInputs(/own points: (line|duplicates)/),
  ),
  definePut(
    'CSV with times',
    { format: 'csv', id: 'id', time: 't' },
    ({ file }) => toTimeSeriesCsv(file),
    isTimeSeries,
  ),
  defineCall('sim.seek', ({ runIndex }) => ({ time: 9 - runIndex }), { when: isTimeSeries }),
];
