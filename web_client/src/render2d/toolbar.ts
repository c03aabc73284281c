import type { Room } from '../client/room.ts';
import { formatCompact, formatNumber } from '../i18n/format.ts';
import { text } from '../i18n/messages.ts';
import { MAX_NEAREST } from '../protocol/types.ts';
import { createIconButton, el, setButtonLabel, setEnabled } from '../ui/dom.ts';
import type { IconName } from '../ui/icons.ts';
import type { Camera } from './camera.ts';
import type { QueryEditor } from './query_editor.ts';

const KINDS = ['box', 'circle', 'nearest'] as const;

/** The button that resets the query to the scene's default. */
export interface ResetButton {
  icon: IconName;
  label: string;
}

export function createQueryTools(room: Room, editor: QueryEditor, { icon, label }: ResetButton): HTMLElement {
  const tools = KINDS.map((kind) => createIconButton(kind, text.tools[kind], () => editor.selectKind(kind)));
  const k = el('input', { type: 'number', min: 1, max: MAX_NEAREST, 'aria-label': text.neighbours });
  k.oninput = () => k.value && k.validity.valid && editor.setK(k.valueAsNumber);
  k.onchange = () => {
    editor.setK(k.valueAsNumber || editor.k);
    k.value = String(editor.k);
  };
  const kField = el('label', { class: 'k' }, 'k', k);
  const reset = createIconButton(icon, label, () => editor.reset());

  const update = () => {
    const kind = editor.query?.kind;
    for (const [i, tool] of tools.entries()) tool.setAttribute('aria-pressed', String(KINDS[i] === kind));
    kField.hidden = kind !== 'nearest';
    if (document.activeElement !== k) k.value = String(editor.k);
    setButtonLabel(reset, room.canControl ? label : text.roomQuery);
    setEnabled(reset, editor.isOverridden);
  };
  editor.changed.listen(update);
  update();
  const group = el('div', { class: 'button-group', role: 'group', 'aria-label': text.queryShape }, ...tools);
  return el('div', { class: 'tool-set' }, group, kField, reset);
}

export function createZoomTools(camera: Camera): HTMLElement {
  const zoomOut = createIconButton('minus', text.zoomOut, () => camera.zoomBy(0.5));
  const zoomIn = createIconButton('plus', text.zoomIn, () => camera.zoomBy(2));
  const fit = createIconButton('fit', text.wholeWorld, () => camera.fit());
  const level = el('span', { class: 'zoom-level' });
  const update = () => {
    setEnabled(zoomOut, camera.zoom > 1);
    setEnabled(fit, camera.zoom > 1);
    setEnabled(zoomIn, camera.zoom < camera.maxZoom);
    level.textContent = `${camera.zoom > 99_999 ? formatCompact(camera.zoom) : formatNumber(camera.zoom, camera.zoom < 10 ? 1 : 0)}×`;
  };
  camera.moved.listen(update);
  update();
  return el('div', { class: 'tool-set' }, level, el('div', { class: 'button-group icons-only' }, zoomOut, zoomIn, fit));
}
