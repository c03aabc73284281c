// Usage: node web_client/generate_call_types.js
// Writes src/protocol/calls.generated.ts from protocol/calls.schema.json.
import { readFileSync, writeFileSync } from 'node:fs';

export const SCHEMA_URL = new URL('../protocol/calls.schema.json', import.meta.url);
export const OUTPUT_URL = new URL('src/protocol/calls.generated.ts', import.meta.url);

/** The methods that the page calls. A method that is added to the server alone leaves the output unchanged. */
const PAGE_METHODS = [
  'camera.set',
  'control.unlock',
  'index.tune',
  'params.set',
  'query.explain',
  'query.nearest',
  'query.set',
  'room.create',
  'room.describe',
  'room.share',
  'scene.set',
  'sim.pause',
  'sim.reset',
  'sim.resume',
  'sim.seek',
  'sim.step',
  'stream.ack',
  'stream.start',
  'stream.stop',
  'view.set',
];
const PAGE_NOTIFICATIONS = ['origin.lost', 'room.changed', 'room.locked'];

const REFERENCE_TYPES = {
  '#/$defs/description': 'Description',
  // The page reads scenes and their parameters from `room.describe`, so a new scene leaves the output unchanged.
  '#/$defs/scene': 'string',
  '#/$defs/scene_params': 'Record<string, number | boolean | string>',
};

const formatMembers = (members) => `{\n${members.join('\n').replace(/^/gm, '  ')}\n}`;

export function generateCallTypes(rootSchema) {
  function resolveReference(reference) {
    const [, ...path] = reference.split('/');
    const schema = path.reduce((parent, key) => parent?.[key], rootSchema);
    if (!schema) throw new Error(`calls.schema.json has no definition ${reference}`);
    return schema;
  }

  function convertObject({ properties, required = [], additionalProperties = {} }) {
    if (!properties) return `Record<string, ${additionalProperties ? convertSchema(additionalProperties) : 'never'}>`;
    return formatMembers(
      Object.entries(properties).map(
        ([name, schema]) => `${name}${required.includes(name) ? '' : '?'}: ${convertSchema(schema)};`,
      ),
    );
  }

  function convertArray({ items, minItems, maxItems }) {
    const itemType = convertSchema(items);
    return minItems && minItems === maxItems ? `[${Array(minItems).fill(itemType).join(', ')}]` : `Array<${itemType}>`;
  }

  function convertSchema(schema) {
    const { $ref, type, oneOf, anyOf = oneOf, description, ...keywords } = schema;
    if ($ref) return REFERENCE_TYPES[$ref] ?? convertSchema(resolveReference($ref));
    if ('const' in schema) return JSON.stringify(schema.const);
    if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
    if (anyOf) return anyOf.map(convertSchema).join(' | ');
    if (Array.isArray(type)) return type.map((each) => convertSchema({ ...schema, type: each })).join(' | ');
    if (type === 'object') return convertObject(schema);
    if (type === 'array') return convertArray(schema);
    if (type) return type === 'integer' ? 'number' : type;
    if (Object.keys(keywords).length === 0) return 'unknown';
    throw new Error(`no TypeScript type for the schema ${JSON.stringify(schema)}`);
  }

  const convertDefinition = (path) => convertSchema({ $ref: `#/$defs/${path}` });

  const methods = PAGE_METHODS.map((method) => {
    const call = rootSchema.$defs.call.oneOf.find(({ properties }) => properties.method.const === method);
    if (!call) throw new Error(`calls.schema.json has no method ${method}`);
    return `"${method}": ${formatMembers([
      `params: ${convertSchema(call.properties.params)};`,
      `result: ${convertDefinition(`results/$defs/${method}`)};`,
    ])};`;
  });
  const notifications = PAGE_NOTIFICATIONS.map(
    (method) => `"${method}": ${convertDefinition(`notifications/$defs/${method}`)};`,
  );
  const declarations = [
    '// Generated from protocol/calls.schema.json by `npm run generate:types`. Do not edit.',
    `export type Description = ${convertSchema(rootSchema.$defs.description)};`,
    `export type Calls = ${formatMembers(methods)};`,
    `export type Notifications = ${formatMembers(notifications)};`,
    `export type ErrorCode = ${convertDefinition('error/properties/code')};`,
  ];
  return `${declarations.join('\n\n')}\n`;
}

if (import.meta.main) writeFileSync(OUTPUT_URL, generateCallTypes(JSON.parse(readFileSync(SCHEMA_URL, 'utf8'))));
