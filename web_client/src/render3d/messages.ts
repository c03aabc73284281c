import { selectTranslation } from '../i18n/language.ts';

const english = {
  canvasHelp: 'The scene in 3D. Arrow keys orbit, plus and minus zoom, W A S D pan, 0 returns to the first view.',
  noWebGl: 'This scene needs WebGL 2, which this browser lacks or has turned off.',
  contextLost: 'The browser has reset its graphics. Waiting for them to return…',
  resetView: 'First view',
  wireframe: 'Wireframe',
};

export const render3dText = selectTranslation(english, {
  canvasHelp: '3D 장면. 화살표 키로 돌려 보고, +와 -는 확대와 축소, W A S D는 이동, 0은 처음 시점입니다.',
  noWebGl: '이 장면에는 WebGL 2가 필요하지만, 이 브라우저에는 없거나 꺼져 있습니다.',
  contextLost: '브라우저가 그래픽을 초기화했습니다. 복구를 기다리는 중…',
  resetView: '처음 시점',
  wireframe: '와이어프레임',
});
