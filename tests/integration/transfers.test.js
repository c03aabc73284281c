// The upload and download routes, independent of the file format.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { serverTest, TOKEN, tokenArgs } from './support/fixtures.js';
import { sendHttpRequest } from './support/http.js';
import { createGuestRoom, createPaddedCsv, MIB, startUpload, upload } from './support/uploads.js';

const serverArgs = [...tokenArgs, '--set', 'count=10'];
const controllerQuery = { format: 'csv', token: TOKEN };
const onePointCsv = 'id,x,y\nkept,1,2\n';
const getScene = async (server, credentials) => (await server.rpc('room.describe', {}, credentials)).scene;

serverTest(
  "an upload requires control of its room, and another room's token is rejected",
  serverArgs,
  async ({ server }) => {
    const [ownRoom, otherRoom] = [await createGuestRoom(server), await createGuestRoom(server)];
    for (const credentials of [
      {},
      { token: 'wrong' },
      { token: ownRoom.token },
      { room: ownRoom.room },
      { ...ownRoom, token: otherRoom.token },
    ]) {
      const { status, error } = await upload(server, { format: 'csv', ...credentials }, onePointCsv);
      assert.equal(status, 401);
      assert.match(error.message, /PUT \/data needs control/);
    }
    assert.equal(await getScene(server, ownRoom), 'points');
    assert.equal((await upload(server, { format: 'csv', ...ownRoom }, onePointCsv)).loaded, 1);
    assert.equal((await upload(server, { ...controllerQuery, room: otherRoom.room }, onePointCsv)).loaded, 1);
    assert.deepEqual([await getScene(server, ownRoom), await getScene(server)], ['data', 'points']);
  },
);

serverTest('an invalid transfer gets the matching HTTP status', serverArgs, async ({ server }) => {
  for (const [method, path, expected, messagePattern, allow] of [
    ['PUT', '/data?format=csv&room=gone', 404, /no such room/],
    ['GET', '/hits.csv?room=gone', 404, /no such room/],
    ['GET', '/heights.bin', 404, /the scene points has no heights.bin/],
    ['GET', '/data', 405, /takes only PUT/, 'PUT'],
    ['POST', '/data', 405, /takes only PUT/, 'PUT'],
    ['PUT', '/hits.csv', 405, /takes only GET/, 'GET, HEAD'],
    ['PUT', '/data?format=csv', 400, /empty/],
    ['PUT', '/data?format=csv&discard=maybe', 400, /discard must be true or false, got "maybe"/],
    ['PUT', '/data?fromat=csv', 400, /no option "fromat"/],
    ['PUT', '/data?format=%ff', 400, /format must be/],
  ]) {
    const { status, headers, text } = await sendHttpRequest(server, path, {
      method,
      headers: { authorization: `Bearer ${TOKEN}` },
    });
    assert.deepEqual([status, headers.allow], [expected, allow], path);
    assert.match(JSON.parse(text).error.message, messagePattern);
  }
  assert.equal(await getScene(server), 'points');
});

serverTest('a private server sends files only for a token', [...serverArgs, '--private'], async ({ server }) => {
  const watchToken = new URL((await server.rpc('room.share', {}, { token: TOKEN })).url).hash.split('=')[1];
  const anonymousResponse = await sendHttpRequest(server, '/leaves.geojson');
  assert.deepEqual([anonymousResponse.status, anonymousResponse.headers['www-authenticate']], [401, 'Bearer']);
  const headers = { authorization: `Bearer ${watchToken}` };
  const getResponse = await sendHttpRequest(server, '/leaves.geojson', { headers });
  assert.equal(JSON.parse(getResponse.text).type, 'FeatureCollection');
  const headResponse = await sendHttpRequest(server, '/leaves.geojson', { method: 'HEAD', headers });
  assert.deepEqual(
    [headResponse.status, headResponse.headers['content-type'], headResponse.text],
    [200, getResponse.headers['content-type'], ''],
  );
  for (const token of [undefined, watchToken]) {
    assert.equal((await upload(server, { format: 'csv', token }, onePointCsv)).status, 401);
  }
});

serverTest("a guest's upload is limited to 8 MiB, also in chunks", serverArgs, async ({ server }) => {
  const guestQuery = { format: 'csv', ...(await createGuestRoom(server)) };
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    assert.equal((await upload(server, guestQuery, createPaddedCsv(8 * MIB), headers)).loaded, 1);
  }
  const { status, error } = await upload(server, guestQuery, createPaddedCsv(8 * MIB + 1), {
    'transfer-encoding': 'chunked',
  });
  assert.equal(status, 413);
  assert.match(error.message, /limited to 8 MiB without control/);
});

serverTest('100 Continue is sent only for an upload that would be accepted', serverArgs, async ({ server }) => {
  const startUploadWithExpect = (query, byteCount) =>
    startUpload(server, query, { expect: '100-continue', 'content-length': byteCount });
  for (const [query, byteCount, expected, messagePattern] of [
    [{ format: 'csv' }, 10, 401, /needs control/],
    [{ format: 'csv', ...(await createGuestRoom(server)) }, 8 * MIB + 1, 413, /limited to 8 MiB/],
    [controllerQuery, 512 * MIB + 1, 413, /limited to 512 MiB$/],
  ]) {
    const { outgoingRequest, reply } = startUploadWithExpect(query, byteCount);
    const { status, error } = await Promise.race([reply, once(outgoingRequest, 'continue')]);
    outgoingRequest.destroy();
    assert.equal(status, expected);
    assert.match(error.message, messagePattern);
  }
  const { outgoingRequest, reply } = startUploadWithExpect(controllerQuery, onePointCsv.length);
  await once(outgoingRequest, 'continue');
  outgoingRequest.end(onePointCsv);
  assert.equal((await reply).loaded, 1);
});

serverTest('a truncated body leaves the room unchanged', [...serverArgs, '--public-data'], async ({ server }) => {
  await upload(server, controllerQuery, onePointCsv);
  const { data } = await server.rpc('room.describe');
  for (const lengthHeader of [{ 'content-length': 100 }, {}]) {
    const { outgoingRequest, reply } = startUpload(server, controllerQuery, {
      expect: '100-continue',
      ...lengthHeader,
    });
    await once(outgoingRequest, 'continue');
    // Valid CSV, but an incomplete HTTP body. The server closes the connection only after it has read it.
    outgoingRequest.write('id,x,y\nlost,3,4\n', () => outgoingRequest.socket.end());
    await assert.rejects(reply, /socket hang up/);
  }
  // A download waits for pending changes.
  assert.match((await sendHttpRequest(server, '/hits.csv?query=[0,0,9,9]')).text, /^\ufeffid,x,y\r\nkept,1,2\r\n$/);
  assert.deepEqual((await server.rpc('room.describe')).data, data);
});
