import { since } from './host';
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

/** What the user has seen since a test last took it, and the namespace that Calva shows them to be in. */
export const terminal = { texts: [] as string[], ns: 'user' };

function write(category: string, text: string, { who, ...place }: any = {}) {
  if (text.trim()) terminal.texts.push(text.trim());
  if (category === 'evaluationResults' && place.ns) terminal.ns = place.ns;
  if (category === 'evaluatedCode' && !since(570)) category = 'otherOutput';
  logged.fire({ category, text, ...(since(568) && { who }), ...(since(570) && place) });
}

export function writeChunk(category: string, text: string, tags) {
  lineIsOpen = !text.endsWith('\n');
  write(category, text, tags);
}

/** Error output comes after a heading, which is logged as error output too. */
export function writeError(text: string, tags) {
  writeChunk('evaluationErrorOutput', `\n; ${tags.who ?? ''}  ${tags.replSessionKey}  ${tags.ns} \n`, tags);
  writeChunk('evaluationErrorOutput', text, tags);
}

export function writeLine(category: string, text: string, tags) {
  const lead = lineIsOpen ? '\n' : '';
  lineIsOpen = false;
  write(category, lead + text, tags);
}

export function log(message) {
  refuseReserved(message.who);
  if (typeof message.text !== 'string' || !message.text) throw new Error('log() requires a non-empty text string');
  if (!categories.includes(message.category)) {
    throw new Error(`Unknown category '${message.category}'. Must be one of: ${categories.join(', ')}`);
  }
  logged.fire({ ...message });
}
