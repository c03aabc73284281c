import { text } from '../i18n/messages.ts';
import { createIconButton, el } from '../ui/dom.ts';
import { render3dText } from './messages.ts';
import type { OrbitController } from './orbit_controller.ts';

export function createOrbitTools(orbit: OrbitController): HTMLElement {
  return el(
    'div',
    { class: 'button-group icons-only' },
    createIconButton('minus', text.zoomOut, () => orbit.zoomBy(Math.SQRT1_2)),
    createIconButton('plus', text.zoomIn, () => orbit.zoomBy(Math.SQRT2)),
    createIconButton('fit', render3dText.resetView, () => orbit.resetView()),
  );
}
