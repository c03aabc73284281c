import { formatNumber } from '../../i18n/format.ts';
import { selectTranslation } from '../../i18n/language.ts';
import { pointsText } from '../points/messages.ts';

const english = {
  capacity: { label: pointsText.params.capacity.label, hint: 'A cell with more items than this splits in four.' },
  resetQuery: 'Reset query',
  about: 'Your items, in a quadtree. Crowded cells split in four, and the query opens only the cells it touches.',
  aboutGlobe: 'Distances are metres along the globe, so circles widen toward the poles and wrap at 180°.',
  tips: [
    'Point at an item, or tap it, for its id.',
    'Explain walks the query cell by cell.',
    'Tune finds the best settings for this data.',
  ],
  scaleAt: (length: string, latitude: string) => `${length} at ${latitude}`,
  time: 'Time',
  playRows: 'Play the rows',
  pauseRows: 'Pause the rows',
  welcomeTitle: 'Bring your own data',
  welcome: 'Drop a CSV, TSV, GeoJSON or JSON file anywhere. It needs x and y, or longitude and latitude.',
  chooseFile: 'Choose a file',
  welcomeScripts: 'A program can send moving items with `items.set` and `items.update`.',
  live: 'A program sends these items.',
  oneCell: 'All items fit in one cell. Lower the capacity to see it split.',
  unnamed: 'An uploaded file',
  rejected: (count: number) => `Rejected rows: ${formatNumber(count)}`,
  report: 'Report',
  columns: 'Columns',
};

export const dataText = selectTranslation(english, {
  capacity: { label: pointsText.params.capacity.label, hint: '항목이 이보다 많은 셀은 넷으로 나뉩니다.' },
  resetQuery: '질의 되돌리기',
  about: '내 항목을 담은 쿼드트리입니다. 붐비는 셀은 넷으로 나뉘고, 질의는 자신과 닿는 셀만 열어 봅니다.',
  aboutGlobe: '거리는 지구 표면을 따라 잰 미터이므로, 원은 극으로 갈수록 넓어지고 180°에서 이어집니다.',
  tips: [
    '항목을 가리키거나 탭하면 ID가 보입니다.',
    '질의 설명은 질의를 셀 단위로 따라갑니다.',
    '튜닝은 이 데이터에 가장 알맞은 설정을 찾습니다.',
  ],
  scaleAt: (length, latitude) => `${latitude}에서 ${length}`,
  time: '시간',
  playRows: '행 재생',
  pauseRows: '행 재생 멈춤',
  welcomeTitle: '내 데이터 가져오기',
  welcome: 'CSV, TSV, GeoJSON, JSON 파일을 아무 곳에나 놓으세요. x와 y, 또는 경도와 위도가 있으면 됩니다.',
  chooseFile: '파일 선택',
  welcomeScripts: '프로그램에서는 `items.set`과 `items.update`로 움직이는 항목을 보낼 수 있습니다.',
  live: '프로그램이 보내는 항목입니다.',
  oneCell: '모든 항목이 셀 하나에 들어갑니다. 용량을 낮추면 셀이 나뉩니다.',
  unnamed: '올린 파일',
  rejected: (count) => `제외한 행: ${formatNumber(count)}개`,
  report: '보고서',
  columns: '열',
});
