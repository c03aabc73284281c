import { chooseFile, confirmDiscard } from '../../features/upload/file_input.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { createButton, createIconButton, el } from '../../ui/dom.ts';
import { terrainText as text } from './messages.ts';

/** Shows whether the heights come from noise or an image, with a button to switch. */
export function mountHeightmapSourceControl({ room, slots, signal }: SceneHost): void {
  const source = el('p', { class: 'hint' });
  const noiseButton = createButton(text.useNoise, async () => {
    if (!room.canControl) return room.controlDenied.emit({});
    const discard = await confirmDiscard(room);
    if (discard !== undefined) room.setScene('terrain', discard);
  });
  const fileButton = createIconButton('open', text.choosePng, () => chooseFile('.png'));
  slots.switches.append(
    el('div', { class: 'field height-source' }, el('div', { class: 'actions' }, fileButton, noiseButton), source),
  );

  const update = () => {
    const image = room.description?.terrain?.image;
    if (!image && document.activeElement === noiseButton) fileButton.focus();
    noiseButton.hidden = !image;
    source.textContent = image ? text.fromImage(image.name || 'PNG', image.width, image.height) : text.fromNoise;
  };
  room.descriptionChanged.listen(update, signal);
  update();
}
