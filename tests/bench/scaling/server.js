// Runs all cases on a new server for each fixture and size.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../../integration/support/client.js';
import { getResourceUsage } from '../../integration/support/server.js';
import { createTemporaryDirectory } from '../../integration/support/temporary_directory.js';
import { withServer } from '../support/runs.js';
import { cases } from './cases.js';
import { fixtures, loadInput } from './fixtures.js';
import { measureAction } from './resource_usage.js';

const FINDS_PAIRS = /^(PUT|items\.|params\.set|scene\.set|query\.pairs|quadscope serve)/;

async function checkCoverage(server) {
  const { message } = await server.rpc('nothing').catch((error) => error);
  const methods = message.split('the methods are ')[1].split(', ');
  const { scenes } = await server.rpc('room.describe');
  const missing = [
    ...methods.filter((method) => !cases.some(({ name }) => name.split(' ')[0] === method)),
    ...scenes.filter((name) => !fixtures.some(({ scene }) => scene === name)),
  ];
  if (missing.length > 0) throw new Error(`the scaling benchmark has no case for ${missing.join(', ')}`);
}

/** `center` is the position of an item, and `side` is the side length of the square that contains most items. */
async function getQueryRegion(server, { scene, inputData }) {
  const { world, geographic } = await server.rpc('room.describe');
  if (scene === 'data') return { center: inputData.rows.at(-1).slice(0, 2), side: 1, isGeographic: geographic };
  return { center: [0.75 * world[2], 0.48 * world[3]], side: world[2] };
}

async function measureMinimumUsage({ before, run, measure, after, runs = 3 }, room) {
  const usages = [];
  for (room.runIndex = 0; room.runIndex < runs; room.runIndex++) {
    await before?.(room);
    usages.push(await (measure ? measure(room) : measureAction(room.server, () => run(room))));
    await after?.(room);
  }
  const getMinimum = (field) => Math.min(...usages.map((usage) => usage[field]));
  return { seconds: getMinimum('seconds'), bytes: getMinimum('bytes') };
}

async function measureRoom(room) {
  const { server, scene, inputData, input, size } = room;
  await server.rpc('sim.pause');
  server.idleBytes = getResourceUsage(server.pid).memory;
  await loadInput(server, scene, inputData);
  Object.assign(room, await getQueryRegion(server, room), { client: await Client.open(server) });
  const samples = [];
  for (const benchmarkCase of cases.filter(({ when }) => when?.(room) ?? true)) {
    const usage = await measureMinimumUsage(benchmarkCase, room).catch((cause) => {
      throw new Error(`${benchmarkCase.name} failed on ${input} of ${size}`, { cause });
    });
    // A room with boxes finds their pairs after each change, and stores them.
    const { pairs } = await server.rpc('stats.get');
    samples.push({
      name: benchmarkCase.name,
      input,
      size,
      answer: pairs,
      onlyStoresResult: !FINDS_PAIRS.test(benchmarkCase.name),
      ...usage,
    });
  }
  room.client.close();
  return samples;
}

export async function measureServer(selectedFixtures) {
  await withServer('', checkCoverage);
  const directory = createTemporaryDirectory('scaling');
  const samples = [];
  for (const { scene, input, sizes, createInput } of selectedFixtures) {
    for (const size of sizes) {
      const inputData = createInput(size);
      const path = join(directory, `input.${inputData.format}`);
      if (inputData.file) writeFileSync(path, inputData.file);
      // Idle worker threads spin for a while, which would count as work.
      samples.push(
        ...(await withServer('--threads 1', (server) => measureRoom({ server, scene, input, size, inputData, path }))),
      );
    }
  }

  return samples;
}
