// GLSL that the terrain's materials share. Lengths are in units of the terrain's side, and colours are linear.

/** The direction to the sun. Its low elevation gives long shadows. */
export const SUN = [-0.72, 0.47, 0.51] as const;

/** The height of the block's underside. */
export const BASE = -0.035;

export const HEIGHTS = /* glsl */ `
uniform usampler2D heights;
uniform float heightScale, lastSample, sea, lowest, highest;
const vec3 SUN = vec3(${SUN});
const float BASE = ${BASE};

float sampleAt(vec2 texel) {
  return float(texelFetch(heights, ivec2(texel), 0).r) * heightScale;
}

// An integer texture does not support linear filtering.
float heightAt(vec2 xz) {
  vec2 texel = clamp(xz, 0., 1.) * lastSample;
  vec2 first = min(floor(texel), lastSample - 1.);
  vec2 part = texel - first;
  return mix(mix(sampleAt(first), sampleAt(first + vec2(1, 0)), part.x),
             mix(sampleAt(first + vec2(0, 1)), sampleAt(first + 1.), part.x), part.y);
}
`;

export const ATMOSPHERE = /* glsl */ `
uniform sampler2D grain, relief, kept;
uniform mat4 frustum;
uniform float time, pixelRatio;
uniform bool outside;
const vec3 SUNLIGHT = vec3(2.7, 2., 1.25);
const vec3 SKYLIGHT = vec3(.36, .46, .66);
const vec3 GOLD = vec3(1., .835, .29);

// Four channels of value noise from 0 to 1, with one lattice cell for each unit.
vec4 noise(vec2 p) {
  return texture(grain, p / 32.);
}

// Returns the normal's x and z, the sun visibility and the sky visibility.
vec4 reliefAt(vec2 xz) {
  return texture(relief, (xz * lastSample + .5) / (lastSample + 1.));
}

vec3 haze(vec3 ray) {
  float sunward = dot(ray, SUN) * .5 + .5;
  return mix(vec3(.46, .62, .88), vec3(1.6, 1.05, .58), pow(sunward, 4.));
}

vec3 sky(vec3 ray) {
  float low = exp(-9. * max(ray.y, 0.));
  float sunward = max(dot(ray, SUN), 0.);
  return mix(vec3(.06, .22, .62), haze(ray), low) + vec3(1., .62, .28) * pow(sunward, 40.) * (1. - low);
}

// Filmic tone mapping, then gamma encoding.
vec3 toneMap(vec3 light) {
  light *= .8;
  return pow(clamp(light * (2.51 * light + .03) / (light * (2.43 * light + .59) + .14), 0., 1.), vec3(1. / 2.2));
}

// Covers a line where the field is 0. Its width is in CSS pixels.
float stroke(float field, float width) {
  return clamp(.5 + .5 * width * pixelRatio - abs(field) / max(fwidth(field), 1e-9), 0., 1.);
}

// The output colour: with haze in the first-person view, and with the culling result in the orbit view.
vec3 getOutputColor(vec3 light, vec3 worldPosition) {
  if (!outside) {
    vec3 ray = worldPosition - cameraPosition;
    float range = length(ray);
    float thickness = range * (.1 + .4 * range) * mix(1., .45, smoothstep(lowest, lowest + .15, worldPosition.y));
    return toneMap(mix(haze(ray / range), light, exp(-thickness)));
  }
  vec3 color = toneMap(light);
  vec3 dimmed = mix(color, vec3(dot(color, vec3(.3, .55, .15))), .6) * vec3(.42, .47, .56) + vec3(.07, .085, .12);
  color = mix(dimmed, color, texture(kept, worldPosition.xz).r);
  vec4 clip = frustum * vec4(worldPosition, 1.);
  return mix(color, GOLD, .9 * stroke(max(abs(clip.x), abs(clip.y)) - clip.w, 1.3));
}
`;

/** For a triangle that covers the screen. */
export const SCREEN_VERTEX = /* glsl */ `
void main() {
  gl_Position = vec4(position.xy, 1., 1.);
}
`;
