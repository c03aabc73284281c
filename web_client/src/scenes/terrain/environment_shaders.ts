import { ATMOSPHERE, HEIGHTS } from './shader_chunks.ts';

export const SKY_VERTEX = /* glsl */ `
varying vec3 viewRay;
varying vec2 screenPosition;
void main() {
  screenPosition = position.xy;
  viewRay = vec3(screenPosition.x / projectionMatrix[0][0], screenPosition.y / projectionMatrix[1][1], -1.) * mat3(viewMatrix);
  gl_Position = vec4(screenPosition, .99999, 1.);
}
`;

export const SKY_FRAGMENT = /* glsl */ `
${HEIGHTS}
${ATMOSPHERE}
varying vec3 viewRay;
varying vec2 screenPosition;

vec3 getCloudySky(vec3 ray) {
  vec2 p = ray.xz / (max(ray.y, 0.) + .12) * vec2(1.1, 2.) + .015 * time;
  float cloudDensity = .55 * noise(p).x + .27 * noise(2.3 * p.yx).y + .12 * noise(5.1 * p).z + .06 * noise(12. * p).w;
  vec3 cloud = mix(haze(ray) * .7 + vec3(.75, .6, .5), haze(ray) * .75, smoothstep(.58, .8, cloudDensity));
  vec3 light = mix(sky(ray), cloud, .85 * smoothstep(.5, .68, cloudDensity) * smoothstep(.01, .16, ray.y));
  return light + vec3(9., 7., 4.) * smoothstep(.9993, .9997, dot(ray, SUN));
}

void main() {
  vec3 color;
  if (outside) {
    color = mix(vec3(.13, .2, .36), vec3(.055, .085, .17), smoothstep(0., 1.6, length(screenPosition - vec2(-.2, .45))));
  } else color = toneMap(getCloudySky(normalize(viewRay)));
  // Dithering prevents banding in the gradient.
  float dither = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(.0671, .00584)))) - .5;
  gl_FragColor = vec4(color + dither / 255., 1.);
}
`;

export const WATER_VERTEX = /* glsl */ `
uniform float sea;
uniform bool outside;
varying vec3 worldPosition;
void main() {
  // In the first-person view the sea extends to the horizon.
  vec2 xz = .5 + (position.xy - .5) * (outside ? 1. : 16.);
  worldPosition = vec3(xz.x, sea, xz.y);
  gl_Position = projectionMatrix * viewMatrix * vec4(worldPosition, 1.);
}
`;

export const WATER_FRAGMENT = /* glsl */ `
${HEIGHTS}
${ATMOSPHERE}
varying vec3 worldPosition;

void main() {
  float offshore = length(max(abs(worldPosition.xz - .5) - .5, 0.));
  float depth = sea - heightAt(worldPosition.xz);
  depth = mix(depth, .05, smoothstep(0., .06, offshore));
  float sun = mix(reliefAt(worldPosition.xz).z, 1., smoothstep(0., .03, offshore));

  vec4 ripple = noise(worldPosition.xz * vec2(170., 260.) + .5 * time) + noise(worldPosition.zx * vec2(610., 430.) - .8 * time) - 1.;
  vec3 normal = normalize(vec3(.16 * ripple.x, 1., .16 * ripple.y));
  vec3 ray = normalize(worldPosition - cameraPosition);
  vec3 mirrored = reflect(ray, normal);

  vec3 body = mix(vec3(.4, .38, .25), vec3(.035, .3, .3), smoothstep(-.0002, .0018, depth));
  body = mix(body, vec3(.005, .055, .14), 1. - exp(-max(depth, 0.) * 130.));
  float surf = 1. - smoothstep(.0001, .0005, abs(depth - .0003 + .0005 * ripple.z));
  body = mix(body, vec3(.75), .35 * surf);

  vec3 light = body * (SUNLIGHT * SUN.y * (.35 + .65 * sun) + SKYLIGHT);
  light = mix(light, sky(mirrored), .02 + .7 * pow(1. - max(dot(-ray, normal), 0.), 5.));
  light += SUNLIGHT * sun * pow(max(dot(mirrored, SUN), 0.), 260.);
  gl_FragColor = vec4(getOutputColor(light, worldPosition), 1.);
}
`;

/** For the sides of a pyramid whose apex is the origin, and whose base is the square of ±1 at z = -1. */
export const FRUSTUM_VERTEX = /* glsl */ `
varying vec3 worldPosition, local;
void main() {
  local = position;
  worldPosition = (modelMatrix * vec4(position, 1.)).xyz;
  gl_Position = projectionMatrix * viewMatrix * vec4(worldPosition, 1.);
}
`;

// The edges are drawn here because WebGL's own lines are one device pixel wide.
export const FRUSTUM_FRAGMENT = /* glsl */ `
${HEIGHTS}
${ATMOSPHERE}
varying vec3 worldPosition, local;
const float WINDOW_DEPTH = .1;

void main() {
  float edge = max(stroke(abs(local.x) - abs(local.y), 1.6), stroke(local.z + WINDOW_DEPTH, 1.2));
  float fade = (1. + local.z) * (1. + local.z);
  gl_FragColor = vec4(GOLD, worldPosition.y < lowest ? 0. : max(edge, .17) * fade);
}
`;
