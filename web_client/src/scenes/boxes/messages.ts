import { selectTranslation } from '../../i18n/language.ts';
import { treeText } from '../../render2d/tree_messages.ts';

const english = {
  params: {
    ...treeText.params,
    count: { label: 'Boxes' },
    capacity: { label: 'Cell capacity', hint: 'A cell with more boxes than this splits in four.' },
    large_share: { label: 'Share of large boxes' },
    moving_share: { label: 'Share that moves' },
    strategy: {
      label: 'Strategy',
      hint: 'All find the same pairs, at different costs.',
      choices: { incremental: 'Incremental', rebuild: 'Rebuild', scan: 'Scan' },
    },
  },
  stats: {
    ...treeText.stats,
    pair_tests: 'Pair tests',
    pairs: 'Pairs',
    count: 'Boxes',
    found: 'Found',
    checked: 'Checked',
    relocated: 'Relocated',
    splits: 'Splits',
    merges: 'Merges',
    build_us: 'Update',
    pairs_us: 'Pair search',
  },
  scanNeeds: (tests: string) => `A scan tests all ${tests} pairs.`,
  scanNeedsTimes: (tests: string, times: string) =>
    `A scan tests all ${tests} pairs: ${times}\u00a0times\u00a0as\u00a0many.`,
  overBudget: 'The pair search passed its work budget, so no collisions are marked.',
  centreQuery: 'Centre query',
  guide: {
    about:
      'A quadtree that is kept from tick to tick. A box is relocated only when it leaves its cell, and is tested only against its neighbours.',
    legend: {
      'box-colliding': 'Colliding',
      'box-overlap': 'Overlap',
      'box-free': 'Free',
      'box-found': 'Found',
      ...treeText.legend,
    },
    tips: [
      'Click anywhere to move the query.',
      'Switch to Scan: same pairs, all tested.',
      'Let a tenth move: the update gets cheap.',
      'Add large boxes, 20 times the size.',
      'Take a million boxes, then zoom out.',
    ],
  },
};

export const boxesText = selectTranslation(english, {
  params: {
    ...treeText.params,
    count: { label: '상자 개수' },
    capacity: { label: '셀 용량', hint: '상자가 이보다 많은 셀은 넷으로 나뉩니다.' },
    large_share: { label: '큰 상자의 비율' },
    moving_share: { label: '움직이는 비율' },
    strategy: {
      label: '전략',
      hint: '찾는 쌍은 같고 비용만 다릅니다.',
      choices: { incremental: '점진 갱신', rebuild: '재구축', scan: '전수 검사' },
    },
  },
  stats: {
    ...treeText.stats,
    pair_tests: '검사한 쌍',
    pairs: '충돌 쌍',
    count: '전체 상자',
    found: '찾은 상자',
    checked: '검사한 상자',
    relocated: '재배치',
    splits: '분할',
    merges: '병합',
    build_us: '갱신 시간',
    pairs_us: '쌍 탐색 시간',
  },
  scanNeeds: (tests) => `전수 검사는 ${tests}쌍을 모두 봅니다.`,
  scanNeedsTimes: (tests, times) => `전수 검사는 그 ${times}배인 ${tests}쌍을 모두 봅니다.`,
  overBudget: '쌍 탐색이 작업 한도를 넘어 충돌을 표시하지 않습니다.',
  centreQuery: '질의를 가운데로',
  guide: {
    about:
      '틱이 지나도 유지되는 쿼드트리입니다. 상자는 자기 셀을 벗어날 때만 재배치되고, 이웃한 상자와만 충돌을 검사합니다.',
    legend: {
      'box-colliding': '충돌 중',
      'box-overlap': '겹친 곳',
      'box-free': '충돌 없음',
      'box-found': '찾음',
      ...treeText.legend,
    },
    tips: [
      '아무 곳이나 눌러 질의를 옮겨 보세요.',
      '전수 검사는 같은 답을 위해 모든 쌍을 봅니다.',
      '10분의 1만 움직이면 갱신이 가벼워집니다.',
      '20배 큰 상자를 섞어 보세요.',
      '상자를 100만 개로 늘리고 축소해 보세요.',
    ],
  },
});
