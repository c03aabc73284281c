import { Coalescer } from '../../client/coalescer.ts';
import type { Room } from '../../client/room.ts';
import type { CallParams } from '../../protocol/types.ts';
import { clamp } from '../../util/math.ts';
import type { TerrainFrame, Vector } from './decode.ts';
import type { Heightmap } from './heightmap.ts';

// In units of the terrain's side.
const CLEARANCE = 0.015;
const MAX_HEIGHT = 1.5;
const MARGIN = 0.25;
const TARGET_DISTANCE = 0.25;

const MAX_PITCH = 0.49 * Math.PI;
/** Frames still show an older pose for a while after a call was answered. */
const FRAME_LAG_MS = 600;

type CameraCommand = CallParams<'camera.set'>;

/** Controls the room's culling camera, and keeps it above the ground. Lengths are in units of the terrain's side. */
export class CameraController {
  private readonly commands: Coalescer<{ command: CameraCommand }>;
  private frame?: TerrainFrame;
  private heightmap?: Heightmap;
  private lastReplyTime = -Infinity;
  private x = 0;
  private y = 0;
  private z = 0;
  /** In radians, from +x toward +z. */
  private heading = 0;
  private pitch = 0;
  private readonly room: Room;

  constructor(room: Room) {
    this.room = room;
    this.commands = new Coalescer(
      ({ command }) => room.tryCall('camera.set', command),
      () => {
        this.lastReplyTime = performance.now();
      },
    );
  }

  update(frame: TerrainFrame, heightmap: Heightmap): void {
    this.frame = frame;
    this.heightmap = heightmap;
  }

  /** Whether the camera's position, clamped to the map, is within `radius` of (x, z). */
  isNear(x: number, z: number, radius: number): boolean {
    this.syncWithFrame();
    return Math.hypot(clamp(this.x, 0, 1) - x, clamp(this.z, 0, 1) - z) < radius;
  }

  turn(right: number, up: number): void {
    this.applyChange(() => {
      this.heading += right;
      this.pitch += up;
    });
  }

  move(forward: number, right: number, up: number): void {
    this.applyChange(() => {
      const ahead = forward * Math.cos(this.pitch);
      this.x += ahead * Math.cos(this.heading) - right * Math.sin(this.heading);
      this.z += ahead * Math.sin(this.heading) + right * Math.cos(this.heading);
      this.y += up + forward * Math.sin(this.pitch);
    });
  }

  moveTo(x: number, z: number): void {
    this.applyChange(() => {
      this.x = x;
      this.z = z;
    });
  }

  lookToward(x: number, z: number): void {
    this.applyChange(() => {
      this.heading = Math.atan2(z - this.z, x - this.x);
    });
  }

  resumeTour(): void {
    if (this.room.canControl) this.commands.push({ command: { tour: true } });
    else this.room.controlDenied.emit({});
  }

  private syncWithFrame(): void {
    const { frame } = this;
    const hasPendingCommand =
      this.commands.isBusy || (!frame?.touring && performance.now() - this.lastReplyTime < FRAME_LAG_MS);
    if (!frame || hasPendingCommand) return;
    const { position, target } = frame.camera;
    const [dx, dy, dz] = target.map((coordinate, axis) => coordinate - position[axis]);
    [this.x, this.y, this.z] = position.map((coordinate) => coordinate / frame.side);
    this.heading = Math.atan2(dz, dx);
    this.pitch = Math.atan2(dy, Math.hypot(dx, dz));
  }

  private applyChange(change: () => void): void {
    const { frame, heightmap, room } = this;
    if (!room.canControl) room.controlDenied.emit({});
    if (!room.canControl || !frame || !heightmap) return;
    this.syncWithFrame();
    change();
    this.x = clamp(this.x, -MARGIN, 1 + MARGIN);
    this.z = clamp(this.z, -MARGIN, 1 + MARGIN);
    this.y = clamp(
      this.y,
      Math.max(heightmap.seaLevel, heightmap.heights.getHeight(this.x, this.z)) + CLEARANCE,
      MAX_HEIGHT,
    );
    this.pitch = clamp(this.pitch, -MAX_PITCH, MAX_PITCH);

    const { x, y, z, heading, pitch } = this;
    const { side } = frame;
    const ahead = TARGET_DISTANCE * Math.cos(pitch);
    const position: Vector = [x * side, y * side, z * side];
    const target: Vector = [
      (x + ahead * Math.cos(heading)) * side,
      (y + TARGET_DISTANCE * Math.sin(pitch)) * side,
      (z + ahead * Math.sin(heading)) * side,
    ];
    this.commands.push({ command: { position, target } });
  }
}
