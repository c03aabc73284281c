// The file picker and drop target, which are in the first load. The other upload modules load on demand.
import type { Room } from '../../client/room.ts';
import { takeFragment } from '../../client/url.ts';
import { selectTranslation } from '../../i18n/language.ts';
import { el, getElement } from '../../ui/dom.ts';
import { createIcon } from '../../ui/icons.ts';
import { loadModule } from '../../ui/load_module.ts';

const ACCEPTED_EXTENSIONS = '.csv,.tsv,.txt,.geojson,.json,.png';

const text = selectTranslation(
  { open: 'Open file', drop: 'Drop a CSV, TSV, GeoJSON or JSON file, or a PNG of heights' },
  { open: '파일 열기', drop: 'CSV, TSV, GeoJSON, JSON 파일이나 높이 PNG를 놓으세요' },
);

const picker = el('input', { type: 'file', accept: ACCEPTED_EXTENSIONS });
export const loadUploadController = () => loadModule(import('./upload_controller.ts'));

/** Opens the file picker. Browsers allow that only during a click. */
export function chooseFile(accept = ACCEPTED_EXTENSIONS): void {
  picker.accept = accept;
  picker.click();
}

/**
 * Asks before a change that would lose the room's data. Returns the value for `discard` of `scene.set`, which is true
 * only if the viewer has confirmed it, or undefined if they keep the data.
 */
export async function confirmDiscard(room: Room): Promise<boolean | undefined> {
  if (!room.description?.holds_user_data) return false;
  return (await (await loadUploadController())?.showDiscardDialog(room)) || undefined;
}

function listenToDrops(onFiles: (files: File[]) => void): void {
  const dropOverlay = el('div', { class: 'drop-overlay' }, createIcon('open'), text.drop);
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files');
  // dragenter and dragleave fire for each element that the pointer crosses.
  let depth = 0;
  addEventListener('dragenter', (event) => hasFiles(event) && ++depth && document.body.append(dropOverlay));
  addEventListener('dragleave', (event) => hasFiles(event) && --depth <= 0 && dropOverlay.remove());
  addEventListener('dragover', (event) => hasFiles(event) && event.preventDefault());
  addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    depth = 0;
    dropOverlay.remove();
    onFiles([...(event.dataTransfer?.files ?? [])]);
  });
}

export function mountUpload(room: Room): void {
  const onFiles = async (files: File[]) => (await loadUploadController())?.openFiles(room, files);
  const label = el('label', { class: 'button' }, createIcon('open'), el('span', {}, text.open), picker);
  picker.onclick = (event) => {
    if (event.isTrusted) picker.accept = ACCEPTED_EXTENSIONS;
  };
  picker.onchange = () => {
    onFiles([...(picker.files ?? [])]);
    // Otherwise selecting the same file again fires no change event.
    picker.value = '';
  };
  getElement('actions').prepend(label);
  listenToDrops(onFiles);
  if (!takeFragment('loaded')) return;
  const subscription = new AbortController();
  room.descriptionChanged.listen(async () => {
    subscription.abort();
    (await loadUploadController())?.showStoredUpload(room);
  }, subscription.signal);
}
