import type { HttpTarget } from '../../client/http_call.ts';
import type { Room } from '../../client/room.ts';
import { RpcError } from '../../client/socket.ts';
import { getAuthHeaders } from '../../client/tokens.ts';
import { roomId } from '../../client/url.ts';
import { formatError } from '../../i18n/errors.ts';
import type { CreatedRoom, Description } from '../../protocol/types.ts';
import type { ImportOptions, UploadError, UploadReport } from '../../protocol/upload.ts';
import { openDialog } from '../../ui/dialog.ts';
import { createButton, el, prefersReducedMotion, setEnabled } from '../../ui/dom.ts';
import { delay } from '../../util/delay.ts';
import { createColumnsForm, type ImportOptionsRequest } from './columns_form.ts';
import type { LoadedFile } from './loaded_file.ts';
import { fetchLostReport } from './lost_reply.ts';
import { uploadText as text } from './messages.ts';
import { putFile, type UploadResult } from './put_file.ts';
import { createErrorDetails } from './report_view.ts';

/** `replace` is this room, with the user's confirmation that its data is discarded. */
export type Destination = 'new' | 'here' | 'replace';

const POLL_INTERVAL_MS = 1000;

/** A room whose upload failed. The number of guest rooms is limited, so the next upload reuses it. */
let spareRoom: CreatedRoom | undefined;

/** Without `newRoom`, this page's room. A controller's own token has higher limits than that of a room they create. */
function getTarget(newRoom?: CreatedRoom): HttpTarget {
  const headers = newRoom?.limits ? { Authorization: `Bearer ${newRoom.token}` } : getAuthHeaders();
  return { room: newRoom?.room ?? roomId, headers };
}

/** The dialog of one upload: destination, progress, import options and errors. */
export class UploadDialog {
  private readonly body = el('div', { class: 'step' });
  private readonly dialog: HTMLDialogElement;
  private destination: Destination = 'new';
  private lastRequest?: ImportOptionsRequest;
  private attempt?: AbortController;
  private readonly room: Room;
  private readonly file: File;
  private readonly onLoaded: (loaded: LoadedFile, newRoom?: CreatedRoom) => Promise<void>;

  constructor(room: Room, file: File, onLoaded: (loaded: LoadedFile, newRoom?: CreatedRoom) => Promise<void>) {
    this.room = room;
    this.file = file;
    this.onLoaded = onLoaded;
    this.dialog = openDialog('upload', file.name, this.body);
    this.dialog.addEventListener('close', () => this.attempt?.abort());
  }

  /** `userData` describes the data that the upload would discard. */
  showDestinationChoice(userData?: string): void {
    const createOption = (destination: Destination, label: string, hint: string, className?: string) => {
      const id = `where-${destination}`;
      const choose = createButton(label, () => this.start(destination), className);
      choose.setAttribute('aria-describedby', id);
      return el('div', { class: 'option' }, choose, el('p', { class: 'hint', id }, hint));
    };
    this.show(
      createOption('new', text.toNewRoom, text.toNewRoomHint, 'primary'),
      userData
        ? createOption('replace', text.replace, text.replaceHint(userData))
        : createOption('here', text.here, text.hereHint),
    );
  }

  start(destination: Destination): void {
    this.destination = destination;
    this.send({});
  }

  showColumnsForm(destination: Destination, request: ImportOptionsRequest): void {
    this.destination = destination;
    this.lastRequest = request;
    this.show(
      createColumnsForm(
        request,
        (options) => this.send(options),
        () => this.dialog.close(),
      ),
    );
  }

  private show(...content: HTMLElement[]): void {
    this.body.replaceChildren(...content);
    this.body.querySelector<HTMLElement>('button, select, input')?.focus({ preventScroll: true });
  }

  private async send(options: ImportOptions): Promise<void> {
    const attempt = new AbortController();
    this.attempt = attempt;
    const toNewRoom = this.destination === 'new';
    const bar = el('progress', { value: 0, 'aria-label': text.progress });
    const status = el('p', {}, text.sending(0, this.file.size));
    const limits = el('p', { class: 'hint' });
    const cancel = createButton(text.cancel, () => this.dialog.close());
    this.show(status, bar, limits, el('div', { class: 'actions' }, cancel));

    const progress = (fraction: number) => {
      bar.value = fraction;
      status.textContent = fraction < 1 ? text.sending(fraction, this.file.size) : text.reading;
      if (fraction < 1) return;
      if (!prefersReducedMotion()) bar.removeAttribute('value');
      if (toNewRoom) return;
      // The server has received the whole file, so the upload can no longer be cancelled.
      this.attempt = undefined;
      setEnabled(cancel, false);
    };
    const previous = toNewRoom ? undefined : this.room.description;
    let result = toNewRoom
      ? await this.putInNewRoom(options, progress, limits, attempt.signal)
      : await putFile(
          this.file,
          this.destination === 'replace' ? { ...options, discard: 'true' } : options,
          getTarget(),
          progress,
          attempt.signal,
        );
    const newRoom = toNewRoom ? spareRoom : undefined;
    // Unless the file was rejected, the room has it or may still load it, so the room cannot be reused.
    if (toNewRoom && (attempt.signal.aborted || !('error' in result))) spareRoom = undefined;
    if (attempt.signal.aborted) return;
    if ('error' in result) return this.showError(result.error, options, limits);
    if ('uncertainty' in result) {
      const report = await this.pollForReport(result.uncertainty, getTarget(newRoom), previous);
      if (!report || attempt.signal.aborted) return;
      result = { report };
    }
    // A modal dialog would prevent focusing the report.
    if (!newRoom) this.dialog.close();
    await this.onLoaded({ name: this.file.name, file: this.file, options, report: result.report }, newRoom);
    this.dialog.close();
  }

  private async putInNewRoom(
    options: ImportOptions,
    progress: (fraction: number) => void,
    limitsLine: HTMLElement,
    signal: AbortSignal,
  ): Promise<UploadResult> {
    const wasSpare = spareRoom !== undefined;
    try {
      spareRoom ??= await this.room.socket.call('room.create', { scene: 'points', params: { count: 0 } });
    } catch (error) {
      return { status: 0, error: { message: error instanceof RpcError ? formatError(error) : text.notSent } };
    }
    const { limits } = spareRoom;
    if (limits) limitsLine.textContent = text.guestLimits(limits);
    // If the server rejects a body midway, the browser may report only a broken connection.
    if (limits && this.file.size > limits.upload_bytes) {
      return { status: 413, error: { message: text.tooLarge(this.file.size, limits.upload_bytes) } };
    }
    if (signal.aborted) return { status: 0, error: { message: text.notSent } };
    const result = await putFile(this.file, options, getTarget(spareRoom), progress, signal);
    if (!wasSpare || !('status' in result) || result.status !== 404) return result;
    spareRoom = undefined;
    return this.putInNewRoom(options, progress, limitsLine, signal);
  }

  /** After a lost reply: reports an unknown result, and polls until the room has the file or the dialog closes. */
  private async pollForReport(
    reason: string,
    target: HttpTarget,
    previous?: Description,
  ): Promise<UploadReport | undefined> {
    const { name } = this.file;
    let report = await fetchLostReport(target, name, previous);
    if (report) return report;
    if (!this.dialog.open) this.room.requestFailed.emit(new Error(`${name}: ${text.unknownResult}. ${reason}`));
    this.show(
      el('div', { class: 'reason', role: 'alert' }, el('b', {}, text.unknownResult), el('p', {}, reason)),
      el('p', {}, text.stillChecking),
      el(
        'div',
        { class: 'actions' },
        createButton(text.ok, () => this.dialog.close(), 'primary'),
      ),
    );
    while (!report && this.dialog.open) {
      await delay(POLL_INTERVAL_MS);
      report = await fetchLostReport(target, name, previous);
    }
    return report;
  }

  private showError(error: UploadError, options: ImportOptions, limits: HTMLElement): void {
    if (!this.dialog.open) this.room.requestFailed.emit(new Error(`${this.file.name}: ${error.message}`));
    else if (error.options || Object.keys(options).length) {
      const table = error.columns ? { header: error.columns, sample: error.sample } : {};
      this.showColumnsForm(this.destination, { ...this.lastRequest, ...table, options, error });
    } else {
      const close = createButton(text.ok, () => this.dialog.close(), 'primary');
      this.show(
        ...createErrorDetails(error),
        el('p', {}, text.unchanged),
        limits,
        el('div', { class: 'actions' }, close),
      );
    }
  }
}
