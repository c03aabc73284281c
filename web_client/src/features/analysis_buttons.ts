import { text } from '../i18n/messages.ts';
import type { PlanarView } from '../render2d/planar_view.ts';
import type { SceneHost } from '../scene_api/scene.ts';
import { createIconButton, getElement } from '../ui/dom.ts';
import { loadModule } from '../ui/load_module.ts';

/** Adds the Explain, Tune and Export buttons of a 2D scene. */
export function mountAnalysisButtons(host: SceneHost, planarView: PlanarView): void {
  // While the module loads, the scene may end or the button may be pressed again.
  const loadAndOpen = async <Module>(loading: Promise<Module>, open: (module: Module) => void) => {
    const module = await loadModule(loading);
    if (module && !host.signal.aborted && !document.querySelector('dialog, .explain')) open(module);
  };
  const explain: HTMLButtonElement = createIconButton('explain', text.explain, () =>
    loadAndOpen(import('./explain/explain_controller.ts'), ({ explainQuery }) =>
      explainQuery(host, planarView, explain),
    ),
  );
  const buttons = [
    explain,
    createIconButton('tune', text.tune, () =>
      loadAndOpen(import('./tuner/dialog.ts'), ({ openTunerDialog }) => openTunerDialog(host.room)),
    ),
    createIconButton('download', text.export, () =>
      loadAndOpen(import('./export/export_dialog.ts'), ({ openExportDialog }) => openExportDialog(host, planarView)),
    ),
  ];
  getElement('actions').append(...buttons);
  host.signal.addEventListener('abort', () => {
    for (const button of buttons) button.remove();
  });
}
