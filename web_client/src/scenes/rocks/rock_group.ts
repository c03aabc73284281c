import { Group } from 'three';
import type { DetailTexture } from './detail_texture.ts';
import { type Commit, type IncrementalTask, MAX_SMALL_ROCKS, type Meshes, type Rock } from './mesh_reader.ts';
import { createWireframeMaterial, RockMesh } from './rock_mesh.ts';
import type { StageBlend } from './stage_blend.ts';

/** The linear colour of a rock before its last stage. */
const BARE_STONE = 0.36;
/** How far the meshes of the first two stages are lowered into the ground. */
const SINK_DEPTH = 0.02;

/** The server's rocks: the small ones as one mesh, and the large one as a blend of its stages. */
export class RockGroup extends Group {
  private readonly wireframeMaterial = createWireframeMaterial();
  private readonly largeDetailStrength = { value: 0 };
  private small?: RockMesh;
  private large?: RockMesh;
  private largeRocks: Rock[] = [];
  private readonly detailTexture: DetailTexture;

  constructor(detailTexture: DetailTexture) {
    super();
    this.detailTexture = detailTexture;
  }

  set wireframe(isEnabled: boolean) {
    this.wireframeMaterial.visible = isEnabled;
  }

  /** Call `blend` after the commit. */
  *prepare(meshes: Meshes): IncrementalTask<Commit> {
    const { detailTexture, wireframeMaterial } = this;
    const small =
      this.small ??
      new RockMesh(meshes.smallSphere, MAX_SMALL_ROCKS, detailTexture.createMaterial(), wireframeMaterial);
    const large =
      this.large ??
      new RockMesh(meshes.largeSphere, 1, detailTexture.createMaterial(this.largeDetailStrength), wireframeMaterial);
    if (!this.small) {
      yield* small.buildIndices();
      yield* large.buildIndices();
    }
    for (const [index, { shapes, colors }] of meshes.small.entries()) {
      small.positions.set(shapes[0].positions, index * colors.length);
      small.normals.set(shapes[0].normals, index * colors.length);
      small.colors.set(colors, index * colors.length);
      yield;
    }
    return () => {
      this.small = small;
      this.large = large;
      this.largeRocks = meshes.large;
      this.add(small, large);
      small.upload(meshes.small.length);
    };
  }

  /** Blending here costs less than three.js's morph targets, which are repacked in one long step for each new rock. */
  blend({ rock, weights }: StageBlend): void {
    const { large } = this;
    if (!large) return;
    const { shapes, colors } = this.largeRocks[rock];
    const colorWeight = weights[4];
    large.position.y = -weights[0] * (shapes[0].minY + SINK_DEPTH) - weights[1] * (shapes[1].minY + SINK_DEPTH);
    large.positions.fill(0);
    large.normals.fill(0);
    for (let stage = 0; stage < shapes.length; stage++) {
      const weight = stage === 3 ? weights[3] + colorWeight : weights[stage];
      addScaled(large.positions, shapes[stage].positions, weight);
      addScaled(large.normals, shapes[stage].normals, weight);
    }
    addScaled(large.colors.fill(BARE_STONE * (1 - colorWeight)), colors, colorWeight);
    this.largeDetailStrength.value = colorWeight;
    large.upload(1);
  }
}

function addScaled(sum: Float32Array, values: Float32Array, weight: number): void {
  if (weight === 0) return;
  for (let i = 0; i < sum.length; i++) sum[i] += weight * values[i];
}
