// The report on a file that was just loaded, above the controls.
import type { Room } from '../../client/room.ts';
import { text as common } from '../../i18n/messages.ts';
import type { ItemsReport } from '../../protocol/upload.ts';
import { createButton, createIconButton, el, getElement } from '../../ui/dom.ts';
import type { LoadedFile } from './loaded_file.ts';
import { uploadText as text } from './messages.ts';
import { createReportDetails, formatHeadline } from './report_view.ts';

const card = el('section', { class: 'card report', tabindex: -1, 'aria-label': text.report });
/** Aborts when the card is dismissed. */
let lifetime = new AbortController();

export function dismissCard(): void {
  if (card.contains(document.activeElement)) getElement('actions').querySelector('input')?.focus();
  card.remove();
  lifetime.abort();
}

export function showCard(room: Room, loaded: LoadedFile, chooseColumns: (report: ItemsReport) => void): void {
  dismissCard();
  lifetime = new AbortController();
  const { name, report, limits } = loaded;
  const close = createIconButton('close', common.close, dismissCard);
  const columns = report.ids ? [createButton(text.chooseColumns, () => chooseColumns(report))] : [];
  card.replaceChildren(
    el('div', { class: 'heading icons-only' }, el('h2', {}, formatHeadline(report), ' ', el('small', {}, name)), close),
    ...createReportDetails(report),
    ...(limits ? [el('p', { class: 'hint' }, text.guestLimits(limits))] : []),
    el('div', { class: 'actions' }, ...columns),
  );
  getElement('actions').after(card);
  card.focus();
  card.scrollIntoView({ block: 'nearest' });
  // The description may arrive after the reply. Once it has named this file, any other dismisses the card.
  const showsFile = ({ description }: Room) =>
    report.ids ? description?.data?.name === name : description?.scene === 'terrain';
  let hasSeenFile = showsFile(room);
  room.descriptionChanged.listen(() => {
    if (showsFile(room)) hasSeenFile = true;
    else if (hasSeenFile) dismissCard();
  }, lifetime.signal);
}
