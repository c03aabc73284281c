// A colour is an opaque pixel of an ImageData, read as a little-endian 32-bit integer.

const OPAQUE = 0xff << 24;

export function rgb(hex: number): number {
  return OPAQUE | ((hex & 0xff) << 16) | (hex & 0xff00) | (hex >> 16);
}

/** `weight` is the opacity of `foreground`, from 0 to 256. Red and blue share one multiplication. */
export function blend(background: number, foreground: number, weight: number): number {
  const rest = 256 - weight;
  const redBlue = (Math.imul(background & 0xff00ff, rest) + Math.imul(foreground & 0xff00ff, weight)) >>> 8;
  const green = (Math.imul(background & 0xff00, rest) + Math.imul(foreground & 0xff00, weight)) >>> 8;
  return OPAQUE | (redBlue & 0xff00ff) | (green & 0xff00);
}

export function mix(background: number, foreground: number, fraction: number): number {
  return blend(background, foreground, Math.round(256 * fraction));
}

/** The colour at `position`, from 0 to 1, along evenly spaced stops. */
export function sampleGradient(stops: number[], position: number): number {
  const scaled = position * (stops.length - 1);
  const index = Math.min(Math.floor(scaled), stops.length - 2);
  return mix(stops[index], stops[index + 1], scaled - index);
}
