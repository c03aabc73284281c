import type { Room } from '../../client/room.ts';
import { chooseFile, loadUploadController } from '../../features/upload/file_input.ts';
import type { DataDescription } from '../../protocol/types.ts';
import { getItemsReport } from '../../protocol/upload.ts';
import { createButton, el, renderInlineCode } from '../../ui/dom.ts';
import { createIcon } from '../../ui/icons.ts';
import { dataText as text } from './messages.ts';

/** The placeholder that a room without items shows. */
export function createEmptyState(): HTMLElement {
  return el(
    'div',
    { class: 'empty-state' },
    createIcon('open'),
    el('h2', {}, text.welcomeTitle),
    el('p', {}, text.welcome),
    createButton(text.chooseFile, () => chooseFile(), 'primary'),
    el('p', { class: 'hint' }, ...renderInlineCode(text.welcomeScripts)),
  );
}

/** Shows the items' source, with buttons for a file's report and columns. */
export function createSourcePanel(room: Room, data: DataDescription): HTMLElement[] {
  const { source, name } = data;
  const report = getItemsReport(data);
  if (source === 'live') return [el('p', { class: 'hint' }, text.live)];
  // Only a controller gets the name and the report.
  if (!report) return source === 'file' ? [el('p', { class: 'hint' }, text.unnamed)] : [];
  const title = name || text.unnamed;
  const rejected = report.rejected ? [el('p', { class: 'error' }, text.rejected(report.rejected))] : [];
  return [
    el('h2', { title }, title),
    ...rejected,
    el(
      'div',
      { class: 'presets' },
      createButton(text.report, async () => (await loadUploadController())?.showReport(title, report)),
      createButton(text.columns, async () => (await loadUploadController())?.chooseColumns(room, title, report)),
    ),
  ];
}
