import { formatNumber } from '../../i18n/format.ts';
import { selectTranslation } from '../../i18n/language.ts';
import type { TraversalStep } from './traversal.ts';

const formatItemCount = (count: number) => (count === 1 ? '1 item' : `${formatNumber(count)} items`);
const formatHitCount = (count: number) => (count === 1 ? '1 hit' : `${count ? formatNumber(count) : 'no'} hits`);
const formatCellName = ({ depth }: TraversalStep, noun: string) => (depth ? `this ${noun}` : 'the root');

const english = {
  title: 'The query, cell by cell',
  done: 'Close the explanation',
  previous: 'Back',
  next: 'Next',
  play: 'Play the steps',
  stop: 'Stop playing',
  showCell: 'Zoom to this cell',
  step: 'Step',
  position: (step: number, steps: number) => `Step ${formatNumber(step)} of ${formatNumber(steps)}`,
  depth: (depth: number) => `depth ${depth}`,
  verdicts: { skip: 'Skipped', descend: 'Entered', open: 'Opened' },
  reasons: {
    skip: (step: TraversalStep) =>
      `The query does not touch ${formatCellName(step, 'cell')}${step.reach ? ', nor the dotted area that its boxes may reach' : ''}. ${
        step.count ? `That rules out ${formatItemCount(step.count)} without a look.` : 'It is empty anyway.'
      }`,
    descend: (step: TraversalStep) =>
      `The query touches ${step.reach && step.depth ? 'the dotted area of ' : ''}${formatCellName(step, 'cell')}, which holds ${formatItemCount(step.count)} and is split. Its four children come next.${
        step.checked
          ? ` First it tests ${formatItemCount(step.checked)} too large for them: ${formatHitCount(step.found)}.`
          : ''
      }`,
    open: (step: TraversalStep) =>
      `The query touches ${step.reach && step.depth ? 'the dotted area of ' : ''}${formatCellName(step, 'leaf')}${
        step.checked
          ? `, so it tests the ${formatItemCount(step.checked)} in it: ${formatHitCount(step.found)}.`
          : ', but there is nothing in it to test.'
      }`,
  },
  totals: { skipped: 'Ruled out', checked: 'Checked', found: 'Found' },
  finished: 'That was the last cell.',
  truncated: 'The walk goes on, but only this many steps are shown. Try a smaller query.',
  noQuery: 'There is no query to explain. Choose a shape for one.',
  keys: 'The arrow keys step, Home and End jump, and Escape closes.',
  frozen: 'The picture is held on your screen, while the room goes on.',
  tickMismatch: (frameTick: number, walkTick: number) =>
    `The picture is of tick ${frameTick} and the walk of tick ${walkTick}, so their counts may differ.`,
  pauseFirst: 'In a paused room you can also move the query.',
  editable: 'Move the query to see another walk.',
};

export const explainText = selectTranslation(english, {
  title: '셀 단위로 보는 질의',
  done: '설명 닫기',
  previous: '이전',
  next: '다음',
  play: '단계 재생',
  stop: '재생 멈춤',
  showCell: '이 셀로 확대',
  step: '단계',
  position: (step, steps) => `${formatNumber(steps)}단계 중 ${formatNumber(step)}`,
  depth: (depth) => `깊이 ${depth}`,
  verdicts: { skip: '건너뜀', descend: '들어감', open: '열어 봄' },
  reasons: {
    skip: ({ reach, count }) =>
      `질의가 ${reach ? '이 셀의 상자가 닿을 수 있는 점선 영역' : '이 셀'}에 닿지 않습니다. ${
        count ? `항목 ${formatNumber(count)}개를 보지 않고 제외합니다.` : '어차피 빈 셀입니다.'
      }`,
    descend: ({ reach, count, checked, found }) =>
      `질의가 이 셀${reach ? '의 점선 영역' : ''}에 닿습니다. 항목 ${formatNumber(count)}개가 든 나뉜 셀이므로 네 자식을 차례로 봅니다.${
        checked
          ? ` 먼저 자식에 들어가지 않는 항목 ${formatNumber(checked)}개를 검사해 ${formatNumber(found)}개를 찾습니다.`
          : ''
      }`,
    open: ({ reach, checked, found }) =>
      `질의가 이 리프${reach ? '의 점선 영역' : ''}에 닿습니다. ${
        checked
          ? `항목 ${formatNumber(checked)}개를 검사해 ${formatNumber(found)}개를 찾습니다.`
          : '검사할 항목은 없습니다.'
      }`,
  },
  totals: { skipped: '제외', checked: '검사', found: '찾음' },
  finished: '마지막 셀입니다.',
  truncated: '탐색은 계속되지만 여기까지만 보여 줍니다. 질의를 줄여 보세요.',
  noQuery: '설명할 질의가 없습니다. 질의 모양을 고르세요.',
  keys: '화살표 키로 한 단계씩, Home과 End로 처음과 끝으로 가고, Escape로 닫습니다.',
  frozen: '방은 계속 움직이고, 내 화면의 그림만 멈춰 있습니다.',
  tickMismatch: (frameTick, walkTick) =>
    `그림은 ${frameTick}틱, 탐색은 ${walkTick}틱의 것이어서 개수가 다를 수 있습니다.`,
  pauseFirst: '방을 먼저 일시 정지하면 질의도 옮길 수 있습니다.',
  editable: '질의를 옮기면 새 탐색을 볼 수 있습니다.',
});
