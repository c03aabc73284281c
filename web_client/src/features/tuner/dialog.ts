import type { Room } from '../../client/room.ts';
import { formatError } from '../../i18n/errors.ts';
import { openDialog } from '../../ui/dialog.ts';
import { el, setEnabled } from '../../ui/dom.ts';
import { tunerText as text } from './messages.ts';
import { formatVerdict } from './result_formatting.ts';
import { createResultsView } from './results_view.ts';
import { requestTuning, type TuneResult } from './tune_request.ts';

const MAX_QUERIES = 1e9;
const MAX_NEIGHBORS = 1000;

/** If left empty, the server selects the value, which is then shown as the placeholder. */
function createNumberInput(label: string, range: Record<string, string | number>) {
  const caption = el('span', {}, label);
  const input = el('input', { type: 'number', placeholder: text.automatic, ...range });
  return {
    element: el('label', {}, caption, input),
    caption,
    reset(): void {
      input.value = '';
      input.placeholder = text.automatic;
    },
    value: () => (input.value === '' ? undefined : input.valueAsNumber),
    showUsed(used: number): void {
      if (input.value === '') input.placeholder = `${used} (${text.automatic})`;
    },
  };
}

/** Runs `index.tune` on the room's current items. */
export function openTunerDialog(room: Room): void {
  const options = Object.entries(text.workloads).map(([value, name]) => el('option', { value }, name));
  const workloadSelect = el('select', {}, ...options);
  const size = createNumberInput(text.sizes.box, { min: 0, step: 'any', inputmode: 'decimal' });
  const neighbors = createNumberInput(text.sizes.nearest, {
    min: 1,
    max: MAX_NEIGHBORS,
    step: 1,
    inputmode: 'numeric',
  });
  const queries = createNumberInput(text.queries, { min: 1, max: MAX_QUERIES, step: 1, inputmode: 'numeric' });
  const submit = el('button', {}, text.measure);
  const form = el(
    'form',
    {},
    el('label', { class: 'workload' }, el('span', {}, text.workload), workloadSelect),
    size.element,
    neighbors.element,
    queries.element,
    submit,
  );
  const status = el('div', { class: 'verdict', role: 'status' });
  const errorMessage = el('p', { class: 'error', role: 'alert' });
  const results = el('div', { class: 'results' });
  const dialog = openDialog('tuner', text.title, form, errorMessage, status, results);

  const lifetime = new AbortController();
  let resultLifetime = new AbortController();
  let isMeasuring = false;
  let lastResult: TuneResult | undefined;
  const getWorkload = () => workloadSelect.value as TuneResult['workload'];
  dialog.addEventListener('close', () => {
    lifetime.abort();
    resultLifetime.abort();
  });
  const scene = room.description?.scene;
  room.descriptionChanged.listen((description) => description.scene === scene || dialog.close(), lifetime.signal);
  room.requestFailed.listen((error) => errorMessage.replaceChildren(formatError(error)), lifetime.signal);

  /** Shows the inputs that the selected workload has. Pairs of boxes have no size. */
  function updateInputs(): void {
    const workload = getWorkload();
    neighbors.element.hidden = workload !== 'nearest';
    size.element.hidden = workload === 'nearest' || (workload === 'pairs' && lastResult?.boxes === true);
    size.caption.textContent = lastResult?.geographic ? text.inDegrees(text.sizes[workload]) : text.sizes[workload];
  }

  function show(result: TuneResult): void {
    lastResult = result;
    updateInputs();
    size.showUsed(result.query_size);
    neighbors.showUsed(result.k);
    queries.showUsed(result.queries);
    const { winner, comparison } = formatVerdict(result);
    status.replaceChildren(el('p', { 'data-tuner': 'verdict' }, el('strong', {}, winner), ' ', comparison));
    resultLifetime.abort();
    resultLifetime = new AbortController();
    results.replaceChildren(...createResultsView(room, result, resultLifetime.signal));
  }

  /** The previous result stays visible but dimmed, so that the dialog keeps its size. It is restored on failure. */
  async function measure(): Promise<void> {
    if (isMeasuring) return;
    const previousStatus = [...status.children];
    setMeasuring(true);
    errorMessage.replaceChildren();
    status.replaceChildren(el('p', {}, text.measuring), el('div', { class: 'busy-indicator' }));
    try {
      show(
        await requestTuning(
          { workload: getWorkload(), query_size: size.value(), k: neighbors.value(), queries: queries.value() },
          lifetime.signal,
        ),
      );
    } catch (error) {
      status.replaceChildren(...previousStatus);
      errorMessage.replaceChildren((error as Error).message);
    }
    setMeasuring(false);
  }

  function setMeasuring(value: boolean): void {
    isMeasuring = results.inert = workloadSelect.disabled = value;
    setEnabled(submit, !value);
  }

  workloadSelect.onchange = () => {
    for (const input of [size, neighbors, queries]) input.reset();
    updateInputs();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    measure();
  };
  updateInputs();
  measure();
}
