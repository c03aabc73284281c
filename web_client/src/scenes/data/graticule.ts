import type { Query } from '../../protocol/query.ts';
import type { Box, Point } from '../../protocol/types.ts';
import type { Camera } from '../../render2d/camera.ts';
import { traceBox } from '../../render2d/paths.ts';
import { getCenter } from '../../render2d/query_shapes.ts';
import { clamp } from '../../util/math.ts';
import type { CartesianProjection } from './cartesian_projection.ts';
import { GeographicProjection, METRES_PER_DEGREE } from './geographic_projection.ts';
import { dataText as text } from './messages.ts';
import { formatDegrees, formatLength, formatWithPrecision } from './units.ts';

// In CSS pixels.
const MIN_GLOBE_SPACING = 58;
const MIN_PLANAR_SPACING = 100;
const MAX_BAR_LENGTH = 110;
const INSET = 7;

const DEGREE_STEPS = [15, 30, 60, 90];
const TEXT_COLOR = '#c4d2f0';

/** The least of 1, 2 and 5 times a power of ten that is at least `value`. */
function roundStep(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

function listMultiples(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  // Near the limits of a double, the count can be huge or NaN.
  const length = clamp(Math.floor(to / step) - first + 1, 0, 200) || 0;
  return [...new Set(Array.from({ length }, (_, i) => (first + i) * step))];
}

/** The intersection of the world and the projection's `bounds`. */
const getVisibleBounds = ({ bounds = [0, 0, 1, 1] }: CartesianProjection) =>
  bounds.map((edge) => clamp(edge, 0, 1)) as Box;

/** Draws a graticule and scale bar on the globe, axis ticks on a plane, and a circle query's radius. */
export class Graticule {
  private readonly pixelRatio: number;
  private readonly onGlobe: boolean;
  /** The pixels of the canvas that show a part of the world. */
  private readonly area: Box;
  private readonly context: CanvasRenderingContext2D;
  private readonly camera: Camera;
  private readonly projection: CartesianProjection;

  constructor(context: CanvasRenderingContext2D, camera: Camera, projection: CartesianProjection) {
    this.context = context;
    this.camera = camera;
    this.projection = projection;
    const { width, height, pixelRatio } = camera.canvasHost;
    this.pixelRatio = pixelRatio;
    this.onGlobe = projection instanceof GeographicProjection;
    const [x0, y0, x1, y1] = camera.toPixels(getVisibleBounds(projection));
    this.area = [Math.max(0, x0), Math.max(0, y0), Math.min(width, x1), Math.min(height, y1)];
  }

  draw(query: Query | null): void {
    const { context, pixelRatio } = this;
    context.save();
    context.font = `500 ${11 * pixelRatio}px Inter, system-ui, sans-serif`;
    context.lineJoin = 'round';
    this.maskOutsideGlobe();
    this.drawLines();
    if (this.onGlobe) this.drawScaleBar();
    if (query && query.kind !== 'box') this.drawRadius(query);
    context.restore();
  }

  private drawLabel(
    label: string,
    [x, y]: Point,
    align: CanvasTextAlign,
    baseline: CanvasTextBaseline,
    color = TEXT_COLOR,
  ): void {
    const { context } = this;
    context.textAlign = align;
    context.textBaseline = baseline;
    context.strokeStyle = '#0a1020e0';
    context.lineWidth = 3 * this.pixelRatio;
    context.strokeText(label, x, y);
    context.fillStyle = color;
    context.fillText(label, x, y);
  }

  /** The tree's square extends past the poles. */
  private maskOutsideGlobe(): void {
    const { context, camera, projection } = this;
    if (!projection.bounds) return;
    const globe = new Path2D();
    traceBox(globe, camera, projection.bounds);
    const exterior = new Path2D(globe);
    exterior.rect(-1e5, -1e5, 2e5, 2e5);
    context.fillStyle = '#0a1020';
    context.fill(exterior, 'evenodd');
    context.beginPath();
    traceBox(context, camera, getVisibleBounds(projection));
    context.strokeStyle = '#6fb7ee';
    context.lineWidth = 2 * this.pixelRatio;
    context.stroke();
  }

  private drawLines(): void {
    const { context, camera, projection, pixelRatio, onGlobe } = this;
    const [left, top, right, bottom] = this.area;
    if (left >= right || top >= bottom) return;
    const minStep = projection.lengthToRoom(
      ((onGlobe ? MIN_GLOBE_SPACING : MIN_PLANAR_SPACING) * pixelRatio) / camera.scale,
    );
    const step =
      onGlobe && minStep > 10 ? (DEGREE_STEPS.find((candidate) => candidate >= minStep) ?? 90) : roundStep(minStep);
    // One extra pixel, so that rounding does not drop a line on the edge.
    const [x0, y0, x1, y1] = projection.boxToRoom([
      ...camera.toWorld([left - 1, top - 1]),
      ...camera.toWorld([right + 1, bottom + 1]),
    ]);
    const createTicks = (axis: 0 | 1, from: number, to: number) =>
      listMultiples(step, from, to).map((value) => ({
        pixel: Math.floor(camera.toPixel(projection.pointFromRoom([value, value]))[axis]) + (pixelRatio % 2) / 2,
        words: onGlobe ? formatDegrees(value, axis, step) : formatWithPrecision(value, step),
      }));
    const [columns, rows] = [createTicks(0, x0, x1), createTicks(1, y0, y1)];

    const tick = 5 * pixelRatio;
    context.beginPath();
    for (const { pixel } of columns) {
      context.moveTo(pixel, top);
      context.lineTo(pixel, onGlobe ? bottom : top + tick);
    }
    for (const { pixel } of rows) {
      context.moveTo(left, pixel);
      context.lineTo(onGlobe ? right : left + tick, pixel);
    }
    // Dotted, to distinguish them from the tree's lines.
    context.setLineDash(onGlobe ? [pixelRatio, 3 * pixelRatio] : []);
    context.strokeStyle = onGlobe ? `${TEXT_COLOR}70` : TEXT_COLOR;
    context.lineWidth = pixelRatio;
    context.stroke();
    context.setLineDash([]);

    const inset = INSET * pixelRatio;
    const isAbove = top > 24 * pixelRatio;
    let nextFreeX = isAbove ? 0 : left;
    for (const { pixel, words } of columns) {
      const half = context.measureText(words).width / 2;
      if (pixel - half < nextFreeX || pixel + half > (isAbove ? camera.canvasHost.width : right)) continue;
      this.drawLabel(words, [pixel, isAbove ? top - tick : top + inset], 'center', isAbove ? 'bottom' : 'top');
      nextFreeX = pixel + half + inset;
    }
    const lowest = bottom - inset;
    for (const { pixel, words } of rows) {
      if (pixel > top + (isAbove ? 1 : 4) * inset && pixel < lowest)
        this.drawLabel(words, [left + inset, pixel], 'left', 'middle');
    }
  }

  /** The east-west scale depends on the latitude, so the label names the latitude for which it is valid. */
  private drawScaleBar(): void {
    const { context, camera, projection, pixelRatio, area } = this;
    const middle = projection.pointToRoom(camera.toWorld([0, (area[1] + area[3]) / 2]))[1];
    const latitude = Math.round(clamp(middle, -89, 89));
    const degrees = projection.lengthToRoom(1 / camera.scale);
    const metresPerPixel = degrees * METRES_PER_DEGREE * Math.cos((latitude * Math.PI) / 180);
    const metres = roundStep((MAX_BAR_LENGTH * pixelRatio * metresPerPixel) / 2.5);
    const bottomLimit = camera.canvasHost.height - 12 * pixelRatio;
    const right = area[2] - 12 * pixelRatio;
    const y = Math.round(
      area[3] + 34 * pixelRatio < bottomLimit ? area[3] + 34 * pixelRatio : area[3] - 12 * pixelRatio,
    );
    const left = right - metres / metresPerPixel;
    context.beginPath();
    context.moveTo(left, y - 5 * pixelRatio);
    context.lineTo(left, y);
    context.lineTo(right, y);
    context.lineTo(right, y - 5 * pixelRatio);
    for (const [color, width] of [
      ['#0a1020e0', 5],
      [TEXT_COLOR, 2],
    ] as const) {
      context.strokeStyle = color;
      context.lineWidth = width * pixelRatio;
      context.stroke();
    }
    const label = text.scaleAt(formatLength(metres, true), formatDegrees(latitude, 1, 1));
    this.drawLabel(label, [right, y - 8 * pixelRatio], 'right', 'bottom');
  }

  private drawRadius(query: Query): void {
    const { camera, projection, pixelRatio } = this;
    const inRoom = projection.toRoom(query);
    if (inRoom.kind === 'box') return;
    const label = `r = ${formatLength(inRoom.radius, this.onGlobe)}`;
    for (const copy of projection.getWrappedCopies(query)) {
      if (copy.kind === 'box') continue;
      const [x, y] = camera.toPixel(copy.radius ? projection.getOutlinePoint(copy) : getCenter(copy));
      if (x < this.area[0] || x > this.area[2]) continue;
      const fits = x + 12 * pixelRatio + this.context.measureText(label).width < camera.canvasHost.width;
      this.drawLabel(
        label,
        [x + (fits ? 10 : -10) * pixelRatio, y + 8 * pixelRatio],
        fits ? 'left' : 'right',
        'top',
        '#ffd54a',
      );
    }
  }
}
