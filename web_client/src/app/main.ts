import { FrameStream } from '../client/frame_stream.ts';
import { Room } from '../client/room.ts';
import { addPendingToken } from '../client/tokens.ts';
import { takeFragment } from '../client/url.ts';
import { ForkRoomPrompt, showForkNotice } from '../features/access/fork_room_prompt.ts';
import { mountUpload } from '../features/upload/file_input.ts';
import { language } from '../i18n/language.ts';
import { text } from '../i18n/messages.ts';
import { getElement } from '../ui/dom.ts';
import { mountConnectionStatus } from './connection_status.ts';
import { mountHeader } from './header.ts';
import { ParamControls } from './param_controls.ts';
import { mountPlaybackControls } from './playback_controls.ts';
import { startSceneManager } from './scene_manager.ts';
import { mountSceneSwitcher } from './scene_switcher.ts';

document.documentElement.lang = language;
getElement('controls').setAttribute('aria-label', text.controls);
getElement('tools').setAttribute('aria-label', text.toolbar);

// Before the room connects, since the handshake carries the token.
const initialToken = takeFragment('token');
if (initialToken) addPendingToken(initialToken);

const room = new Room();
const forkPrompt = new ForkRoomPrompt(room);
const controls = new ParamControls(room, forkPrompt);
mountHeader(room, forkPrompt);
mountSceneSwitcher(room, forkPrompt);
mountPlaybackControls(room, forkPrompt);
mountConnectionStatus(room);
mountUpload(room);

startSceneManager(room, new FrameStream(room)).listen((scene) => {
  controls.setScene(scene);
  showForkNotice(room, (name) => controls.getLabel(name));
});

addEventListener('hashchange', () => {
  const token = takeFragment('token');
  if (token) room.useToken(token);
});
