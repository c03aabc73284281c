import { text } from '../i18n/messages.ts';
import { showToast } from './toast.ts';

/** Resolves to the lazily imported module, or shows an error and resolves to undefined. */
export function loadModule<Module>(loading: Promise<Module>): Promise<Module | undefined> {
  return loading.catch(() => void showToast(text.moduleLoadFailed));
}
