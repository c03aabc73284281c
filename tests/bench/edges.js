// Usage: node tests/bench/edges.js [age] [origin] [frozen] [restarts] [cost] [fanout]
// An origin, a broker in its default configuration and edges, all on this machine.
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '../integration/support/client.js';
import { startBroker, startEdge, startOrigin } from '../integration/support/cluster.js';
import { getResourceUsage } from '../integration/support/server.js';
import { waitUntil } from '../integration/support/wait.js';
import { getCpuSeconds } from './support/cpu.js';
import { runLoadTest, runSuites } from './support/runs.js';
import { atLeast, atMost, computeMedian, printHeading, printRow } from './support/table.js';

async function withCluster(args, body) {
  const broker = await startBroker();
  const origin = await startOrigin(broker, args);
  const cluster = { broker, origin, edge: await startEdge(broker), otherEdge: await startEdge(broker) };
  try {
    await body(cluster);
  } finally {
    for (const name of ['otherEdge', 'edge', 'origin', 'broker']) await cluster[name].stop();
  }
}

/** Measures the CPU usage of each process, in cores, with `viewers` split evenly between the two edges. */
async function measureCpuUsage(viewers, { broker, origin, edge, otherEdge }) {
  const runs = [edge, otherEdge].map(({ url }) => runLoadTest(url, `--viewers ${viewers / 2} --seconds 4`));
  await waitUntil(async () => (await origin.getMetric('viewers')) === viewers);
  await delay(500);
  const takeSample = async () => [
    performance.now() / 1000,
    ...[origin, broker].map(({ pid }) => getCpuSeconds(pid)),
    getCpuSeconds(edge.pid) + getCpuSeconds(otherEdge.pid),
    (await edge.getMetric('frames_sent_total')) + (await otherEdge.getMetric('frames_sent_total')),
  ];
  const before = await takeSample();
  await delay(3000);
  const [seconds, ...deltas] = (await takeSample()).map((value, index) => value - before[index]);
  await Promise.all(runs);
  const [originCores, brokerCores, edgeCores, frames] = deltas.map((value) => value / seconds);
  return { originCores, brokerCores, edgeCores, frames };
}

async function measureFrameAge() {
  printHeading('What an edge adds to the age of a frame');
  for (const count of [260, 20_000]) {
    await withCluster(['--set', `count=${count}`], async ({ origin, edge }) => {
      const ages = [];
      for (const { url } of [origin, edge]) ages.push((await runLoadTest(url, '--viewers 10 --seconds 3')).age_ms.p50);
      printRow(`${count.toLocaleString('en')} points, ten viewers: median age at the origin, ms`, ages[0]);
      printRow('added by an edge, ms', ages[1] - ages[0], atMost(2));
    });
  }
}

async function measureOriginCpu() {
  printHeading('CPU for viewers behind two edges, on the default scene');
  await withCluster([], async (cluster) => {
    const rounds = [];
    for (let round = 0; round < 3; round++)
      rounds.push([await measureCpuUsage(10, cluster), await measureCpuUsage(2000, cluster)]);
    const getMedianOverRounds = (getValue) =>
      computeMedian(rounds.map(([lowLoad, highLoad]) => getValue(lowLoad, highLoad)));
    printRow(
      'the origin with 10 viewers, % of a core',
      getMedianOverRounds((lowLoad) => 100 * lowLoad.originCores),
    );
    printRow(
      'with 2,000',
      getMedianOverRounds((_, highLoad) => 100 * highLoad.originCores),
    );
    printRow(
      'rise, %',
      getMedianOverRounds((lowLoad, highLoad) => 100 * (highLoad.originCores / lowLoad.originCores - 1)),
      atMost(10),
    );
    printRow(
      'the broker with 2,000, % of a core',
      getMedianOverRounds((_, highLoad) => 100 * highLoad.brokerCores),
    );
    printRow(
      'frames a second for each of the 2,000',
      getMedianOverRounds((_, highLoad) => highLoad.frames / 2000),
    );
    printRow(
      'an edge, for one more frame to one viewer, µs',
      getMedianOverRounds(
        (lowLoad, highLoad) => (1e6 * (highLoad.edgeCores - lowLoad.edgeCores)) / (highLoad.frames - lowLoad.frames),
      ),
    );
  });
}

async function measureViewerCost() {
  printHeading('CPU for 400 viewers behind two edges, at 10,000 points');
  await withCluster(['--set', 'count=10000'], async (cluster) => {
    const [lowLoad, highLoad] = [await measureCpuUsage(10, cluster), await measureCpuUsage(400, cluster)];
    printRow('the origin, % of a core', 100 * highLoad.originCores);
    printRow('the broker, % of a core', 100 * highLoad.brokerCores);
    printRow(
      'an edge, for one more frame to one viewer, µs',
      (1e6 * (highLoad.edgeCores - lowLoad.edgeCores)) / (highLoad.frames - lowLoad.frames),
    );
  });
}

async function measureFanout() {
  printHeading('CPU for one more edge, at 10,000 points');
  await withCluster(['--set', 'count=10000'], async ({ origin, broker, edge }) => {
    const extraEdges = [];
    for (let count = 0; count < 20; count++) extraEdges.push(await startEdge(broker));
    const measureCores = async (edges) => {
      const runs = edges.map(({ url }) => runLoadTest(url, '--viewers 1 --seconds 5'));
      await waitUntil(async () => (await origin.getMetric('viewers')) === edges.length);
      const takeSample = () => [performance.now() / 1000, getCpuSeconds(origin.pid), getCpuSeconds(broker.pid)];
      const before = takeSample();
      await delay(3000);
      const [seconds, ...deltas] = takeSample().map((value, index) => value - before[index]);
      await Promise.all(runs);
      return deltas.map((value) => value / seconds);
    };
    try {
      const [lowLoad, highLoad] = [await measureCores([edge]), await measureCores([edge, ...extraEdges])];
      for (const [index, name] of ['origin', 'broker'].entries()) {
        printRow(`the ${name}, % of a core`, (100 * (highLoad[index] - lowLoad[index])) / extraEdges.length);
      }
    } finally {
      for (const extraEdge of extraEdges) await extraEdge.stop();
    }
  });
}

async function measureFrozenEdge() {
  printHeading('One of two edges frozen for 15 s, at 20,000 points');
  await withCluster(['--set', 'count=20000'], async ({ origin, edge, otherEdge }) => {
    const frozenEdgeViewers = await Promise.all(Array.from({ length: 8 }, () => Client.open(edge)));
    for (const [index, viewer] of frozenEdgeViewers.entries())
      await viewer.startStream({ view: [index / 20, 0, 1, 1 - index / 20] });
    await runLoadTest(otherEdge.url, '--viewers 20 --seconds 2');
    const before = getResourceUsage(origin.pid).memory;
    const runs = [3, 15].map((seconds) => runLoadTest(otherEdge.url, `--viewers 10 --seconds ${seconds}`));
    await waitUntil(async () => (await otherEdge.getMetric('viewers')) === 20);
    process.kill(edge.pid, 'SIGSTOP');
    const [early, overall] = await Promise.all(runs).finally(() => process.kill(edge.pid, 'SIGCONT'));
    printRow("the other's viewers: least frames a second, in the first 3 s", early.fps.min, atLeast(55));
    printRow('over all 15 s', overall.fps.min, atLeast(55));
    printRow("the origin's added memory, MB", (getResourceUsage(origin.pid).memory - before) / 1e6, atMost(2));
    for (const viewer of frozenEdgeViewers) viewer.close();
  });
}

async function measureRestarts() {
  printHeading('From the restart of a killed process to a fresh frame');
  await withCluster([], async (cluster) => {
    const restart = {
      broker: () => startBroker([], cluster.broker.port),
      origin: () => startOrigin(cluster.broker),
      edge: () => startEdge(cluster.broker, [], { port: cluster.edge.port }),
    };
    let viewer = await Client.open(cluster.edge);
    await viewer.startStream();
    for (const [name, start] of Object.entries(restart)) {
      await cluster[name].stop('SIGKILL');
      await delay(3000);
      const restartTime = Date.now();
      cluster[name] = await start();
      if (name === 'edge') {
        viewer = await Client.open(cluster.edge);
        await viewer.startStream();
      }
      const firstNewFrame = await waitUntil(() => viewer.frames.find((frame) => frame.timeMs >= restartTime));
      printRow(`the ${name}, s`, (firstNewFrame.receivedMs - restartTime) / 1000, atMost(5));
    }
    viewer.close();
  });
}

await runSuites({
  age: measureFrameAge,
  origin: measureOriginCpu,
  cost: measureViewerCost,
  fanout: measureFanout,
  frozen: measureFrozenEdge,
  restarts: measureRestarts,
});
