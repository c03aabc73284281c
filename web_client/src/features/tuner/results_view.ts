import type { Room } from '../../client/room.ts';
import { text as common } from '../../i18n/messages.ts';
import { createCopyButton } from '../../ui/clipboard.ts';
import { createButton, el } from '../../ui/dom.ts';
import { createChart } from './chart.ts';
import { tunerText as text } from './messages.ts';
import { formatCandidate, formatConditions } from './result_formatting.ts';
import { createTable } from './table.ts';
import { type Candidate, getMaxDepth, type TuneResult, toRoomParams } from './tune_request.ts';

/** The button that applies the selected candidate, or else the fastest one that the room supports. */
function createApplyControl(room: Room, candidates: Candidate[], signal: AbortSignal) {
  const note = el('p', { class: 'hint' });
  const apply = createButton(text.apply, () => {}, 'primary');
  let selected = candidates[0];

  function update(): void {
    const { description } = room;
    if (!description) return;
    const target = [selected, ...candidates].find((candidate) => toRoomParams(candidate, description)) ?? selected;
    const params = toRoomParams(target, description) ?? {};
    const isApplied = Object.entries(params).every(([name, value]) => description.params[name] === value);
    apply.textContent = isApplied ? text.applied : text.apply;
    apply.disabled = !room.canControl;
    apply.classList.toggle('primary', room.canControl && !isApplied);
    apply.onclick = () => room.setParams(params);
    const notes = target === selected ? [] : [text.instead(formatCandidate(target))];
    if (Number(params.max_depth) < getMaxDepth(target)) notes.push(text.shallower(Number(params.max_depth)));
    note.textContent = room.canControl ? notes.join(' ') : text.needsControl;
  }
  room.descriptionChanged.listen(update, signal);

  return {
    element: el('div', { class: 'apply-control' }, note, apply),
    select(candidate: Candidate): void {
      selected = candidate;
      update();
    },
  };
}

/** The chart, the table, and the code snippet and Apply button for the selected row. */
export function createResultsView(room: Room, result: TuneResult, signal: AbortSignal): HTMLElement[] {
  const { candidates } = result;
  const chart = createChart(candidates, signal);
  const applyControl = createApplyControl(room, candidates, signal);
  const header = el('span');
  const line = el('code', { 'data-tuner': 'code' });
  const copy = createCopyButton(line);

  function select(candidate: Candidate): void {
    header.textContent = `#include <${candidate.header}>`;
    line.textContent = candidate.code;
    copy.textContent = common.copy;
    chart.highlight(candidate);
    applyControl.select(candidate);
  }
  select(candidates[0]);

  return [
    el('div', { class: 'measurements' }, chart.element, createTable(candidates, select)),
    el('p', { class: 'hint' }, formatConditions(result)),
    el('div', { class: 'snippet', role: 'group', 'aria-label': text.code }, el('pre', {}, header, line), copy),
    applyControl.element,
  ];
}
