// A user's file with values that only its controller may see.
import assert from 'node:assert/strict';
import { upload } from './uploads.js';

export const FILE_NAME = 'members.csv';
export const PRIVATE_CSV =
  'id,x,y,email\nitem-one,1,2,first@example.org\nitem-two,3,4,second@example.org\nbad,secret,5,\n';
/** Matches the file's name and the cells that are not ids or positions. */
export const FILE_DETAILS = /members|@example|secret/;

export async function uploadPrivateCsv(server, credentials) {
  const { status, loaded } = await upload(server, { ...credentials, name: FILE_NAME, discard: true }, PRIVATE_CSV);
  assert.deepEqual([status, loaded], [200, 2]);
}
