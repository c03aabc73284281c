import { selectTranslation } from '../../i18n/language.ts';
import { text as common } from '../../i18n/messages.ts';

const english = {
  params: {
    cuts: { label: 'Cuts', hint: '0 gives river stones, and 8 angular blocks.' },
    noise: { label: 'Roughness', hint: 'How far noise moves the surface.' },
    moss: { label: 'Moss', hint: 'It grows only on what faces up.' },
    ...common.params,
  },
  stats: { triangles: 'Triangles', rocks: 'Rocks', bake_ms: 'Bake', tick: 'Tick' },
  stages: {
    ball: { name: 'Ball', about: 'An icosphere: even triangles, no poles, no seam.' },
    squash: { name: 'Squash', about: 'A scale for each axis, and lumps of slow noise.' },
    cut: { name: 'Cut', about: 'Planes press a floor and flat faces into it.' },
    roughen: { name: 'Roughen', about: 'Layers of noise add grain, less on the cut faces.' },
    colour: { name: 'Colour', about: 'Blotches, dark hollows, strata, and moss on top.' },
  },
  cycle: 'Cycle',
  holdStage: 'Hold a stage',
  newRocks: 'New rocks',
  download: 'Download glTF',
  loading: 'Loading rocks',
  loadFailed: (reason: string) => `The rocks could not be loaded: ${reason}`,
  guide: {
    about:
      'Every rock here began as a ball. The server makes them all from one seed, in five stages, and three large ones take turns to show how.',
    legend: {},
    tips: [
      'Hold Cut, then drag the cuts from 0 to 8.',
      'Hold Ball and turn on the wireframe.',
      'Drag to walk around, and zoom in on the moss.',
      'Download the rocks: the stages are morph targets.',
    ],
  },
};

export const rocksText = selectTranslation(english, {
  params: {
    cuts: { label: '절단 횟수', hint: '0이면 둥근 강돌, 8이면 각진 돌덩이가 됩니다.' },
    noise: { label: '거칠기', hint: '노이즈가 표면을 움직이는 정도입니다.' },
    moss: { label: '이끼', hint: '위를 향한 면에만 자랍니다.' },
    ...common.params,
  },
  stats: { triangles: '삼각형', rocks: '바위', bake_ms: '생성 시간', tick: '틱' },
  stages: {
    ball: { name: '공', about: '삼각형이 고르고 극점도 이음매도 없는 아이코스피어.' },
    squash: { name: '누르기', about: '축마다 다른 배율과 완만한 노이즈의 굴곡.' },
    cut: { name: '자르기', about: '평면으로 눌러 바닥과 평평한 면을 만듭니다.' },
    roughen: { name: '거칠게', about: '노이즈를 겹쳐 결을 내고, 잘린 면에는 덜 냅니다.' },
    colour: { name: '색칠', about: '얼룩, 어두운 홈, 지층, 그리고 윗면의 이끼.' },
  },
  cycle: '순환',
  holdStage: '단계 고정',
  newRocks: '새 바위',
  download: 'glTF 내려받기',
  loading: '바위를 불러오는 중',
  loadFailed: (reason) => `바위를 불러오지 못했습니다: ${reason}`,
  guide: {
    about:
      '이곳의 바위는 모두 공에서 시작했습니다. 서버가 시드 하나로 다섯 단계를 거쳐 만들고, 큰 바위 셋이 번갈아 그 과정을 보여 줍니다.',
    legend: {},
    tips: [
      '자르기를 고정하고 절단 횟수를 0에서 8까지 끌어 보세요.',
      '공을 고정하고 와이어프레임을 켜 보세요.',
      '끌어서 둘러보고 이끼를 확대해 보세요.',
      '바위를 내려받으면 각 단계가 모프 타깃으로 들어 있습니다.',
    ],
  },
});
