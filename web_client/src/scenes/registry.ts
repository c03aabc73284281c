import { selectTranslation } from '../i18n/language.ts';
import type { Scene } from '../scene_api/scene.ts';
import { points } from './points/view.ts';

/** By the server's name for the scene. Give a large one an import(), so that it loads when first shown. */
export const scenes: Record<string, { label: string; load(): Promise<Scene> } | undefined> = {
  points: { label: selectTranslation<string>('Points', '점'), load: async () => points },
  boxes: {
    label: selectTranslation<string>('Boxes', '상자'),
    load: async () => (await import('./boxes/view.ts')).boxes,
  },
  terrain: {
    label: selectTranslation<string>('Terrain', '지형'),
    load: async () => (await import('./terrain/view.ts')).terrain,
  },
  rocks: {
    label: selectTranslation<string>('Rocks', '바위'),
    load: async () => (await import('./rocks/view.ts')).rocks,
  },
  data: {
    label: selectTranslation<string>('Your data', '내 데이터'),
    load: async () => (await import('./data/view.ts')).data,
  },
};
