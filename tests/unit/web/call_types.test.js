import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { generateCallTypes, OUTPUT_URL, SCHEMA_URL } from '../../../web_client/generate_call_types.js';

const readSchema = () => JSON.parse(readFileSync(SCHEMA_URL, 'utf8'));

test("the page's call types match calls.schema.json; `npm run generate:types` updates them", () => {
  assert.equal(readFileSync(OUTPUT_URL, 'utf8'), generateCallTypes(readSchema()));
});

test('a changed result changes the types', () => {
  const schema = readSchema();
  schema.$defs.results.$defs['control.unlock'].properties.can_control = { type: 'string' };
  assert.match(generateCallTypes(schema), /can_control: string;/);
});

test('a removed method is an error that names it', () => {
  const schema = readSchema();
  const { call } = schema.$defs;
  call.oneOf = call.oneOf.filter(({ properties }) => properties.method.const !== 'view.set');
  assert.throws(() => generateCallTypes(schema), /no method view\.set/);
});

test('a new scene and a method that the page does not call leave the types unchanged', () => {
  const schema = readSchema();
  schema.$defs.scene.enum.push('rivers');
  schema.$defs.call.oneOf.push({ properties: { method: { const: 'rivers.list' }, params: { type: 'object' } } });
  assert.equal(generateCallTypes(schema), generateCallTypes(readSchema()));
});
