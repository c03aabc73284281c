import { selectTranslation } from '../../i18n/language.ts';
import { text as common } from '../../i18n/messages.ts';
import { toShapeValue } from '../../protocol/query.ts';
import type { PlanarView } from '../../render2d/planar_view.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { openDialog } from '../../ui/dialog.ts';
import { createIconButton, el, setEnabled } from '../../ui/dom.ts';
import { downloadFile, saveBlob } from './download.ts';

const text = selectTranslation(
  {
    hits: 'Hits as CSV',
    hitsHint: 'What the query on your screen finds. Ids stay text in a spreadsheet.',
    noQuery: 'There is no query. Choose a shape for one first.',
    leaves: 'Leaves as GeoJSON',
    leavesHint: 'A polygon for each leaf, with its depth and count.',
    picture: 'Picture as PNG',
    pictureHint: 'The world as you see it.',
  },
  {
    hits: '찾은 항목을 CSV로',
    hitsHint: '내 화면의 질의가 찾은 항목입니다. ID는 스프레드시트에서도 텍스트로 남습니다.',
    noQuery: '질의가 없습니다. 먼저 질의 모양을 고르세요.',
    leaves: '리프를 GeoJSON으로',
    leavesHint: '리프마다 다각형 하나에 깊이와 개수를 담습니다.',
    picture: '그림을 PNG로',
    pictureHint: '지금 보이는 그대로의 월드입니다.',
  },
);

export function openExportDialog({ room, canvasHost }: SceneHost, { editor }: PlanarView): void {
  const saveFile = (name: string) => {
    const { shape } = editor;
    const query = shape ? { query: JSON.stringify(toShapeValue(shape)) } : undefined;
    return downloadFile(room, name, { query });
  };
  const saveScreenshot = async () => {
    const blob = await new Promise<Blob | null>((resolve) => canvasHost.canvas.toBlob(resolve));
    if (blob) saveBlob(blob, `quadscope-${room.description?.scene}.png`);
  };
  const createOption = (label: string, hint: string, save: () => Promise<void>, isEnabled = true) => {
    const button = createIconButton('download', label, async () => {
      setEnabled(button, false);
      await save();
      dialog.close();
    });
    setEnabled(button, isEnabled);
    return el('div', { class: 'option' }, button, el('p', { class: 'hint' }, hint));
  };
  const hasQuery = editor.shape !== null;
  const dialog = openDialog(
    'export',
    common.export,
    createOption(text.hits, hasQuery ? text.hitsHint : text.noQuery, () => saveFile('hits.csv'), hasQuery),
    createOption(text.leaves, text.leavesHint, () => saveFile('leaves.geojson')),
    createOption(text.picture, text.pictureHint, saveScreenshot),
  );
}
