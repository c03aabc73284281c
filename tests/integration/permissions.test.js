// Every call and route, for every kind of caller, in a room with a simulation and in one with a user's data.
import assert from 'node:assert/strict';
import { exampleParams, specification } from './support/call_schema.js';
import { getLinkToken, serializeCall, serverTest, TOKEN } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { FILE_DETAILS, uploadPrivateCsv } from './support/private_data.js';

const [NONE, WATCH, WATCH_DATA, CONTROL_ROOM, CONTROL_MAIN] = [0, 1, 2, 3, 4];
const owner = { token: TOKEN };

/** By method: the access level that it needs, and valid parameters. WATCH means WATCH_DATA on a user's data. */
const CALLS = {
  // The specification marks a call that needs control with an asterisk.
  ...Object.fromEntries(
    Object.entries(exampleParams).map(([method, params]) => [
      method,
      [specification.includes(`\`${method}\` *`) ? CONTROL_ROOM : WATCH, params],
    ]),
  ),
  'room.list': [CONTROL_MAIN, {}],
  'room.delete': [CONTROL_MAIN, { room: 'another' }],
  'control.unlock': [NONE, { token: 7 }],
  // queries=0 is rejected after the access check, so that no measurement runs.
  'index.tune': [WATCH, { queries: 0 }],
};

/** By path: the access level that it needs, and the request. */
const ROUTES = {
  '/': [NONE],
  '/healthz': [NONE],
  '/ws': [NONE],
  '/metrics': [WATCH],
  '/rpc': [WATCH, { body: serializeCall('snapshot.get') }],
  '/heights.bin': [WATCH],
  '/hits.csv': [WATCH],
  '/leaves.geojson': [WATCH],
  '/rocks.bin': [WATCH],
  '/rocks.glb': [WATCH],
  '/data': [CONTROL_ROOM, { method: 'PUT', body: 'x,y\n7,7', headers: { 'content-type': 'text/csv' } }],
};

/** Each function makes a request, and returns whether it was rejected for lack of a token, and the response's text. */
function listRequests(server, client, { room, token }) {
  const calls = Object.entries(CALLS).map(([method, [level, params]]) => {
    const sendRequest = async () => {
      const reply = await client.call(method, params).catch(({ code, message }) => ({ code, message }));
      return [reply.code === -32001, JSON.stringify(reply)];
    };
    return [method, level, sendRequest];
  });
  const routes = Object.entries(ROUTES).map(([path, [level, options]]) => {
    const sendRequest = async () => {
      const headers = { ...options?.headers, ...(token && { authorization: `Bearer ${token}` }) };
      const { status, text } = await sendHttpRequest(server, `${path}?room=${room}`, { ...options, headers });
      return [status === 401 || text.includes('"code":-32001'), text];
    };
    return [path, level, sendRequest];
  });
  return [...calls, ...routes];
}

async function readState(server, room) {
  const { stats, ...snapshot } = await server.rpc('snapshot.get', {}, { room, ...owner });
  const { viewers, ...description } = await server.rpc('room.describe', {}, { room, ...owner });
  return { snapshot, description };
}

serverTest('the table lists every route', [], async ({ server }) => {
  const { error } = JSON.parse((await sendHttpRequest(server, '/nothing')).text);
  assert.deepEqual(error.message.split('the paths are ')[1].split(', ').sort(), Object.keys(ROUTES).sort());
});

for (const [mode, anonymousLevel, args] of [
  ['by default', WATCH, []],
  ['with --public-data', WATCH_DATA, ['--public-data']],
  ['with --private', NONE, ['--private']],
]) {
  serverTest(`what each caller may read and change ${mode}`, ['--token', TOKEN, ...args], async ({ server, open }) => {
    const getWatchToken = async (room) => getLinkToken((await server.rpc('room.share', {}, { room, ...owner })).url);
    const loadContents = async (room, hasData) => {
      await server.rpc('sim.pause', {}, { room, ...owner });
      if (hasData) await uploadPrivateCsv(server, { room, ...owner });
      else await server.rpc('scene.set', { scene: 'points', discard: true }, { room, ...owner });
    };
    await loadContents('main', true);
    const mainWatchToken = await getWatchToken('main');
    const guest = await server.rpc('room.create', {}, { token: mainWatchToken });
    await loadContents(guest.room, true);
    const guestWatchToken = await getWatchToken(guest.room);

    for (const [role, room, token, level] of [
      ['no token', 'main', undefined, anonymousLevel],
      ['no token', guest.room, undefined, anonymousLevel],
      ['a watcher', 'main', mainWatchToken, WATCH_DATA],
      ['a watcher', guest.room, guestWatchToken, WATCH_DATA],
      ["another room's watcher", 'main', guestWatchToken, anonymousLevel],
      ["another room's watcher", guest.room, mainWatchToken, anonymousLevel],
      ["another room's guest", 'main', guest.token, anonymousLevel],
      ['its guest', guest.room, guest.token, CONTROL_ROOM],
      ['the controller', 'main', TOKEN, CONTROL_MAIN],
      ['the controller', guest.room, TOKEN, CONTROL_MAIN],
    ]) {
      for (const hasData of [false, true]) {
        await loadContents(room, hasData);
        const stateBefore = await readState(server, room);
        const client = await open({ room, token });
        for (const [name, tableLevel, sendRequest] of listRequests(server, client, { room, token })) {
          const label = `${name} by ${role} in ${room === 'main' ? 'main' : 'a guest room'}, hasData=${hasData}`;
          let isAllowed = level >= (tableLevel === WATCH && hasData ? WATCH_DATA : tableLevel);
          // Metrics are server-wide, and contain no room data.
          if (name === '/metrics') isAllowed = anonymousLevel >= WATCH || [TOKEN, mainWatchToken].includes(token);
          const [isRejected, text] = await sendRequest();
          assert.equal(isRejected, !isAllowed, `${label}: ${text}`);
          if (isRejected) assert.doesNotMatch(text, /item-one|[0-9a-f]{32}/, label);
          if (level < CONTROL_ROOM) assert.doesNotMatch(text, FILE_DETAILS, label);
          if (isAllowed && hasData && name === 'snapshot.get') assert.match(text, /item-one/, label);
          if (isAllowed && hasData && name === 'room.describe' && level >= CONTROL_ROOM) assert.match(text, /@example/);
          if (isAllowed && tableLevel === CONTROL_ROOM) await loadContents(room, hasData);
        }
        if (level < CONTROL_ROOM) assert.deepEqual(await readState(server, room), stateBefore, role);
        if (level < (hasData ? WATCH_DATA : WATCH)) assert.deepEqual(client.frames, [], role);
        client.close();
      }
    }
  });
}
