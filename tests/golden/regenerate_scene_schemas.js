// Rewrites the scenes' definitions in calls.schema.json from the parameter tables of the built server.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { deriveSceneDefinitions, SCHEMA_PATH, schema } from '../integration/support/call_schema.js';
import { startServer } from '../integration/support/server.js';

const server = await startServer([]);
const definitions = await deriveSceneDefinitions(server).finally(() => server.stop());

// Edits the text, so that all other definitions keep their layout.
let text = readFileSync(SCHEMA_PATH, 'utf8');
const findDefinition = (name) => new RegExp(`^    "${name}": \\{(.*\\},$|[^]*?^    \\},$)`, 'm');
for (const [name, definition] of Object.entries(definitions)) {
  if (isDeepStrictEqual(schema.$defs[name], definition)) continue;
  const member = `    "${name}": ${JSON.stringify(definition)},`;
  text = schema.$defs[name]
    ? text.replace(findDefinition(name), () => member)
    : text.replace(/^(?= {4}"parameter": )/m, () => `${member}\n`);
}
writeFileSync(SCHEMA_PATH, text);
execFileSync('npx', ['biome', 'format', '--write', SCHEMA_PATH]);
