// The definitions of the calls, from the schema and the specification.
import { readdirSync, readFileSync } from 'node:fs';
import { repositoryRoot } from './server.js';

export const SCHEMA_PATH = `${repositoryRoot}protocol/calls.schema.json`;
export const schema = JSON.parse(readFileSync(SCHEMA_PATH));

/** Valid parameters for each method, in the schema's order. */
export const exampleParams = Object.fromEntries(
  schema.$defs.call.oneOf.map(({ properties, examples }) => [properties.method.const, examples[0].params]),
);

export const specification = readdirSync(`${repositoryRoot}protocol`)
  .filter((name) => name.endsWith('.md'))
  .map((name) => readFileSync(`${repositoryRoot}protocol/${name}`, 'utf8'))
  .join();

function toParameterSchema({ type, min, max, choices, values }) {
  if (choices) return { enum: choices };
  return type === 'boolean' ? { type } : { type, minimum: min, maximum: max, ...(values && { enum: values }) };
}

/** Returns the schema's definitions that follow from the scenes' parameter tables. It changes the room's scene. */
export async function deriveSceneDefinitions(server) {
  const { scenes } = await server.rpc('room.describe');
  const definitions = {
    scene: { enum: scenes },
    scene_params: { anyOf: scenes.map((scene) => ({ $ref: `#/$defs/${scene}_params` })) },
  };
  for (const scene of scenes) {
    const parameters = Object.entries((await server.rpc('scene.set', { scene, discard: true })).schema);
    const properties = parameters
      .sort(([, a], [, b]) => a.order - b.order)
      .map(([name, parameter]) => [name, toParameterSchema(parameter)]);
    definitions[`${scene}_params`] = {
      type: 'object',
      properties: Object.fromEntries(properties),
      additionalProperties: false,
    };
  }
  return definitions;
}
