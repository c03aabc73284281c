import type { Room } from '../client/room.ts';
import type { ForkRoomPrompt } from '../features/access/fork_room_prompt.ts';
import { text } from '../i18n/messages.ts';
import { createIconButton, getElement, setButtonLabel } from '../ui/dom.ts';

export function mountPlaybackControls(room: Room, forkPrompt: ForkRoomPrompt): void {
  const run = (method: 'sim.pause' | 'sim.resume' | 'sim.step' | 'sim.reset') =>
    room.canControl ? room.tryCall(method) : forkPrompt.open();
  const pause = createIconButton('pause', text.pause, () => run(room.description?.paused ? 'sim.resume' : 'sim.pause'));
  getElement('playback').append(
    pause,
    createIconButton('step', text.step, () => run('sim.step')),
    createIconButton('reset', text.reset, () => run('sim.reset')),
  );
  room.descriptionChanged.listen(({ paused }) =>
    setButtonLabel(pause, paused ? text.resume : text.pause, paused ? 'play' : 'pause'),
  );
}
