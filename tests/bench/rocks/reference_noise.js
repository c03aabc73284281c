// A JavaScript reference implementation of server/scenes/noise.
const X = 0x9e3779b1 | 0;
const Y = 0x85ebca77 | 0;
const Z = 0xc2b2ae3d | 0;

const hash = (key) => Math.imul(key ^ (key >>> 15), 0x27d4eb2f);
const fade = (t) => t * t * t * (t * (t * 6 - 15) + 10);

function nextSalt(salt) {
  const mixed = (Math.imul(salt ^ (salt >>> 16), Y) + X) | 0;
  return Math.imul(mixed ^ (mixed >>> 13), Z);
}

/** One loop with no calls that V8 would not inline, since a call boxes its numbers. */
function addOctave(values, points, salt, frequency, shift, amplitude) {
  const saltY = Math.imul(salt, 3);
  const saltZ = Math.imul(salt, 5);
  for (let i = 0; i < values.length; i++) {
    const px = points[3 * i] * frequency + shift;
    const py = points[3 * i + 1] * frequency + shift;
    const pz = points[3 * i + 2] * frequency + shift;
    const ix = Math.floor(px);
    const iy = Math.floor(py);
    const iz = Math.floor(pz);
    const x = px - ix;
    const y = py - iy;
    const z = pz - iz;
    const keyX = (Math.imul(ix, X) + salt) | 0;
    const keyY = (Math.imul(iy, Y) + saltY) | 0;
    const keyZ = (Math.imul(iz, Z) + saltZ) | 0;
    const x0 = hash(keyX);
    const x1 = hash((keyX + X) | 0);
    const y0 = hash(keyY);
    const y1 = hash((keyY + Y) | 0);
    const z0 = hash(keyZ);
    const z1 = hash((keyZ + Z) | 0);
    let h = hash(x0 ^ y0 ^ z0);
    const c000 = h * x + (h << 8) * y + (h << 16) * z;
    h = hash(x1 ^ y0 ^ z0);
    const c100 = h * (x - 1) + (h << 8) * y + (h << 16) * z;
    h = hash(x0 ^ y1 ^ z0);
    const c010 = h * x + (h << 8) * (y - 1) + (h << 16) * z;
    h = hash(x1 ^ y1 ^ z0);
    const c110 = h * (x - 1) + (h << 8) * (y - 1) + (h << 16) * z;
    h = hash(x0 ^ y0 ^ z1);
    const c001 = h * x + (h << 8) * y + (h << 16) * (z - 1);
    h = hash(x1 ^ y0 ^ z1);
    const c101 = h * (x - 1) + (h << 8) * y + (h << 16) * (z - 1);
    h = hash(x0 ^ y1 ^ z1);
    const c011 = h * x + (h << 8) * (y - 1) + (h << 16) * (z - 1);
    h = hash(x1 ^ y1 ^ z1);
    const c111 = h * (x - 1) + (h << 8) * (y - 1) + (h << 16) * (z - 1);
    const u = fade(x);
    const v = fade(y);
    const c00 = c000 + (c100 - c000) * u;
    const c01 = c001 + (c101 - c001) * u;
    const below = c00 + (c010 + (c110 - c010) * u - c00) * v;
    const above = c01 + (c011 + (c111 - c011) * u - c01) * v;
    values[i] += (below + (above - below) * fade(z)) * amplitude;
  }
}

/** `points` holds x, y and z in turn. */
export function computeFbm(points, seed, frequency, octaves, gain = 0.5) {
  const values = new Float32Array(points.length / 3);
  let total = 0;
  for (let octave = 0, salt = seed; octave < octaves; octave++) {
    salt = nextSalt(salt);
    addOctave(values, points, salt, frequency * 2 ** octave, 0.381966 * (octave + 1), gain ** octave);
    total += gain ** octave;
  }
  const scale = (0.75 * 2 ** -31) / total;
  for (let i = 0; i < values.length; i++) values[i] = Math.min(0.5, Math.max(-0.5, values[i] * scale));
  return values;
}
