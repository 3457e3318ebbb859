import { listeners } from './listeners';
import { refuseReserved } from './who';

const categories = [
  'evaluationResults',
  'evaluatedCode',
  'evaluationOutput',
  'evaluationErrorOutput',
  'otherOutput',
  'otherErrorOutput',
];

const logged = listeners();
let lineIsOpen = false;

export const onOutputLogged = logged.add;

export function writeChunk(category: string, text: string, tags) {
  lineIsOpen = !text.endsWith('\n');
  logged.fire({ category, text, ...tags });
}

export function writeLine(category: string, text: string, tags) {
  const lead = lineIsOpen ? '\n' : '';
  lineIsOpen = false;
  logged.fire({ category, text: lead + text, ...tags });
}

export function log(message) {
  refuseReserved(message.who);
  if (typeof message.text !== 'string' || !message.text) throw new Error('log() requires a non-empty text string');
  if (!categories.includes(message.category)) {
    throw new Error(`Unknown category '${message.category}'. Must be one of: ${categories.join(', ')}`);
  }
  logged.fire({ ...message });
}
