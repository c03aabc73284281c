import { formatCompact, formatNumber } from '../i18n/format.ts';
import { text } from '../i18n/messages.ts';
import type { ChoiceSchema, NumberSchema, Value } from '../protocol/types.ts';
import { createButton, el } from './dom.ts';
import { findNearestStop, getSliderStops } from './slider_stops.ts';
import { showToast } from './toast.ts';

export interface Field {
  element: HTMLElement;
  show(value: Value): void;
}

/** A parameter's translated text. Missing entries default to the schema's. */
export interface ParamText {
  label: string;
  hint?: string;
  choices?: Record<string, string>;
}

export interface FieldSpec extends ParamText {
  name: string;
  presets?: number[];
  /** Whether the value is client-local, and not a parameter of the room. */
  isLocal?: boolean;
}

type ChangeHandler = (value: Value) => void;

function getInputAttributes({ name, hint, isLocal }: FieldSpec) {
  return { 'data-param': isLocal ? undefined : name, 'aria-describedby': hint && `hint-${name}` };
}

function createHint({ name, hint }: FieldSpec): HTMLElement[] {
  return hint ? [el('p', { class: 'hint', id: `hint-${name}` }, hint)] : [];
}

export function createSwitchField(spec: FieldSpec, onChange: ChangeHandler): Field {
  const input = el('input', { type: 'checkbox', role: 'switch', ...getInputAttributes(spec) });
  input.onchange = () => onChange(input.checked);
  return {
    element: el('div', { class: 'field' }, el('label', { class: 'row' }, spec.label, input), ...createHint(spec)),
    show(value) {
      input.checked = value === true;
    },
  };
}

export function createChoiceField(
  spec: FieldSpec,
  { choices }: Pick<ChoiceSchema, 'choices'>,
  onChange: ChangeHandler,
): Field {
  const inputs = choices.map((value) =>
    el('input', { type: 'radio', name: spec.name, value, ...getInputAttributes(spec) }),
  );
  for (const input of inputs) input.onchange = () => onChange(input.value);
  const options = inputs.map((input) => el('label', {}, input, spec.choices?.[input.value] ?? input.value));
  const segments = el('div', { class: 'segments' }, ...options);
  return {
    element: el('fieldset', { class: 'field' }, el('legend', {}, spec.label), segments, ...createHint(spec)),
    show(value) {
      for (const input of inputs) input.checked = input.value === value;
    },
  };
}

/** A text input for a number. The server validates the range. */
function createNumberInput(spec: FieldSpec, { type }: NumberSchema, onChange: ChangeHandler) {
  const element = el('input', { class: 'exact', inputmode: type === 'integer' ? 'numeric' : 'decimal' });
  let shown = '';
  let isEditing = false;
  element.autocomplete = 'off';
  element.onfocus = () => element.select();
  element.oninput = () => {
    isEditing = true;
  };
  element.onchange = element.onblur = () => {
    if (!isEditing) return;
    isEditing = false;
    // A comma is a thousands separator in an integer, and a decimal separator otherwise.
    const typed = element.value.replace(/\s/g, '').replaceAll(',', type === 'integer' ? '' : '.');
    element.value = shown;
    if (typed && Number.isFinite(Number(typed))) onChange(Number(typed));
    else showToast(text.notANumber(spec.label));
  };
  const show = (value: Value) => {
    shown = formatNumber(Number(value));
    if (!isEditing && element.value !== shown) element.value = shown;
  };
  return { element, show };
}

function createSlider(stops: number[], onChange: ChangeHandler) {
  const element = el('input', { type: 'range', min: 0, max: stops.length - 1 });
  let latest = 0;
  let isDragging = false;
  const show = (value: Value) => {
    latest = Number(value);
    if (!isDragging) element.valueAsNumber = findNearestStop(stops, latest);
    element.setAttribute('aria-valuetext', formatNumber(isDragging ? stops[element.valueAsNumber] : latest));
    element.style.setProperty('--filled', String(element.valueAsNumber / (stops.length - 1)));
  };
  element.oninput = () => onChange(stops[element.valueAsNumber]);

  // Remote changes are deferred until the drag ends. Touch events are used, since a scroll cancels pointer events.
  const dragUntil = (endEvents: string[]) => () => {
    isDragging = true;
    const listening = new AbortController();
    const release = () => {
      listening.abort();
      isDragging = false;
      show(latest);
    };
    for (const endEvent of endEvents) addEventListener(endEvent, release, { signal: listening.signal });
  };
  element.addEventListener('mousedown', dragUntil(['mouseup', 'contextmenu']));
  element.addEventListener('touchstart', dragUntil(['touchend', 'touchcancel']), { passive: true });
  return { element, show };
}

function createPresetButtons(values: number[], onChange: ChangeHandler): Field {
  const buttons = values.map((value) => createButton(formatCompact(value), () => onChange(value)));
  return {
    element: el('div', { class: 'presets' }, ...buttons),
    show(value) {
      for (const [i, preset] of buttons.entries()) preset.setAttribute('aria-pressed', String(values[i] === value));
    },
  };
}

export function createNumberField(spec: FieldSpec, schema: NumberSchema, onChange: ChangeHandler): Field {
  const stops = getSliderStops(schema);
  const presets = spec.presets?.filter((value) => value >= schema.min && value <= schema.max);
  const exact = createNumberInput(spec, schema, onChange);
  const range = stops.length ? createSlider(stops, onChange) : undefined;
  const extras = [range, presets && createPresetButtons(presets, onChange)].filter((part) => part !== undefined);

  const id = `param-${spec.name}`;
  for (const [name, value] of Object.entries({ id, ...getInputAttributes(spec) })) {
    if (value) (range ?? exact).element.setAttribute(name, value);
  }
  if (range) exact.element.setAttribute('aria-label', text.exact(spec.label));
  const row = el('div', { class: 'row' }, el('label', { for: id }, spec.label), exact.element);
  return {
    element: el('div', { class: 'field' }, row, ...extras.map((part) => part.element), ...createHint(spec)),
    show(value) {
      for (const part of [exact, ...extras]) part.show(value);
    },
  };
}
