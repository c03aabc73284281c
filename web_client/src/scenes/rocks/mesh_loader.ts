import { FileError, fetchFile } from '../../client/files.ts';
import { FrameReader } from '../../protocol/frame_reader.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { el } from '../../ui/dom.ts';
import { delay } from '../../util/delay.ts';
import { type Commit, type IncrementalTask, type Meshes, MeshReader } from './mesh_reader.ts';
import { rocksText as text } from './messages.ts';

/** The time budget for starting steps in one frame, which keeps the work within 3 ms. */
const SLICE_MS = 1.5;
/** At a low frame rate the budget is this fraction of the frame time, so that loading does not take seconds. */
const SLOW_FRAME_FRACTION = 0.08;
const RETRY_MS = 3000;
/** The download's fraction of the progress bar. */
const DOWNLOAD_FRACTION = 0.4;

interface Job {
  reader: MeshReader;
  task: IncrementalTask<Commit>;
  commit?: Commit;
  lastSliceAt?: number;
  end(error?: unknown): void;
}

/** Loads the mesh version that frames refer to: one download at a time, decoded in one time slice for each frame. */
export class MeshLoader {
  readonly element: HTMLElement;
  private readonly bar = el('progress', { 'aria-label': text.loading });
  private shownVersion?: number;
  /** The version of the newest frame since the last download began. */
  private requestedVersion?: number;
  private isLoading = false;
  private job?: Job;
  private readonly host: SceneHost;
  private readonly prepare: (meshes: Meshes) => IncrementalTask<Commit>;

  constructor(host: SceneHost, prepare: (meshes: Meshes) => IncrementalTask<Commit>) {
    this.host = host;
    this.prepare = prepare;
    this.element = el('p', { class: 'badge mesh-progress', hidden: '' }, text.loading, this.bar);
  }

  requestVersion(version: number): void {
    this.requestedVersion = version;
    if (!this.isLoading && version !== this.shownVersion) this.loadRequested();
  }

  /** Runs once in each draw. */
  runSlice(): void {
    const { job } = this;
    if (!job) return;
    // Commits in a frame without decoding, since the GPU upload follows.
    if (job.commit) {
      job.commit();
      job.end();
      return;
    }
    const now = performance.now();
    const deadline = now + Math.max(SLICE_MS, SLOW_FRAME_FRACTION * (now - (job.lastSliceAt ?? now)));
    job.lastSliceAt = now;
    try {
      while (!job.commit && performance.now() < deadline) {
        const step = job.task.next();
        if (step.done) job.commit = step.value;
      }
    } catch (error) {
      job.end(error);
    }
    this.bar.value = DOWNLOAD_FRACTION + (1 - DOWNLOAD_FRACTION) * job.reader.progress;
    this.host.stream.requestDraw();
  }

  private async loadRequested(): Promise<void> {
    const { room, signal } = this.host;
    this.isLoading = true;
    this.element.hidden = false;
    while (this.requestedVersion !== undefined && this.requestedVersion !== this.shownVersion) {
      const version = this.requestedVersion;
      this.requestedVersion = undefined;
      try {
        await this.load();
      } catch (error) {
        if (signal.aborted) return;
        // A 404 means that the scene or the room has just ended, and a notification follows.
        const isNotFound = error instanceof FileError && error.status === 404;
        if (!isNotFound) room.requestFailed.emit(new Error(text.loadFailed((error as Error).message)));
        this.requestedVersion ??= version;
        await delay(RETRY_MS);
      }
    }
    this.isLoading = false;
    this.element.hidden = true;
  }

  private async load(): Promise<void> {
    const { room, signal, stream } = this.host;
    const progress = (fraction: number) => {
      this.bar.value = DOWNLOAD_FRACTION * fraction;
    };
    progress(0);
    const reader = new MeshReader(
      new FrameReader((await fetchFile(room, 'rocks.bin', { signal, onProgress: progress })).bytes),
    );
    // The file's version can be newer than that of the frames.
    if (reader.version === this.shownVersion) return;
    await new Promise<void>((resolve, reject) => {
      const end = (error?: unknown) => {
        this.job = undefined;
        if (error) reject(error);
        else resolve();
      };
      this.job = { reader, task: this.createTask(reader), end };
      stream.requestDraw();
    });
    this.shownVersion = reader.version;
  }

  private *createTask(reader: MeshReader): IncrementalTask<Commit> {
    return yield* this.prepare(yield* reader.read());
  }
}
