import { rgb, sampleGradient } from '../../render2d/color.ts';
import { FOUND, POINT } from '../../render2d/palette.ts';
import { COVERAGE_LEVELS, COVERAGE_PER_BOX, type CoverageShades } from './coverage.ts';

export const FREE_EDGE = rgb(0x6fe3b4);
export const COLLIDING_EDGE = POINT;
export const FOUND_EDGE = rgb(0xffb070);
/** For frames whose pair search exceeded the work budget, so that collisions are unknown. */
export const UNTESTED_EDGE = rgb(0x9aabd0);

// Stops for a coverage of 0 to 4 boxes. Nearly every box collides, so only overlaps are highlighted.
const COLLIDING_STOPS = [0x4f8dff, 0x4f8dff, 0x9a86f5, 0xd9a6f5, 0xfbe0ff].map(rgb);
const FOUND_STOPS = [FOUND, FOUND, FOUND, rgb(0xffb870), rgb(0xffe6c4)];
const OPACITIES = [0, 0.22, 0.42, 0.55, 0.66];

function getOpacity(coverage: number): number {
  const overlapCount = Math.min(Math.floor(coverage / COVERAGE_PER_BOX), OPACITIES.length - 2);
  return (
    OPACITIES[overlapCount] +
    (OPACITIES[overlapCount + 1] - OPACITIES[overlapCount]) * (coverage / COVERAGE_PER_BOX - overlapCount)
  );
}

const coverageLevels = Array.from({ length: COVERAGE_LEVELS }, (_, coverage) => coverage);

export const COVERAGE_SHADES: CoverageShades = {
  colors: Int32Array.from(
    [COLLIDING_STOPS, FOUND_STOPS].flatMap((stops) =>
      coverageLevels.map((coverage) => sampleGradient(stops, coverage / (COVERAGE_LEVELS - 1))),
    ),
  ),
  weights: Int32Array.from([...coverageLevels, ...coverageLevels], (coverage) =>
    Math.round(256 * getOpacity(coverage)),
  ),
};
