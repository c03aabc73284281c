import { formatNumber } from '../../i18n/format.ts';
import { el } from '../../ui/dom.ts';
import { tunerText as text } from './messages.ts';
import { formatCandidate } from './result_formatting.ts';
import type { Candidate } from './tune_request.ts';

function createRankLabel(candidate: Candidate, best: Candidate): HTMLElement {
  if (candidate === best) return el('small', { class: 'best' }, text.best);
  if (candidate.within_noise) return el('small', { class: 'tie', title: text.withinNoise }, text.tie);
  const ratio = candidate.total_us / best.total_us;
  return el('small', {}, `×${formatNumber(ratio, ratio < 2 ? 2 : ratio < 10 ? 1 : 0)}`);
}

/** A single-selection table of `candidates`. The first row is initially selected. */
export function createTable(candidates: Candidate[], onSelect: (candidate: Candidate) => void): HTMLElement {
  const rows = candidates.map((candidate, rank) => {
    const choice = el('input', { type: 'radio', name: 'candidate', 'aria-label': formatCandidate(candidate) });
    choice.checked = rank === 0;
    choice.onchange = () => onSelect(candidate);
    const { index, capacity, max_depth, labels } = candidate;
    const mark = candidate.default ? [el('small', {}, text.default)] : [];
    const row = el(
      'tr',
      {},
      el('td', {}, el('label', {}, choice, text.kinds[index], ...mark)),
      el('td', {}, capacity === null ? '–' : formatNumber(capacity)),
      el('td', {}, capacity === null ? '–' : String(max_depth)),
      el('td', { class: 'detail' }, labels.build),
      el('td', { class: 'detail' }, labels.query),
      el('td', { class: 'detail' }, labels.memory),
      el('td', {}, labels.total, createRankLabel(candidate, candidates[0])),
    );
    row.onclick = ({ target }) => {
      if (target !== choice) choice.click();
    };
    return row;
  });
  const { index, capacity, depth, build, query, memory } = text.columns;
  const headings = [
    ...[index, capacity, depth].map((name) => el('th', {}, name)),
    ...[build, query, memory].map((name) => el('th', { class: 'detail' }, name)),
    el('th', {}, text.total),
  ];
  const head = el('thead', {}, el('tr', {}, ...headings));
  return el(
    'div',
    { class: 'ranking' },
    el('table', { 'aria-label': text.candidates }, head, el('tbody', {}, ...rows)),
  );
}
