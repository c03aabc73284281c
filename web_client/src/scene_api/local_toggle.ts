import { text } from '../i18n/messages.ts';
import { createSwitchField } from '../ui/fields.ts';
import { readStorage, writeStorage } from '../util/storage.ts';
import type { SceneHost } from './scene.ts';

/** A client-local switch that persists in local storage. `onChange` runs at once, and on each change. */
export function mountLocalToggle(
  { slots }: SceneHost,
  { name, label, defaultValue = false }: { name: string; label: string; defaultValue?: boolean },
  onChange: (on: boolean) => void,
): void {
  const field = createSwitchField({ name, label, hint: text.localToggleHint, isLocal: true }, (on) => {
    writeStorage(name, on ? 'on' : 'off');
    onChange(on === true);
  });
  const stored = readStorage(name);
  const on = stored === null ? defaultValue : stored === 'on';
  field.show(on);
  slots.switches.append(field.element);
  onChange(on);
}
