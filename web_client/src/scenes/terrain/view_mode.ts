import { render3dText } from '../../render3d/messages.ts';
import type { Renderer3D } from '../../render3d/renderer.ts';
import { createOrbitTools } from '../../render3d/toolbar.ts';
import { createIconButton, el } from '../../ui/dom.ts';
import { Emitter } from '../../util/emitter.ts';
import { readStorage, writeStorage } from '../../util/storage.ts';
import type { CameraController } from './camera_controller.ts';
import { addFirstPersonInput, FLIGHT_STEP } from './camera_input.ts';
import { terrainText as text } from './messages.ts';

const STORAGE_KEY = 'terrain-look';

/** Selects the orbit view or the first-person view of the culling camera, and enables its input. */
export class ViewModeSelector {
  readonly changed = new Emitter();
  readonly selector: HTMLElement;
  readonly zoomTools: HTMLElement;
  outside = true;
  private readonly orbitButton = createIconButton('orbit', text.outside, () => this.setMode(true));
  private readonly firstPersonButton = createIconButton('camera', text.through, () => this.setMode(false));
  private readonly orbitTools: HTMLElement;
  private readonly flightTools: HTMLElement;
  private inputLifetime?: AbortController;
  private readonly view3d: Renderer3D;
  private readonly cameraController: CameraController;

  constructor(view3d: Renderer3D, cameraController: CameraController) {
    this.view3d = view3d;
    this.cameraController = cameraController;
    const group = { class: 'button-group view-modes', role: 'group', 'aria-label': text.look };
    this.selector = el('div', group, this.orbitButton, this.firstPersonButton);
    this.orbitTools = createOrbitTools(view3d.orbit);
    this.flightTools = el(
      'div',
      { class: 'button-group icons-only' },
      createIconButton('minus', text.flyBack, () => cameraController.move(-2 * FLIGHT_STEP, 0, 0)),
      createIconButton('plus', text.flyOn, () => cameraController.move(2 * FLIGHT_STEP, 0, 0)),
    );
    this.zoomTools = el('div', { class: 'tool-set' }, this.orbitTools, this.flightTools);
    this.setMode(readStorage(STORAGE_KEY) !== 'through');
  }

  private setMode(outside: boolean): void {
    const canvas = this.view3d.renderer.domElement;
    this.outside = outside;
    writeStorage(STORAGE_KEY, outside ? null : 'through');
    this.orbitButton.setAttribute('aria-pressed', String(outside));
    this.firstPersonButton.setAttribute('aria-pressed', String(!outside));
    this.orbitTools.hidden = !outside;
    this.flightTools.hidden = outside;
    canvas.setAttribute('aria-label', outside ? render3dText.canvasHelp : `${text.throughHelp} ${text.keysHelp}`);

    this.view3d.orbit.controls.enabled = outside;
    this.inputLifetime?.abort();
    this.inputLifetime = new AbortController();
    if (!outside) addFirstPersonInput(canvas, this.cameraController, this.inputLifetime.signal);
    this.changed.emit();
  }
}
