import {
  type BufferGeometry,
  Float32BufferAttribute,
  Group,
  InstancedMesh,
  type Material,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Object3D,
  RingGeometry,
  Sphere,
} from 'three';
import { createRandom, FOREST_FLOOR, FULL_TURN, PLINTH_RADIUS, type SeededRandom } from './geometry_utils.ts';
import { type Commit, type IncrementalTask, MAX_SMALL_ROCKS, type Meshes, type Rock } from './mesh_reader.ts';
import { createFern, createFlower, createGrassTuft, createToadstool } from './plants.ts';

/** Instances of one geometry. Added instances become visible after `commit`. */
class InstancedPlants extends InstancedMesh {
  private pendingCount = 0;
  private readonly pose = new Object3D();

  constructor(shape: BufferGeometry, material: Material, capacity: number) {
    super(shape, material, capacity);
    this.count = 0;
    this.receiveShadow = true;
    this.frustumCulled = false;
    this.boundingSphere = new Sphere();
  }

  get isFull(): boolean {
    return this.pendingCount === this.instanceMatrix.count;
  }

  addInstance(x: number, y: number, z: number, size: number, rotation = 0, lean = 0): void {
    if (this.isFull) return;
    const { pose } = this;
    pose.position.set(x, y, z);
    pose.rotation.set(0, rotation, lean);
    pose.scale.setScalar(size);
    pose.updateMatrix();
    this.setMatrixAt(this.pendingCount++, pose.matrix);
  }

  commit(): void {
    this.count = this.pendingCount;
    this.pendingCount = 0;
    this.instanceMatrix.needsUpdate = true;
  }
}

/** A dark spot that fades out at a radius of 1. */
function createShadowDisc(): BufferGeometry {
  const RINGS = 5;
  const shape = new RingGeometry(0, 1, 20, RINGS).rotateX(-Math.PI / 2);
  const alphas = [0.8, 0.8, 0.72, 0.42, 0.13, 0];
  const colors = alphas.flatMap((alpha) => Array.from({ length: 21 }, () => [0, 0.004, 0.004, alpha]).flat());
  return shape.setAttribute('color', new Float32BufferAttribute(colors, 4));
}

/** The plants between the rocks and around the plinth. They depend on the layout only, not on `cuts`. */
export class Vegetation extends Group {
  private readonly plantMaterial = new MeshLambertMaterial({ vertexColors: true });
  private readonly grass = new InstancedPlants(createGrassTuft(), this.plantMaterial, 620);
  private readonly ferns = new InstancedPlants(createFern(), this.plantMaterial, 40);
  private readonly toadstools = new InstancedPlants(createToadstool(), this.plantMaterial, 40);
  private readonly flowers = new InstancedPlants(createFlower(), this.plantMaterial, 90);
  private readonly shadows = new InstancedPlants(
    createShadowDisc(),
    new MeshBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
    MAX_SMALL_ROCKS + 1,
  );
  private readonly meshes = [this.grass, this.ferns, this.toadstools, this.flowers, this.shadows];

  constructor() {
    super();
    this.toadstools.castShadow = this.ferns.castShadow = true;
    this.add(...this.meshes);
  }

  /** Positions the plants around the given rocks. */
  *prepare({ large, small }: Meshes): IncrementalTask<Commit> {
    const rocks = [large[0], ...small];
    const random = createRandom(Math.round(1e6 * large[0].rotation));
    for (const { x, z, scale } of rocks) this.shadows.addInstance(x, 0.004, z, 1.35 * scale);
    yield* this.addAroundPlinth(random);

    const addCluster = function* (
      plants: InstancedPlants,
      { count, spread, size, clearance }: ClusterOptions,
    ): IncrementalTask {
      const [x, z] = findFreePosition(random, rocks, clearance);
      for (let i = 0; i < count; i++) {
        const [plantX, plantZ] = i ? [x + random(-spread, spread), z + random(-spread, spread)] : [x, z];
        const height = size * (i ? random(0.45, 0.85) : 1);
        if (isFree(plantX, plantZ, rocks, 0))
          plants.addInstance(plantX, 0, plantZ, height, random(0, FULL_TURN), random(-0.2, 0.2));
      }
      yield;
    };
    for (let i = 0; i < 5; i++)
      yield* addCluster(this.toadstools, { count: 3, spread: 0.24, size: 0.22, clearance: 0.2 });
    for (let i = 0; i < 6; i++) yield* addCluster(this.ferns, { count: 1, spread: 0, size: 0.3, clearance: 0.22 });
    for (let i = 0; i < 12; i++) yield* addCluster(this.flowers, { count: 6, spread: 0.2, size: 0.16, clearance: 0.1 });
    for (let i = 0; i < 75; i++) yield* addCluster(this.grass, { count: 5, spread: 0.16, size: 0.16, clearance: 0 });
    return () => {
      for (const plants of this.meshes) plants.commit();
    };
  }

  private *addAroundPlinth(random: SeededRandom): IncrementalTask {
    for (const [plants, count, size, spread] of [
      [this.ferns, 30, 0.62, 2.6],
      [this.toadstools, 12, 0.34, 1.6],
      [this.grass, 240, 0.3, 2.6],
    ] as const) {
      for (let i = 0; i < count; i++) {
        const angle = (FULL_TURN * (i + random(0, 1))) / count;
        const radius = PLINTH_RADIUS + 0.3 + 0.4 * size + spread * random(0, 1) ** 2;
        const [x, z] = [radius * Math.sin(angle), radius * Math.cos(angle)];
        plants.addInstance(x, FOREST_FLOOR, z, size * random(0.55, 1), random(0, FULL_TURN), random(-0.15, 0.15));
        yield;
      }
    }
  }
}

interface ClusterOptions {
  count: number;
  spread: number;
  /** Of the first plant. The others are smaller. */
  size: number;
  clearance: number;
}

function isFree(x: number, z: number, rocks: Rock[], clearance: number): boolean {
  const isClear = (rock: Rock) => (x - rock.x) ** 2 + (z - rock.z) ** 2 > (1.05 * rock.scale + clearance) ** 2;
  return Math.hypot(x, z) < PLINTH_RADIUS - 0.05 && rocks.every(isClear);
}

/** Rejection sampling. After 100 attempts it returns the last position, which the caller's `isFree` check filters. */
function findFreePosition(random: SeededRandom, rocks: Rock[], clearance: number): [number, number] {
  for (let attempt = 1; ; attempt++) {
    const [x, z] = [random(-PLINTH_RADIUS, PLINTH_RADIUS), random(-PLINTH_RADIUS, PLINTH_RADIUS)];
    if (attempt === 100 || isFree(x, z, rocks, clearance)) return [x, z];
  }
}
