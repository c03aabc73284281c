import { formatNumber } from '../i18n/format.ts';
import { text } from '../i18n/messages.ts';
import { el } from './dom.ts';

// Hysteresis, so that a rate near a threshold does not toggle the badge.
const SLOW_BELOW = 55;
const RECOVERED_FROM = 58;

/** Shows whether the room is paused, or runs below 60 ticks a second. */
export function createTickRateBadge() {
  const element = el('p', { class: 'badge', 'data-pace': '' });
  let slow = false;
  return {
    element,
    show(paused: boolean, tickRate: number): void {
      slow = tickRate > 0 && tickRate < (slow ? RECOVERED_FROM : SLOW_BELOW);
      const rate = formatNumber(tickRate, tickRate < 10 ? 1 : 0);
      element.textContent = paused ? text.paused : slow ? text.slow(rate) : '';
    },
  };
}
