import { Coalescer } from '../client/coalescer.ts';
import type { Room } from '../client/room.ts';
import type { ForkRoomPrompt } from '../features/access/fork_room_prompt.ts';
import { chooseFile, confirmDiscard } from '../features/upload/file_input.ts';
import { text } from '../i18n/messages.ts';
import type { Value } from '../protocol/types.ts';
import { scenes } from '../scenes/registry.ts';
import { getElement } from '../ui/dom.ts';
import { createChoiceField, type Field } from '../ui/fields.ts';

const DATA = 'data';

/** Lists the server's scenes. A selection calls `scene.set`, or opens `forkPrompt` for a watcher. */
export function mountSceneSwitcher(room: Room, forkPrompt: ForkRoomPrompt): void {
  const changes = new Coalescer<{ scene: string; discard: boolean }>(
    ({ scene, discard }) => room.setScene(scene, discard),
    update,
  );
  let field: Field | undefined;
  let builtKey = '';

  async function selectScene(value: Value): Promise<void> {
    const scene = String(value);
    // The data scene is entered only by uploading a file.
    if (scene === DATA && room.description?.scene !== DATA) chooseFile();
    else if (!room.canControl) forkPrompt.openScene(scene);
    else {
      const discard = await confirmDiscard(room);
      if (discard !== undefined) changes.push({ scene, discard });
    }
    update();
  }

  function update(): void {
    if (!room.description) return;
    const names = room.description.scenes;
    if (names.join() !== builtKey) {
      builtKey = names.join();
      const choices = Object.fromEntries(names.map((name) => [name, scenes[name]?.label ?? name]));
      field = createChoiceField(
        { name: 'scene', label: text.scene, choices, isLocal: true },
        { choices: names },
        selectScene,
      );
      getElement('scenes').replaceChildren(field.element);
    }
    field?.show(forkPrompt.scene ?? changes.unconfirmed.scene ?? room.description.scene);
  }

  room.descriptionChanged.listen(update);
  forkPrompt.changed.listen(update);
}
