import { clamp } from '../util/math.ts';
import { mix, rgb, sampleGradient } from './color.ts';
import { SHADES } from './density_painter.ts';

export const PAGE = rgb(0x0a1020);
export const WORLD = rgb(0x111a30);
export const BORDER = rgb(0x6fb7ee);
export const POINT = rgb(0x8fd0ff);
export const CHECKED = rgb(0xfff3b0);
export const FOUND = rgb(0xff8a3a);

const YELLOW = rgb(0xffd54a);
const WHITE = rgb(0xffffff);

export const OCCUPIED_FILL = mix(WORLD, rgb(0x4f8dff), 0.09);
export const OPENED_FILL = mix(WORLD, YELLOW, 0.19);

const HUE_STEPS = 7;

/** From cyan to violet. */
export const HUES = Array.from({ length: HUE_STEPS }, (_, step) =>
  sampleGradient([rgb(0x45dcf0), rgb(0x4f9bff), rgb(0x8a7bff), rgb(0xc76bff)], step / (HUE_STEPS - 1)),
);

/** The depth that gets the last hue. It derives from `count`, since the tree's depth varies between ticks. */
export function getMaxHueDepth(count: number): number {
  return Math.max(HUE_STEPS, Math.round(Math.log2(count + 1) / 2 + 1.2));
}

export function getHueIndex(depth: number, maxHueDepth: number): number {
  return clamp(depth - maxHueDepth + HUE_STEPS - 1, 0, HUE_STEPS - 1);
}

const createRamp = (...stops: number[]) =>
  Array.from({ length: SHADES }, (_, shade) => sampleGradient(stops, shade / (SHADES - 1)));

/** Brightness encodes density. There is one ramp for each depth hue, then OPENED_RAMP and FOUND_RAMP. */
export const RAMPS = Int32Array.from([
  ...HUES.flatMap((hue) =>
    createRamp(WORLD, mix(WORLD, hue, 0.24), mix(WORLD, hue, 0.58), mix(WORLD, hue, 0.9), WHITE),
  ),
  ...createRamp(mix(WORLD, YELLOW, 0.14), mix(WORLD, YELLOW, 0.42), mix(WORLD, YELLOW, 0.7), YELLOW, WHITE),
  ...createRamp(mix(WORLD, FOUND, 0.22), rgb(0xb8552a), rgb(0xee7630), rgb(0xffa052), rgb(0xffe6c4)),
]);
export const OPENED_RAMP = HUE_STEPS;
export const FOUND_RAMP = HUE_STEPS + 1;

/** Lines over density are paler, to stand out from a ramp of their own hue. */
export const PALE_HUES = HUES.map((hue, step) => mix(hue, WHITE, (0.85 * step) / (HUE_STEPS - 1)));
