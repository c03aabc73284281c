import { el } from '../../ui/dom.ts';
import { createChoiceField } from '../../ui/fields.ts';
import { STAGES } from './decode.ts';
import { rocksText as text } from './messages.ts';

const CYCLE = 'cycle';

/** The caption of the large rock's stage, and a selector that pins one. */
export function createStageBar(onPin: (stage: number | undefined) => void) {
  const choices = { [CYCLE]: text.cycle, ...Object.fromEntries(STAGES.map((name) => [name, text.stages[name].name])) };
  const picker = createChoiceField(
    { name: 'stage', label: text.holdStage, choices, isLocal: true },
    { choices: Object.keys(choices) },
    (name) => onPin(name === CYCLE ? undefined : (STAGES as readonly unknown[]).indexOf(name)),
  );
  picker.show(CYCLE);
  picker.element.classList.add('stage-picker');
  const labels = [...picker.element.querySelectorAll('label')].slice(1);
  const caption = el('p', { class: 'caption' });
  let shownStage: number | undefined;
  return {
    elements: [caption, picker.element],
    show(stage: number): void {
      if (stage === shownStage) return;
      shownStage = stage;
      const { name, about } = text.stages[STAGES[stage]];
      caption.dataset.stage = STAGES[stage];
      caption.replaceChildren(el('b', {}, `${stage + 1}. ${name}`), ' ', el('span', {}, about));
      for (const [i, label] of labels.entries()) label.classList.toggle('current', i === stage);
    },
  };
}
