import {
  Data3DTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MeshLambertMaterial,
  RedFormat,
  RepeatWrapping,
} from 'three';
import { createRandom } from './geometry_utils.ts';

const SIDE = 32;

const VERTEX = `
  #include <begin_vertex>
  vDetailPosition = (modelMatrix * vec4(position, 1.0)).xyz;`;

const FRAGMENT = `
  #include <color_fragment>
  float mossy = smoothstep(0.0, 0.3, 1.0 - max(diffuseColor.r, diffuseColor.b) / (diffuseColor.g + 1e-4));
  const mat3 rotation = mat3(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64);
  float specks = texture(grain, rotation * vDetailPosition * 2.1).r + 0.7 * texture(grain, vDetailPosition * rotation * 0.6).r - 0.85;
  diffuseColor.rgb *= 1.0 + grainStrength * specks * mix(vec3(0.45), vec3(1.3, 0.95, 0.6), mossy);
  // Approximates ambient occlusion at a rock's base.
  if (vDetailPosition.y > 0.002) diffuseColor.rgb *= mix(mix(0.45, 1.0, smoothstep(0.0, 0.16, vDetailPosition.y)), 1.0, mossy);`;

/** A 3D noise texture that adds detail finer than the meshes. It is stronger on green (moss) vertices. */
export class DetailTexture {
  private readonly texture: Data3DTexture;

  constructor() {
    const random = createRandom(1);
    const values = new Uint8Array(SIDE ** 3).map(() => random(0, 256));
    const texture = new Data3DTexture(values, SIDE, SIDE, SIDE);
    texture.format = RedFormat;
    texture.magFilter = LinearFilter;
    texture.minFilter = LinearMipmapLinearFilter;
    texture.wrapS = texture.wrapT = texture.wrapR = RepeatWrapping;
    texture.generateMipmaps = texture.needsUpdate = true;
    this.texture = texture;
  }

  createMaterial(strength = { value: 1 }): MeshLambertMaterial {
    // The offset keeps a wireframe in front.
    const material = new MeshLambertMaterial({ vertexColors: true, polygonOffset: true, polygonOffsetFactor: 1 });
    material.onBeforeCompile = (shader) => {
      shader.uniforms.grain = { value: this.texture };
      shader.uniforms.grainStrength = strength;
      shader.vertexShader = `varying vec3 vDetailPosition;\n${shader.vertexShader.replace('#include <begin_vertex>', VERTEX)}`;
      shader.fragmentShader = `varying vec3 vDetailPosition;\nuniform sampler3D grain;\nuniform float grainStrength;
        ${shader.fragmentShader.replace('#include <color_fragment>', FRAGMENT)}`;
    };
    return material;
  }
}
