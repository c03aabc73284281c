import type { Room } from '../../client/room.ts';
import { text } from '../../i18n/messages.ts';
import type { Share } from '../../protocol/types.ts';
import { createCopyButton } from '../../ui/clipboard.ts';
import { openDialog } from '../../ui/dialog.ts';
import { el, renderInlineCode } from '../../ui/dom.ts';
import { getShareParams, hasToken, subscribeToShare } from './share_link.ts';

/** The white margin that scanners need, in modules. */
const QUIET_ZONE = 4;

/** One pixel for each module; the style sheet enlarges it without smoothing. */
function createQrCode(rows: string[]): HTMLCanvasElement {
  const side = rows.length + 2 * QUIET_ZONE;
  const canvas = el('canvas', { class: 'qr', width: side, height: side, role: 'img', 'aria-label': text.qrCode });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.fillStyle = '#fff';
  context.fillRect(0, 0, side, side);
  context.fillStyle = '#0a1020';
  for (const [y, row] of rows.entries()) {
    for (const [x, module] of [...row].entries()) {
      if (module === '1') context.fillRect(x + QUIET_ZONE, y + QUIET_ZONE, 1, 1);
    }
  }
  return canvas;
}

export async function showShareDialog(room: Room): Promise<void> {
  const firstShare = await room.tryCall('room.share', getShareParams());
  if (!firstShare || document.querySelector('dialog')) return;
  document.querySelector('.lockout')?.remove();
  const link = el('input', { readonly: '', 'aria-label': text.link });
  const changeNote = el('p', { class: 'link-change', role: 'status' });
  const reachNote = el('p');
  const tokenNote = el('p', {}, text.linkHasToken);
  const copy = createCopyButton(link, 'primary');
  let qr = el('canvas');
  const dialog = openDialog(
    'share-dialog',
    text.shareTitle,
    qr,
    el('div', { class: 'notes' }, changeNote, reachNote, tokenNote),
    el('div', { class: 'actions' }, link, copy),
  );

  const showShare = (share: Share) => {
    if (share.url === link.value) return;
    if (link.value) changeNote.textContent = text.linkChanged;
    link.value = share.url;
    const previousQr = qr;
    qr = createQrCode(share.qr);
    previousQr.replaceWith(qr);
    copy.textContent = text.copy;
    reachNote.className = share.reach === 'network' ? '' : 'warning';
    reachNote.replaceChildren(...renderInlineCode(text.reach[share.reach]));
    tokenNote.hidden = !hasToken(share);
  };
  showShare(firstShare);
  const lifetime = new AbortController();
  dialog.addEventListener('close', () => lifetime.abort());
  subscribeToShare(room, showShare, () => true, lifetime.signal);
}
