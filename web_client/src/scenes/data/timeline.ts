import { Coalescer } from '../../client/coalescer.ts';
import type { Room } from '../../client/room.ts';
import type { CallParams, TimeRange } from '../../protocol/types.ts';
import { createIconButton, el, setButtonLabel } from '../../ui/dom.ts';
import { clamp } from '../../util/math.ts';
import { dataText as text } from './messages.ts';
import { createTimeFormatter } from './units.ts';

const SLIDER_STEPS = 500;

/** The playback position of a time series, with a slider to seek. */
export class Timeline {
  readonly element: HTMLElement;
  private readonly slider = el('input', { type: 'range', min: 0, max: SLIDER_STEPS, 'aria-label': text.time });
  private readonly label = el('span', { class: 'time' });
  private readonly toggle: HTMLButtonElement;
  private readonly seeks: Coalescer<CallParams<'sim.seek'>>;
  private range: TimeRange | null = null;
  private format: (time: number) => string = String;
  private time = 0;
  private paused = false;
  private isDragging = false;
  private readonly room: Room;

  constructor(room: Room, signal: AbortSignal) {
    this.room = room;
    this.seeks = new Coalescer((params) => room.tryCall('sim.seek', params));
    this.toggle = createIconButton('pause', text.pauseRows, () =>
      this.runIfController(() => room.tryCall(this.paused ? 'sim.resume' : 'sim.pause')),
    );
    this.slider.oninput = () => this.runIfController(() => this.seek(this.slider.valueAsNumber / SLIDER_STEPS));
    this.slider.onpointerdown = () => {
      this.isDragging = true;
    };
    const endDrag = () => {
      if (!this.isDragging) return;
      this.isDragging = false;
      if (!room.canControl) this.show(this.time, this.paused);
    };
    for (const type of ['pointerup', 'pointercancel']) addEventListener(type, endDrag, { signal });
    this.element = el('div', { class: 'timeline icons-only', hidden: '' }, this.toggle, this.slider, this.label);
  }

  setRange(range: TimeRange | null): void {
    if (JSON.stringify(range) === JSON.stringify(this.range)) return;
    this.range = range;
    this.element.hidden = !range;
    if (!range) return;
    this.format = createTimeFormatter(range);
    // A change of the label's width would move the slider during a drag.
    const longest = Math.max(
      ...[0, 0.333, 0.777, 1].map((fraction) => this.format(this.interpolateTime(range, fraction)).length),
    );
    this.label.style.minWidth = `${longest}ch`;
    this.show(this.time, this.paused);
  }

  show(time: number, paused: boolean): void {
    this.time = time;
    this.paused = paused;
    const { range, slider } = this;
    if (!range) return;
    const shown = clamp(time, range.from, range.to);
    // The operands are halved, since their differences may overflow.
    const fraction = (shown / 2 - range.from / 2) / (range.to / 2 - range.from / 2) || 0;
    if (!this.isDragging && !this.seeks.isBusy) slider.valueAsNumber = SLIDER_STEPS * fraction;
    slider.style.setProperty('--filled', String(slider.valueAsNumber / SLIDER_STEPS));
    const timeText = this.format(shown);
    if (timeText !== this.label.textContent) {
      this.label.textContent = timeText;
      slider.setAttribute('aria-valuetext', timeText);
    }
    setButtonLabel(this.toggle, paused ? text.playRows : text.pauseRows, paused ? 'play' : 'pause');
  }

  private interpolateTime({ from, to }: TimeRange, fraction: number): number {
    return clamp(from * (1 - fraction) + to * fraction, from, to);
  }

  /** Pauses first, so that playback stays at the selected time. */
  private seek(fraction: number): void {
    if (!this.range) return;
    if (!this.paused && !this.seeks.isBusy) this.room.tryCall('sim.pause');
    this.seeks.push({ time: this.interpolateTime(this.range, fraction) });
  }

  private runIfController(action: () => void): void {
    if (this.room.canControl) action();
    else {
      this.room.controlDenied.emit({});
      this.show(this.time, this.paused);
    }
  }
}
