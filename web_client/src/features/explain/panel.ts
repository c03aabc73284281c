import { formatNumber } from '../../i18n/format.ts';
import { createIconButton, el, hasShortcutKey, setButtonLabel, setEnabled } from '../../ui/dom.ts';
import { Emitter } from '../../util/emitter.ts';
import { clamp } from '../../util/math.ts';
import { explainText as text } from './messages.ts';
import { computeTotals, type Traversal, type TraversalStep } from './traversal.ts';

const STEP_INTERVAL_MS = 700;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** The controls and description of a traversal, and the current step index. */
export class TraversalPanel {
  readonly stepChanged = new Emitter();
  readonly element: HTMLElement;
  readonly note = el('p', { class: 'hint' });
  private traversal?: Traversal;
  private stepIndex = 0;
  private timer = 0;
  private readonly back = createIconButton('back', text.previous, () => this.goTo(this.stepIndex - 1));
  private readonly next = createIconButton('forward', text.next, () => this.goTo(this.stepIndex + 1));
  private readonly play = createIconButton('play', text.play, () => this.setPlaying(!this.timer));
  private readonly slider = el('input', { type: 'range', min: 0, 'aria-label': text.step });
  private readonly stepDescription = el('div', { class: 'step-description', 'aria-live': 'polite' });
  private readonly totals = el('div', { class: 'figures' });

  constructor(close: () => void, showCell: (step: TraversalStep) => void, signal: AbortSignal) {
    const zoom = createIconButton(
      'fit',
      text.showCell,
      () => this.traversal && showCell(this.traversal.steps[this.stepIndex]),
    );
    this.next.className = 'primary';
    this.play.className = zoom.className = 'icons-only';
    this.slider.oninput = () => this.goTo(this.slider.valueAsNumber);
    this.element = el(
      'section',
      { class: 'explain', 'aria-label': text.title },
      el('div', { class: 'heading icons-only' }, el('h2', {}, text.title), createIconButton('close', text.done, close)),
      el('div', { class: 'actions' }, this.back, this.next, this.play, zoom),
      this.slider,
      this.stepDescription,
      this.totals,
      this.note,
      el('p', { class: 'hint keys' }, text.keys),
    );

    const onKey = (event: KeyboardEvent) => {
      if (event.defaultPrevented || hasShortcutKey(event) || event.shiftKey || document.querySelector('dialog')) return;
      if (event.key === 'Escape') close();
      else if (event.key in KEY_STEPS && !(event.target instanceof HTMLInputElement)) {
        this.goTo(this.stepIndex + KEY_STEPS[event.key]);
      } else return;
      event.preventDefault();
    };
    addEventListener('keydown', onKey, { signal });
    signal.addEventListener('abort', () => this.setPlaying(false));
  }

  /** Includes the current step. */
  get visitedSteps(): TraversalStep[] {
    return this.traversal?.steps.slice(0, this.stepIndex + 1) ?? [];
  }

  focus(): void {
    this.next.focus();
  }

  show(traversal: Traversal): void {
    const isUnchanged = JSON.stringify(traversal.steps) === JSON.stringify(this.traversal?.steps);
    this.traversal = traversal;
    this.slider.max = String(traversal.steps.length - 1);
    if (!isUnchanged) this.goTo(0);
  }

  showError(message: string): void {
    this.traversal = undefined;
    this.stepDescription.replaceChildren(el('p', {}, message));
    this.totals.replaceChildren();
    this.stepChanged.emit();
  }

  private get lastIndex(): number {
    return (this.traversal?.steps.length ?? 1) - 1;
  }

  private setPlaying(playing: boolean): void {
    clearInterval(this.timer);
    this.timer = playing ? setInterval(() => this.advanceTo(this.stepIndex + 1), STEP_INTERVAL_MS) : 0;
    setButtonLabel(this.play, playing ? text.stop : text.play, playing ? 'pause' : 'play');
    // Playback is too fast for screen reader announcements.
    this.stepDescription.setAttribute('aria-live', playing ? 'off' : 'polite');
    if (playing) this.advanceTo(this.stepIndex === this.lastIndex ? 0 : this.stepIndex + 1);
  }

  private goTo(index: number): void {
    this.setPlaying(false);
    this.advanceTo(index);
  }

  private advanceTo(index: number): void {
    const { traversal, lastIndex } = this;
    const stepIndex = clamp(index, 0, lastIndex);
    this.stepIndex = stepIndex;
    if (stepIndex === lastIndex) this.setPlaying(false);
    if (!traversal) return;
    const step = traversal.steps[stepIndex];
    const position = text.position(stepIndex + 1, lastIndex + 1);
    setEnabled(this.back, stepIndex > 0);
    setEnabled(this.next, stepIndex < lastIndex);
    this.slider.valueAsNumber = stepIndex;
    this.slider.setAttribute('aria-valuetext', position);
    this.slider.style.setProperty('--filled', String(stepIndex / (lastIndex || 1)));
    const verdict = el('b', { 'data-verdict': step.verdict }, text.verdicts[step.verdict]);
    const suffix = stepIndex < lastIndex ? '' : ` ${traversal.truncated ? text.truncated : text.finished}`;
    this.stepDescription.replaceChildren(
      el('p', { class: 'step-heading' }, verdict, ` ${position} · ${text.depth(step.depth)}`),
      el('p', {}, text.reasons[step.verdict](step), suffix),
    );
    const totals = computeTotals(traversal, stepIndex);
    this.totals.replaceChildren(
      ...(['skipped', 'checked', 'found'] as const).map((name) =>
        el(
          'div',
          { class: `stat total-${name}` },
          el('span', { class: 'label' }, text.totals[name]),
          el('b', { class: 'number' }, formatNumber(totals[name])),
        ),
      ),
    );
    this.stepChanged.emit();
  }
}
