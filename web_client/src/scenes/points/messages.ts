import { selectTranslation } from '../../i18n/language.ts';
import { treeText } from '../../render2d/tree_messages.ts';

const english = {
  params: {
    ...treeText.params,
    count: { label: 'Points' },
    capacity: { label: 'Cell capacity', hint: 'A cell with more points than this splits in four.' },
    index: {
      label: 'Index',
      hint: 'All find the same points, at different costs.',
      choices: { quadtree: 'Quadtree', grid: 'Grid', scan: 'Scan' },
    },
    distribution: { label: 'Distribution', choices: { swarms: 'Swarms', uniform: 'Uniform', stacked: 'Stacked' } },
  },
  stats: {
    ...treeText.stats,
    checked: 'Checked',
    found: 'Found',
    count: 'Points',
    build_us: 'Build',
  },
  skipped: (percent: string) => `The query skipped ${percent}% of the points.`,
  noQuery: 'The query is off.',
  guide: {
    about:
      'A quadtree, rebuilt on every tick. Crowded cells split in four, and the query opens only the cells it touches.',
    legend: { point: 'Skipped', checked: 'Checked', found: 'Found', ...treeText.legend },
    tips: [
      'Drag the query into a swarm.',
      'Raise the capacity: fewer leaves, more checks.',
      'Switch to Scan: same hits, every point checked.',
      'Take two million points, then zoom in to one.',
    ],
  },
};

export const pointsText = selectTranslation(english, {
  params: {
    ...treeText.params,
    count: { label: '점 개수' },
    capacity: { label: '셀 용량', hint: '점이 이보다 많은 셀은 넷으로 나뉩니다.' },
    index: {
      label: '인덱스',
      hint: '찾는 점은 같고 비용만 다릅니다.',
      choices: { quadtree: '쿼드트리', grid: '격자', scan: '전수 검사' },
    },
    distribution: { label: '분포', choices: { swarms: '무리', uniform: '균등', stacked: '한 지점' } },
  },
  stats: {
    ...treeText.stats,
    checked: '검사한 점',
    found: '찾은 점',
    count: '전체 점',
    build_us: '구축 시간',
  },
  skipped: (percent) => `전체 점의 ${percent}%를 건너뛰었습니다.`,
  noQuery: '질의가 꺼져 있습니다.',
  guide: {
    about: '틱마다 새로 만드는 쿼드트리입니다. 붐비는 셀은 넷으로 나뉘고, 질의는 자신과 닿는 셀만 열어 봅니다.',
    legend: { point: '건너뜀', checked: '검사함', found: '찾음', ...treeText.legend },
    tips: [
      '질의를 무리 속으로 끌어 보세요.',
      '용량을 높이면 리프는 줄고 검사는 늡니다.',
      '전수 검사는 같은 답을 위해 모든 점을 봅니다.',
      '점을 200만 개로 늘리고 확대해 보세요.',
    ],
  },
});
