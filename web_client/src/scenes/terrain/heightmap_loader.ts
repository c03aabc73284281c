import { fetchFile } from '../../client/files.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { el } from '../../ui/dom.ts';
import { delay } from '../../util/delay.ts';
import { getHeightmapResolution, HeightGrid, type Heightmap } from './heightmap.ts';
import { terrainText as text } from './messages.ts';

const RETRY_MS = 3000;

/** Loads the heightmap that frames refer to, and shows the download's progress. */
export class HeightmapLoader {
  private readonly badge = el('p', { class: 'badge', 'data-loading': '' });
  private heights?: HeightGrid;
  private heightmap?: Heightmap;
  private loading?: { id: number; controller: AbortController };
  /** The id that `heights` was requested for. A frozen frame's id can be outdated, and is not requested again. */
  private fetchedId?: number;
  private readonly host: SceneHost;

  constructor(host: SceneHost) {
    this.host = host;
    host.slots.badges.append(this.badge);
    host.room.descriptionChanged.listen(() => host.stream.requestDraw(), host.signal);
    host.signal.addEventListener('abort', () => this.loading?.controller.abort());
  }

  /** Undefined until both the heights and their description have arrived. A draw is requested then. */
  get(id: number): Heightmap | undefined {
    if (this.loading && this.loading.id !== id) this.stopLoading();
    if (this.fetchedId !== id) this.fetchedId = undefined;
    if (this.heightmap?.heights.id === id) return this.heightmap;
    const { heights } = this;
    if (heights?.id !== id) {
      if (!this.loading && this.fetchedId !== id) this.load(id);
      return undefined;
    }
    const terrain = this.host.room.description?.terrain;
    if (terrain?.heights_id !== id) return undefined;
    this.heightmap = { heights, seaLevel: terrain.sea_level / (terrain.size - 1) };
    return this.heightmap;
  }

  private async load(id: number): Promise<void> {
    const { room, stream } = this.host;
    const controller = new AbortController();
    const { signal } = controller;
    const progress = (fraction: number) => {
      if (!signal.aborted) this.badge.textContent = text.loading(Math.round(100 * fraction));
    };
    this.loading = { id, controller };
    progress(0);
    try {
      const size = getHeightmapResolution(screen.width, screen.height, devicePixelRatio);
      this.heights = new HeightGrid(
        (await fetchFile(room, 'heights.bin', { query: { size }, signal, onProgress: progress })).bytes,
      );
      this.fetchedId = id;
    } catch (error) {
      if (signal.aborted) return;
      this.badge.textContent = text.loadFailed((error as Error).message);
      await delay(RETRY_MS);
    }
    if (signal.aborted) return;
    this.stopLoading();
    stream.requestDraw();
  }

  private stopLoading(): void {
    this.loading?.controller.abort();
    this.loading = undefined;
    this.badge.textContent = '';
  }
}
