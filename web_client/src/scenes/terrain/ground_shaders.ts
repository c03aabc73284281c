import { ATMOSPHERE, HEIGHTS } from './shader_chunks.ts';

/** Runs once for each heightmap, so that a frame needs one texture lookup for its normals and shadows. */
export const RELIEF_FRAGMENT = /* glsl */ `
${HEIGHTS}
float nearestHeight(vec2 xz) {
  return sampleAt(clamp(xz, 0., 1.) * lastSample + .5);
}

void main() {
  vec2 xz = floor(gl_FragCoord.xy) / lastSample;
  vec2 gap = vec2(1. / lastSample, 0.);
  vec3 normal = normalize(vec3(nearestHeight(xz - gap) - nearestHeight(xz + gap), 2. * gap.x,
                               nearestHeight(xz - gap.yx) - nearestHeight(xz + gap.yx)));
  float here = max(nearestHeight(xz), sea);

  float sun = 1.;
  for (float range = 2. * gap.x; range < .7; range = range * 1.12 + gap.x) {
    vec3 along = vec3(xz.x, here, xz.y) + SUN * range;
    if (along.y > highest + .02 || along.xz != clamp(along.xz, 0., 1.)) break;
    sun = min(sun, .6 + 7. * (along.y - nearestHeight(along.xz)) / range);
  }

  float occlusion = 0.;
  for (float i = 0.; i < 16.; i++) {
    float range = gap.x + .003 * pow(1.2, i);
    vec2 offset = range * vec2(cos(2.4 * i), sin(2.4 * i));
    occlusion += clamp((.5 * (nearestHeight(xz + offset) + nearestHeight(xz - offset)) - here) / range, -.3, .5);
  }
  gl_FragColor = vec4(normal.xz * .5 + .5, smoothstep(0., 1., sun), .7 - occlusion / 9.);
}
`;

export const GROUND_VERTEX = /* glsl */ `
${HEIGHTS}
uniform float patchSide;
attribute vec4 instance;
varying vec3 worldPosition, corner;
varying vec2 inPatch;
varying float level;

void main() {
  ivec2 grid = ivec2(position.xy);
  // Three colours for the vertices give each triangle its barycentric coordinates.
  corner = vec3(equal(ivec3((grid.x + grid.y) % 3), ivec3(0, 1, 2)));
  int last = int(patchSide), stitched = int(instance.w);
  if ((grid.x == 0 && (stitched & 1) != 0) || (grid.x == last && (stitched & 2) != 0)) grid.y -= grid.y & 1;
  if ((grid.y == 0 && (stitched & 4) != 0) || (grid.y == last && (stitched & 8) != 0)) grid.x -= grid.x & 1;

  vec2 at = instance.xy + vec2(grid) * instance.z;
  worldPosition = vec3(at.x / lastSample, sampleAt(at), at.y / lastSample);
  inPatch = vec2(grid) / patchSide;
  level = log2(instance.z);
  gl_Position = projectionMatrix * viewMatrix * vec4(worldPosition, 1.);
}
`;

export const GROUND_FRAGMENT = /* glsl */ `
${HEIGHTS}
${ATMOSPHERE}
uniform bool wireframe, tinted;
varying vec3 worldPosition, corner;
varying vec2 inPatch;
varying float level;

// Triplanar mapping, since a top-down projection would stretch the noise on steep faces.
vec4 triplanarNoise(float frequency, vec3 weights) {
  vec3 p = worldPosition * frequency;
  return weights.x * noise(p.zy) + weights.y * noise(p.xz) + weights.z * noise(p.xy);
}

vec3 getAlbedo(float steepness, float open, vec4 broad, vec4 fine, vec4 tiny) {
  float rise = (worldPosition.y - lowest) / max(highest - lowest, .01);
  float zone = rise + .2 * (broad.x - .5) + .08 * (fine.x - .5);

  vec3 color = mix(vec3(.075, .16, .035), vec3(.19, .22, .05), smoothstep(.3, .7, broad.y)) * (.8 + .4 * tiny.x);
  float woods = smoothstep(.52, .58, .5 * broad.z + .2 * fine.y + .15 * tiny.y + .45 * (.8 - open) + .25 * steepness);
  woods *= smoothstep(.02, .07, rise) * (1. - smoothstep(.3, .45, zone));
  color = mix(color, vec3(.2, .18, .07), smoothstep(.35, .6, zone));
  color = mix(color, vec3(.02, .066, .028) * (.2 + 2.6 * tiny.z * tiny.z), woods);

  float strata = noise(vec2(worldPosition.y * 330. + 7. * broad.w + 2. * fine.z, 9. * worldPosition.x)).x;
  vec3 rock = mix(vec3(.085, .08, .085), vec3(.33, .265, .2), .3 * strata + .4 * fine.w + .3 * tiny.w);
  float bare = steepness + .3 * (fine.y - .5) + .16 * (tiny.y - .5) + .5 * smoothstep(.25, .75, zone) - .15 * woods;
  color = mix(color, rock, smoothstep(.52, .62, bare));

  float snow = zone + .4 * (.7 - open) - .35 * steepness + .08 * (tiny.x - .5);
  color = mix(color, vec3(.8, .83, .88), smoothstep(.48, .51, snow));
  float beach = (1. - smoothstep(.004, .018, rise + .016 * (broad.y - .5))) * (1. - smoothstep(.1, .3, steepness));
  return sea > 0. ? mix(color, vec3(.42, .34, .2), beach) : color;
}

// From the finest patches to the coarsest.
const vec3 LEVELS[6] = vec3[](vec3(1., .54, .23), vec3(1., .87, .36), vec3(.44, .89, .62),
                              vec3(.27, .8, .96), vec3(.5, .52, 1.), vec3(.8, .44, 1.));

void main() {
  vec4 reliefSample = reliefAt(worldPosition.xz);
  vec4 broad = .65 * noise(worldPosition.xz * 19.) + .35 * noise(worldPosition.zx * 57.);
  vec2 tilt = reliefSample.xy * 2. - 1.;
  vec3 normal = vec3(tilt.x, sqrt(max(1. - dot(tilt, tilt), 0.)), tilt.y);
  vec3 weights = normal * normal;
  vec4 fine = triplanarNoise(210., weights), tiny = triplanarNoise(790., weights);
  vec3 albedo = getAlbedo(1. - normal.y, reliefSample.w, broad, fine, tiny);
  if (tinted) albedo = mix(albedo, .42 * pow(LEVELS[min(int(level + .5), 5)], vec3(2.2)), .8);

  normal = normalize(normal + (1.3 - normal.y) * (fine.zxw + .8 * tiny.wzx - .9));
  float sunward = dot(normal, SUN);
  // Slopes that face away from the sun get an approximation of bounce light.
  vec3 light = SUNLIGHT * (max(sunward, 0.) * reliefSample.z + .09 * max(.3 - sunward, 0.));
  light += SKYLIGHT * (.35 + .65 * normal.y) * (.35 + reliefSample.w);
  vec3 color = getOutputColor(albedo * light, worldPosition);

  if (wireframe) {
    float line = max(stroke(corner.x, .6), max(stroke(corner.y, .6), stroke(corner.z, .6)));
    // Fades the wireframe on triangles of one or two pixels, which it would cover.
    float legible = 1. - smoothstep(.1, .8, length(fwidth(corner)) * pixelRatio * .5);
    color = mix(color * .8, vec3(.9, .96, 1.), line * (.12 + .5 * legible));
  }
  if (wireframe || tinted) {
    vec2 inset = .5 - abs(inPatch - .5);
    color = mix(color, vec3(.04, .06, .13), .7 * max(stroke(inset.x, 1.2), stroke(inset.y, 1.2)));
  }
  gl_FragColor = vec4(color, 1.);
}
`;

export const WALL_VERTEX = /* glsl */ `
${HEIGHTS}
attribute vec4 instance;
varying vec3 worldPosition, facing;
varying float top;

void main() {
  vec2 at = instance.xy + position.x * instance.zw;
  top = sampleAt(at);
  worldPosition = vec3(at.x / lastSample, position.y > .5 ? BASE : max(top, sea), at.y / lastSample);
  facing = normalize(vec3(-instance.w, 0., instance.z));
  gl_Position = projectionMatrix * viewMatrix * vec4(worldPosition, 1.);
}
`;

export const WALL_FRAGMENT = /* glsl */ `
${HEIGHTS}
${ATMOSPHERE}
varying vec3 worldPosition, facing;
varying float top;

void main() {
  float along = worldPosition.x + worldPosition.z;
  float layer = worldPosition.y - .3 * top + .012 * noise(vec2(along * 7., 3.)).x;
  float strata = .6 * noise(vec2(layer * 170., along * 2.)).y + .4 * noise(vec2(layer * 600., along * 30.)).z;
  vec3 earth = mix(vec3(.06, .042, .035), vec3(.27, .185, .12), strata) * mix(.45, 1., smoothstep(BASE, .05, worldPosition.y));
  vec3 water = mix(vec3(.02, .2, .24), vec3(.004, .035, .1), smoothstep(0., .025, sea - worldPosition.y));
  vec3 albedo = worldPosition.y > top && top < sea ? water : earth;
  gl_FragColor = vec4(getOutputColor(albedo * (.6 * SUNLIGHT * max(dot(facing, SUN), 0.) + 1.3 * SKYLIGHT), worldPosition), 1.);
}
`;
