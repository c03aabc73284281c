import type { FrameStream } from '../client/frame_stream.ts';
import type { Room } from '../client/room.ts';
import { text } from '../i18n/messages.ts';
import type { Description } from '../protocol/types.ts';
import type { Scene, Slots } from '../scene_api/scene.ts';
import { scenes } from '../scenes/registry.ts';
import { CanvasHost } from '../ui/canvas_host.ts';
import { getElement } from '../ui/dom.ts';
import { Emitter } from '../util/emitter.ts';
import { createFreezeToggle } from './freeze_toggle.ts';

/** Mounts the view of the room's scene, replaces it when the scene changes, and unmounts it when access is lost. */
export function startSceneManager(room: Room, stream: FrameStream): Emitter<Scene> {
  const mounted = new Emitter<Scene>();
  const slots: Slots = {
    tools: getElement('tools'),
    readout: getElement('readout'),
    details: getElement('details'),
    switches: getElement('switches'),
    badges: getElement('badges'),
  };
  const blankCanvas = getElement('world').cloneNode();
  let name: string | undefined;
  let lifetime: AbortController | undefined;

  const unmountScene = () => {
    name = undefined;
    lifetime?.abort();
    stream.detach();
    for (const slot of Object.values(slots)) slot.replaceChildren();
  };

  const mountScene = async (description: Description) => {
    const focused = document.activeElement;
    unmountScene();
    name = description.scene;
    lifetime = new AbortController();
    const { signal } = lifetime;

    const scene = await scenes[name]?.load().catch(() => undefined);
    if (signal.aborted) return;
    if (!scene) return room.requestFailed.emit(new Error(text.unknownScene(name)));
    document.body.dataset.scene = name;
    document.body.classList.toggle('wide', scene.wide === true);
    const canvas = blankCanvas.cloneNode() as HTMLCanvasElement;
    getElement('world').replaceWith(canvas);
    stream.attach(
      scene.mount({ room, stream, slots, signal, canvasHost: new CanvasHost(canvas, signal) }, description),
    );
    slots.switches.append(createFreezeToggle(stream, slots.badges));
    mounted.emit(scene);
    if (!focused?.isConnected && document.activeElement === document.body) canvas.focus({ preventScroll: true });
  };

  room.descriptionChanged.listen((description) => description.scene === name || mountScene(description));
  room.stateChanged.listen(() => {
    if (room.description || name === undefined) return;
    unmountScene();
    getElement('world').replaceWith(blankCanvas.cloneNode());
    // An upload dialog stays open, since its target may be another room.
    for (const dialog of document.querySelectorAll<HTMLDialogElement>('dialog:not(.upload), dialog.report'))
      dialog.close();
  });
  return mounted;
}
