import { Coalescer } from '../../client/coalescer.ts';
import { formatError } from '../../i18n/errors.ts';
import type { Shape } from '../../protocol/types.ts';
import { isStatic, isTickDriven } from '../../render2d/animation_state.ts';
import type { PlanarView } from '../../render2d/planar_view.ts';
import { getCenter } from '../../render2d/query_shapes.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { getElement } from '../../ui/dom.ts';
import { FrameHistory } from './frame_history.ts';
import { explainText as text } from './messages.ts';
import { drawTraversal } from './overlay.ts';
import { TraversalPanel } from './panel.ts';
import type { Traversal, TraversalStep } from './traversal.ts';

/** The server's `limit` for a watcher. */
const MAX_STEPS = 10_000;
const MAX_MATCH_ATTEMPTS = 8;
/** The viewport's side after a zoom to a cell, in multiples of the cell's side. */
const CELLS_ACROSS = 6;

/**
 * Steps through a query's traversal. It never changes the room: if that is running, the view is frozen locally at the
 * frame that matches the traversal.
 */
class ExplainController {
  private readonly lifetime = new AbortController();
  private readonly panel: TraversalPanel;
  private readonly requests = new Coalescer<object>(() => this.updateTraversal());
  /** Identifies the tree and query of the last request. */
  private requestKey = '';
  private pinnedQuery = false;
  private readonly host: SceneHost;
  private readonly planarView: PlanarView;
  private readonly opener: HTMLElement;

  constructor(host: SceneHost, planarView: PlanarView, opener: HTMLElement) {
    this.host = host;
    this.planarView = planarView;
    this.opener = opener;
    this.panel = new TraversalPanel(
      () => this.close(),
      (step) => this.showCell(step),
      this.lifetime.signal,
    );
    host.signal.addEventListener('abort', () => this.close(), { signal: this.lifetime.signal });
  }

  start(): void {
    const { stream, canvasHost } = this.host;
    const { signal } = this.lifetime;
    this.panel.stepChanged.listen(() => stream.requestDraw());
    this.planarView.frameState.overlays.add(this.draw);
    getElement('panels').before(this.panel.element);
    this.panel.focus();
    // After a drag, arrow keys keep stepping. They move the query only when the canvas is focused by Tab.
    canvasHost.canvas.addEventListener('pointerup', () => this.panel.focus(), { signal });
    this.planarView.frameState.received.listen(() => this.refresh(), signal);
    this.refresh();
  }

  private readonly draw = (context: CanvasRenderingContext2D) => {
    drawTraversal(context, this.planarView.camera, this.panel.visitedSteps);
  };

  private get isRoomStatic(): boolean {
    const { description } = this.host.room;
    // A frame reports a pause earlier than a description does.
    return (
      !!description &&
      isStatic({ ...description, paused: this.planarView.frameState.frame?.paused ?? description.paused })
    );
  }

  /** Requests the traversal again if the tree or the query has changed, but not after a zoom. */
  private refresh(): void {
    const { frame } = this.planarView.frameState;
    if (!frame) return;
    const { description } = this.host.room;
    const { tick, count, nodes, checked, found } = frame.stats;
    const version = description && isTickDriven(description) ? tick : description?.data?.edition;
    const requestKey = JSON.stringify([frame.query, version, count, nodes, checked, found, this.isRoomStatic]);
    if (requestKey !== this.requestKey) this.requests.push({});
    this.requestKey = requestKey;
  }

  private async updateTraversal(): Promise<void> {
    const { room } = this.host;
    const { editor, frameState } = this.planarView;
    const { signal } = this.lifetime;
    const { shape } = editor;
    if (frameState.frozen || signal.aborted) return;
    if (!shape) return this.panel.showError(text.noQuery);
    const shouldFreeze = !this.isRoomStatic;
    const mayPause = room.description?.can_control && isTickDriven(room.description);
    this.panel.note.textContent = shouldFreeze ? `${text.frozen} ${mayPause ? text.pauseFirst : ''}` : text.editable;
    try {
      const traversal = shouldFreeze ? await this.freezeMatchingFrame(shape) : await this.requestTraversal(shape);
      if (!signal.aborted) this.panel.show(traversal);
    } catch (error) {
      if (!signal.aborted) this.panel.showError(formatError(error as Error));
    }
  }

  private requestTraversal(shape: Shape): Promise<Traversal> {
    return this.host.room.socket.call('query.explain', { ...shape, limit: MAX_STEPS });
  }

  /** In a running room: freezes the view at the frame that shows `shape` at the tick of the returned traversal. */
  private async freezeMatchingFrame(shape: Shape): Promise<Traversal> {
    const { room, stream } = this.host;
    const { editor, frameState } = this.planarView;
    const { signal } = this.lifetime;
    frameState.frozen = editor.locked = true;
    this.panel.element.classList.add('frozen');
    const history = new FrameHistory(room, frameState, signal);
    try {
      // The room's query may be touring.
      this.pinnedQuery = !stream.hasOwnQuery;
      if (this.pinnedQuery) stream.set({ query: shape });
      else stream.requestFrame();
      await history.showNewestUntil(({ ownQuery }) => ownQuery);
      // The server skips frames for a slow client, so the traversal's tick may have no frame.
      for (let attempt = 1; ; attempt++) {
        const traversal = await this.requestTraversal(shape);
        if (await history.showMatchingFrame(traversal)) return traversal;
        if (attempt < MAX_MATCH_ATTEMPTS) continue;
        if (frameState.frame)
          this.panel.note.append(` ${text.tickMismatch(frameState.frame.stats.tick, traversal.tick)}`);
        return traversal;
      }
    } finally {
      history.stopRecording();
    }
  }

  private showCell({ cell }: TraversalStep): void {
    const { camera } = this.planarView;
    const box = camera.projection.boxFromRoom(cell);
    camera.lookAt(getCenter({ kind: 'box', box }), camera.side / (CELLS_ACROSS * (box[2] - box[0])));
  }

  private close(): void {
    const { stream, signal } = this.host;
    const { editor, frameState } = this.planarView;
    this.lifetime.abort();
    // The frozen frame may be older than the last one received, and a paused room sends no further one.
    if (frameState.frozen) stream.requestFrame();
    frameState.frozen = editor.locked = false;
    frameState.overlays.delete(this.draw);
    if (this.pinnedQuery) stream.set({ query: null });
    stream.requestDraw();
    this.panel.element.remove();
    if (!signal.aborted) this.opener.focus();
  }
}

/** The focus returns to `opener` on close. */
export function explainQuery(host: SceneHost, planarView: PlanarView, opener: HTMLElement): void {
  new ExplainController(host, planarView, opener).start();
}
