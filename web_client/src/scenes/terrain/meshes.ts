import {
  BufferGeometry,
  DynamicDrawUsage,
  Float32BufferAttribute,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  Mesh,
  type ShaderMaterial,
} from 'three';
import type { Instances } from './instances.ts';

/** Gives `geometry` the vertices (i, j, 0) of a grid, and two triangles to a square, with the protocol's diagonal. */
export function setGridGeometry<Geometry extends BufferGeometry>(
  geometry: Geometry,
  columns: number,
  rows: number,
): Geometry {
  const positions: number[] = [];
  const indices: number[] = [];
  for (let j = 0; j <= rows; j++) {
    for (let i = 0; i <= columns; i++) {
      const index = j * (columns + 1) + i;
      const below = index + columns + 1;
      positions.push(i, j, 0);
      if (i < columns && j < rows) indices.push(index, below, below + 1, index, below + 1, index + 1);
    }
  }
  return geometry.setIndex(indices).setAttribute('position', new Float32BufferAttribute(positions, 3));
}

export function createGeometry(positions: number[]): BufferGeometry {
  return new BufferGeometry().setAttribute('position', new Float32BufferAttribute(positions, 3));
}

export const createScreenTriangle = () => createGeometry([-1, -1, 0, 3, -1, 0, -1, 3, 0]);

/** A mesh that its vertex shader positions, so three.js's frustum culling is disabled. */
export function createShaderMesh<Geometry extends BufferGeometry>(
  geometry: Geometry,
  material: ShaderMaterial,
  order = 0,
) {
  const mesh = new Mesh(geometry, material);
  mesh.frustumCulled = false;
  mesh.renderOrder = order;
  return mesh;
}

/** Any number of copies of a grid, in one draw call. */
export class InstancedGrid {
  readonly mesh: Mesh<InstancedBufferGeometry>;
  private readonly attribute: InstancedBufferAttribute;
  private readonly range = { start: 0, count: 0 };
  private readonly instances: Instances;

  constructor(instances: Instances, material: ShaderMaterial) {
    this.instances = instances;
    this.mesh = createShaderMesh(new InstancedBufferGeometry(), material);
    this.attribute = new InstancedBufferAttribute(instances.values, 4).setUsage(DynamicDrawUsage);
  }

  reshape(columns: number, rows: number): void {
    this.mesh.geometry.dispose();
    this.mesh.geometry = setGridGeometry(new InstancedBufferGeometry(), columns, rows).setAttribute(
      'instance',
      this.attribute,
    );
  }

  upload(): void {
    const { attribute, range, instances, mesh } = this;
    mesh.visible = instances.count > 0;
    mesh.geometry.instanceCount = instances.count;
    range.count = 4 * instances.count;
    attribute.updateRanges[0] = range;
    attribute.needsUpdate = true;
  }
}
