import { selectTranslation } from '../i18n/language.ts';
import { text as common } from '../i18n/messages.ts';

const english = {
  params: {
    max_depth: { label: 'Depth limit', hint: 'Cells this deep never split.' },
    query: { label: 'Query' },
    ...common.params,
  },
  stats: { leaves: 'Leaves', query_us: 'Query', opened: 'Opened', nodes: 'Cells', depth: 'Depth', tick: 'Tick' },
  legend: { opened: 'Opened cell', depth: 'Shallow to deep' },
};

/** The messages that all 2D scenes share. */
export const treeText = selectTranslation(english, {
  params: {
    max_depth: { label: '최대 깊이', hint: '이 깊이의 셀은 더 나뉘지 않습니다.' },
    query: { label: '질의' },
    ...common.params,
  },
  stats: { leaves: '리프', query_us: '질의 시간', opened: '열어 본 셀', nodes: '전체 셀', depth: '깊이', tick: '틱' },
  legend: { opened: '열어 본 셀', depth: '얕음 → 깊음' },
});
