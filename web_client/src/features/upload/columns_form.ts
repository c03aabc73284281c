import type { ImportOptions, ItemsReport, TablePreview, UploadError } from '../../protocol/upload.ts';
import { createButton, el } from '../../ui/dom.ts';
import { uploadText as text } from './messages.ts';
import { createErrorDetails } from './report_view.ts';

const COLUMN_OPTIONS = ['x', 'y', 'id', 'time'] as const;
const ENCODINGS = ['utf-16', 'windows-1252', 'windows-1250', 'windows-1251', 'cp949', 'shift_jis', 'gb18030', 'big5'];

export interface ImportOptionsRequest extends TablePreview {
  /** The options of the last attempt. */
  options: ImportOptions;
  /** The error of that attempt, or else its report. */
  error?: UploadError;
  report?: ItemsReport;
}

type FieldName = keyof typeof text.fields;

function createSelect(
  name: FieldName,
  blank: string,
  choices: [value: string, label: string][],
  value = '',
): HTMLElement {
  const options = [['', blank], ...choices].map(([value, label]) => el('option', { value }, label));
  const element = el('select', { name }, ...options);
  element.value = choices.some(([choice]) => choice === value) ? value : '';
  return element;
}

function createColumnInput(
  name: (typeof COLUMN_OPTIONS)[number],
  { header, options, report }: ImportOptionsRequest,
): HTMLElement {
  const found = !options[name] && report?.columns[name];
  const blank = name === 'time' ? text.none : found ? `${text.automatic} (${found})` : text.automatic;
  if (!header?.length) return el('input', { name, placeholder: blank, value: options[name], autocomplete: 'off' });
  const names = header.filter(Boolean).map((column): [string, string] => [column, column]);
  return createSelect(name, blank, names, options[name]);
}

function createEncodingInput(value?: string): HTMLElement {
  const list = el('datalist', { id: 'encodings' }, ...ENCODINGS.map((value) => el('option', { value })));
  const attributes = { name: 'encoding', list: list.id, placeholder: 'UTF-8', value, autocomplete: 'off' };
  return el('div', {}, el('input', attributes), list);
}

function createSampleTable({ header, sample }: TablePreview): HTMLElement[] {
  if (!header || !sample?.length) return [];
  const head = el('tr', {}, ...header.map((name) => el(name ? 'th' : 'td', {}, name)));
  const rows = sample.map((cells) => el('tr', {}, ...cells.map((cell) => el('td', {}, cell))));
  const table = el('table', {}, el('thead', {}, head), el('tbody', {}, ...rows));
  return [el('div', { class: 'sample', tabindex: 0, role: 'group', 'aria-label': text.sample }, table)];
}

/** One button for each of the option sets in `error.choices`. */
function createSuggestions(
  { options, error }: ImportOptionsRequest,
  send: (options: ImportOptions) => void,
): HTMLElement[] {
  const buttons = (error?.choices ?? []).map((choice) => {
    const entries = Object.entries(choice).map(([name, value]) => [name, String(value)]);
    const label = entries.map((entry) => entry.join(' = ')).join(', ');
    return createButton(label, () => send({ ...options, ...Object.fromEntries(entries) }));
  });
  return buttons.length ? [el('div', { class: 'suggestions' }, el('span', {}, text.suggested), ...buttons)] : [];
}

/** The form for a file's import options. */
export function createColumnsForm(
  request: ImportOptionsRequest,
  send: (options: ImportOptions) => void,
  cancel: () => void,
): HTMLElement {
  const { options, error, report } = request;
  // A feature's position is its geometry.
  const columnOptions = COLUMN_OPTIONS.slice(report?.format === 'geojson' ? 2 : 0);
  const inputs: Partial<Record<FieldName, HTMLElement>> = {
    ...Object.fromEntries(columnOptions.map((name) => [name, createColumnInput(name, request)])),
    geographic: createSelect('geographic', text.automatic, Object.entries(text.geographic), options.geographic),
    encoding: createEncodingInput(options.encoding),
  };
  // These two options are rarely needed, so they are shown only if set, or if the server's error names them.
  const isRequested = (name: string) => error?.options?.includes(name) ?? false;
  for (const name of ['decimal', 'format'] as const) {
    if (isRequested(name) || options[name]) {
      inputs[name] = createSelect(name, text.automatic, Object.entries(text[name]), options[name]);
    }
  }
  const fields = Object.entries(inputs).map(([name, input]) => {
    const id = `option-${name}`;
    (input.querySelector('input') ?? input).id = id;
    const label = el('label', { for: id }, text.fields[name as FieldName]);
    return el('div', { class: isRequested(name) ? 'requested' : undefined }, label, input);
  });

  const form = el(
    'form',
    { class: 'columns' },
    ...(error ? createErrorDetails(error) : []),
    ...createSuggestions(request, send),
    ...createSampleTable(request),
    el('div', { class: 'options' }, ...fields),
    el('p', { class: 'hint' }, text.timeHint),
    el('div', { class: 'actions' }, el('button', { class: 'primary' }, text.load), createButton(text.cancel, cancel)),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const entries = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    send(Object.fromEntries(entries.filter(([, value]) => value)));
  };
  return form;
}
