import type { CanvasHost } from '../../ui/canvas_host.ts';
import { clamp } from '../../util/math.ts';
import { CULLED, SPLIT, type TerrainFrame, TOUCHED } from './decode.ts';
import type { Heightmap } from './heightmap.ts';
import { SUN } from './shader_chunks.ts';

const BASE_MAP_RESOLUTION = 512;
/** In CSS pixels. Narrower nodes get no lines, which would cover them. */
const MIN_OUTLINED_WIDTH = 5;

type Color = [red: number, green: number, blue: number];
const SEA: Color[] = [
  [84, 176, 184],
  [30, 96, 148],
  [22, 66, 120],
];
const LAND: Color[] = [
  [128, 164, 84],
  [84, 132, 70],
  [156, 142, 96],
  [160, 148, 138],
  [244, 244, 250],
];

/** Draws the heightmap from above, with a height colour scale and hillshading. */
function drawBaseMap({ heights, seaLevel }: Heightmap, resolution: number): HTMLCanvasElement {
  const image = new ImageData(resolution, resolution);
  const shoreHeight = Math.max(seaLevel, heights.minHeight);
  const step = 1 / resolution;
  for (let pixel = 0; pixel < resolution ** 2; pixel++) {
    const x = ((pixel % resolution) + 0.5) * step;
    const z = (Math.floor(pixel / resolution) + 0.5) * step;
    const height = heights.getHeight(x, z);
    const isUnderwater = height < seaLevel;
    const colors = isUnderwater ? SEA : LAND;
    const fraction = isUnderwater
      ? (seaLevel - height) / (seaLevel - heights.minHeight)
      : (height - shoreHeight) / (heights.maxHeight - shoreHeight || 1);
    const stop = clamp(fraction, 0, 0.999) * (colors.length - 1);
    const from = colors[Math.floor(stop)];
    const to = colors[Math.floor(stop) + 1];
    const sunward = (height - heights.getHeight(x + SUN[0] * step, z + SUN[2] * step)) / step;
    const light = isUnderwater ? 1 : 0.9 + 0.35 * Math.tanh(1.3 * sunward);
    for (let i = 0; i < 3; i++) image.data[4 * pixel + i] = light * (from[i] + (to[i] - from[i]) * (stop % 1));
    image.data[4 * pixel + 3] = 255;
  }
  const baseMap = document.createElement('canvas');
  baseMap.width = baseMap.height = resolution;
  baseMap.getContext('2d')?.putImageData(image, 0, 0);
  return baseMap;
}

/** The top-down view of the terrain, each node's culling result and the camera, as a square centred in the canvas. */
export class MapPainter {
  private readonly context: CanvasRenderingContext2D;
  private heightmap?: Heightmap;
  private baseMap?: HTMLCanvasElement;
  readonly canvasHost: CanvasHost;

  constructor(canvasHost: CanvasHost) {
    this.canvasHost = canvasHost;
    this.context = canvasHost.canvas.getContext('2d') as CanvasRenderingContext2D;
  }

  /** In device pixels, as are `left` and `top`. */
  get span(): number {
    return Math.min(this.canvasHost.width, this.canvasHost.height);
  }

  get left(): number {
    return (this.canvasHost.width - this.span) >> 1;
  }

  get top(): number {
    return (this.canvasHost.height - this.span) >> 1;
  }

  paint(frame: TerrainFrame, heightmap: Heightmap): void {
    const { context, canvasHost, span } = this;
    const resolution = Math.min(BASE_MAP_RESOLUTION, 2 ** Math.ceil(Math.log2(span)));
    if (heightmap !== this.heightmap || !this.baseMap || this.baseMap.width < resolution)
      this.baseMap = drawBaseMap(heightmap, resolution);
    this.heightmap = heightmap;
    canvasHost.applySize();
    context.resetTransform();
    context.clearRect(0, 0, canvasHost.width, canvasHost.height);
    context.translate(this.left, this.top);
    context.drawImage(this.baseMap, 0, 0, span, span);
    this.fillNodes(frame, CULLED, '#0a1020b8');
    if (frame.culling === 'scan') {
      // Every cell was tested, and no node.
      context.fillStyle = '#45dcf030';
      context.fillRect(0, 0, span, span);
    } else {
      this.fillNodes(frame, TOUCHED, '#ffc933c0');
      this.strokeSplits(frame);
    }
    this.drawCamera(frame);
  }

  private fillNodes({ verdicts, side, finestVerdict, culling }: TerrainFrame, verdict: number, color: string): void {
    const { context } = this;
    const { values, count } = verdicts;
    const scale = this.span / side;
    // A split node whose children were not sent lies across the frustum's border too.
    const unsentAs = culling === 'frustum' ? TOUCHED : SPLIT;
    context.beginPath();
    for (let offset = 0; offset < 4 * count; offset += 4) {
      const width = values[offset + 2];
      if ((values[offset + 3] === SPLIT && width === finestVerdict ? unsentAs : values[offset + 3]) !== verdict)
        continue;
      context.rect(values[offset] * scale, values[offset + 1] * scale, width * scale, width * scale);
    }
    context.fillStyle = color;
    context.fill();
  }

  private strokeSplits({ verdicts, side }: TerrainFrame): void {
    const { context, canvasHost } = this;
    const { values, count } = verdicts;
    const scale = this.span / side;
    const lineWidth = Math.max(1, Math.round(0.6 * canvasHost.pixelRatio));
    const pixelOffset = (lineWidth % 2) / 2;
    context.beginPath();
    for (let offset = 0; offset < 4 * count; offset += 4) {
      const width = values[offset + 2] * scale;
      if (width < MIN_OUTLINED_WIDTH * canvasHost.pixelRatio) break;
      if (values[offset + 3] !== SPLIT) continue;
      const x = values[offset] * scale;
      const y = values[offset + 1] * scale;
      const middleX = Math.round(x + width / 2) + pixelOffset;
      const middleY = Math.round(y + width / 2) + pixelOffset;
      context.moveTo(middleX, y);
      context.lineTo(middleX, y + width);
      context.moveTo(x, middleY);
      context.lineTo(x + width, middleY);
    }
    context.lineWidth = lineWidth;
    context.strokeStyle = '#45dcf088';
    context.stroke();
  }

  private drawCamera({ camera, side }: TerrainFrame): void {
    const { context, span } = this;
    const { position, target, fov, aspect } = camera;
    const radius = 4.5 * this.canvasHost.pixelRatio;
    const x = clamp((position[0] / side) * span, radius, span - radius);
    const y = clamp((position[2] / side) * span, radius, span - radius);
    const heading = Math.atan2(target[2] - position[2], target[0] - position[0]);
    const halfAngle = Math.atan(aspect * Math.tan((fov * Math.PI) / 360));
    context.beginPath();
    context.moveTo(x, y);
    context.arc(x, y, 3.5 * radius, heading - halfAngle, heading + halfAngle);
    context.fillStyle = '#ffffff80';
    context.fill();
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fillStyle = '#ffd54a';
    context.fill();
    context.lineWidth = radius / 3;
    context.strokeStyle = '#0a1020';
    context.stroke();
  }
}
