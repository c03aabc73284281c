import type { Room } from '../../client/room.ts';
import { getPageUrl, roomId } from '../../client/url.ts';
import type { CreatedRoom } from '../../protocol/types.ts';
import type { ItemsReport } from '../../protocol/upload.ts';
import { openDialog } from '../../ui/dialog.ts';
import { createButton, el } from '../../ui/dom.ts';
import { showToast } from '../../ui/toast.ts';
import type { LoadedFile } from './loaded_file.ts';
import { uploadText as text } from './messages.ts';
import { storeUpload, takeStoredUpload } from './pending_upload_store.ts';
import { dismissCard, showCard } from './report_card.ts';
import { createReportDetails, formatHeadline } from './report_view.ts';
import { UploadDialog } from './upload_dialog.ts';

/** The last file that this page uploaded to its room. */
let lastLoaded: LoadedFile | undefined;

/** Describes the data that a scene change would discard, if any. */
function describeUserData({ description }: Room): string | undefined {
  if (!description?.holds_user_data) return undefined;
  return description.data ? text.roomItems(description.data.count) : text.roomImage;
}

function startUpload(room: Room, file: File): UploadDialog {
  dismissCard();
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
  return new UploadDialog(room, file, async (loaded, newRoom) =>
    newRoom ? navigateToRoom(newRoom, loaded) : showLoadedFile(room, loaded),
  );
}

async function navigateToRoom({ room, token, limits }: CreatedRoom, loaded: LoadedFile): Promise<void> {
  await storeUpload(room, { ...loaded, limits });
  const url = getPageUrl(room);
  url.hash = `token=${encodeURIComponent(token)}&loaded=1`;
  location.assign(url);
}

function showLoadedFile(room: Room, loaded: LoadedFile): void {
  lastLoaded = loaded;
  showCard(room, loaded, (report) => chooseColumns(room, loaded.name, report));
}

export function openFiles(room: Room, files: File[]): void {
  if (files.length > 1) showToast(text.oneFile(files.length));
  else if (room.state !== 'live') showToast(text.notConnected);
  else if (files.length && room.canControl) startUpload(room, files[0]).showDestinationChoice(describeUserData(room));
  else if (files.length) startUpload(room, files[0]).start('new');
}

/** Shows the report of the file for which this room was created. */
export async function showStoredUpload(room: Room): Promise<void> {
  const loaded = await takeStoredUpload(roomId);
  if (loaded) showLoadedFile(room, loaded);
}

/** Uploads the room's file again with other options. The server keeps no file, so the user may have to reselect it. */
export function chooseColumns(room: Room, name: string, report: ItemsReport): void {
  const known = lastLoaded?.name === name ? lastLoaded : undefined;
  const showForm = (file: File) => {
    const { header, sample, columns } = report;
    // Without these options the upload would lose its time series.
    const timeOptions = columns.time ? { time: columns.time, id: columns.id ?? '' } : undefined;
    const request = { header, sample, report, options: known?.options ?? timeOptions ?? {} };
    startUpload(room, file).showColumnsForm(room.canControl ? 'here' : 'new', request);
  };
  if (known?.file) showForm(known.file);
  else {
    const picker = el('input', { type: 'file' });
    picker.onchange = () => {
      const files = [...(picker.files ?? [])];
      if (files[0]?.name === name) showForm(files[0]);
      else openFiles(room, files);
    };
    openDialog('upload', name, el('label', { class: 'step' }, text.pickAgain, picker));
  }
}

export function showReport(name: string, report: ItemsReport): void {
  dismissCard();
  openDialog('upload report', name, el('p', {}, formatHeadline(report)), ...createReportDetails(report));
}

export async function showDiscardDialog(room: Room): Promise<boolean> {
  const userData = describeUserData(room);
  if (!userData) return true;
  const keep = createButton(text.keep, () => dialog.close(), 'primary');
  const discard = createButton(text.discard, () => dialog.close('discard'));
  const actions = el('div', { class: 'actions' }, keep, discard);
  const dialog = openDialog('', text.discardTitle, el('p', {}, text.discardHint(userData)), actions);
  keep.focus();
  return new Promise((resolve) => dialog.addEventListener('close', () => resolve(dialog.returnValue === 'discard')));
}
