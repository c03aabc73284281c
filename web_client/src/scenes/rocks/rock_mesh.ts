import {
  BufferAttribute,
  BufferGeometry,
  DynamicDrawUsage,
  type Material,
  Mesh,
  MeshBasicMaterial,
  Sphere,
} from 'three';
import type { Icosphere, IncrementalTask } from './mesh_reader.ts';

export const createWireframeMaterial = () =>
  new MeshBasicMaterial({ color: 0x10202a, wireframe: true, transparent: true, opacity: 0.42, depthWrite: false });

/** Buffers for `capacity` rocks of one vertex count, in one draw call. Writes take effect after `upload`. */
export class RockMesh extends Mesh<BufferGeometry, Material> {
  readonly positions: Float32Array;
  readonly normals: Float32Array;
  readonly colors: Float32Array;
  private readonly dynamicAttributes: BufferAttribute[];
  private readonly sphere: Icosphere;
  private readonly capacity: number;

  constructor(sphere: Icosphere, capacity: number, material: Material, wireframeMaterial: Material) {
    super(new BufferGeometry(), material);
    this.sphere = sphere;
    this.capacity = capacity;
    const addAttribute = (name: string) => {
      const values = new Float32Array(3 * sphere.vertexCount * capacity);
      this.geometry.setAttribute(name, new BufferAttribute(values, 3).setUsage(DynamicDrawUsage));
      return values;
    };
    this.positions = addAttribute('position');
    this.normals = addAttribute('normal');
    this.colors = addAttribute('color');
    this.dynamicAttributes = Object.values(this.geometry.attributes) as BufferAttribute[];
    this.castShadow = this.receiveShadow = true;
    this.add(new Mesh(this.geometry, wireframeMaterial));
    this.traverse((part) => {
      part.frustumCulled = false;
    });
    // Otherwise three.js computes it from all vertices, for depth sorting.
    this.geometry.boundingSphere = new Sphere();
  }

  *buildIndices(): IncrementalTask {
    const { indices, vertexCount } = this.sphere;
    const mergedIndices = new Uint16Array(indices.length * this.capacity);
    for (let rock = 0; rock < this.capacity; rock++) {
      for (let i = 0; i < indices.length; i++)
        mergedIndices[rock * indices.length + i] = rock * vertexCount + indices[i];
      yield;
    }
    this.geometry.setIndex(new BufferAttribute(mergedIndices, 1));
  }

  upload(rockCount: number): void {
    this.geometry.setDrawRange(0, rockCount * this.sphere.indices.length);
    for (let i = 0; i < this.dynamicAttributes.length; i++) this.dynamicAttributes[i].needsUpdate = true;
  }
}
