// What the model is told after one of its own edits.
import type { Finding } from '../../clojure/check/finding';
import { describeChange, whyRefused } from '../../clojure/repair/mend';
import type { Repaired, Unrepaired } from '../../clojure/repair/repair';
import { Lines } from '../../clojure/syntax/lines';
import type { Project } from '../../project/project';

const MOST_LISTED = 10;
const LINE_WIDTH = 160;

function listed(lines: string[]): string[] {
  return lines.length > MOST_LISTED
    ? [...lines.slice(0, MOST_LISTED), `and ${lines.length - MOST_LISTED} more`]
    : lines;
}

const changesOf = ({ changes }: Repaired): string => listed(changes.map(describeChange)).join('; ');

export const sayRepaired = (name: string, repaired: Repaired, editId: string): string =>
  `Your edit left ${name} unbalanced, so its brackets were repaired (${changesOf(repaired)}). It now has:\n` +
  `${repaired.shows}\nRead the file before you edit it again. If that is not what you meant, correct it, or undo edit ${editId}.`;

export function sayBroken(name: string, text: string, refused: Unrepaired): string {
  const lines = new Lines(text);
  const { line, column } = lines.position(refused.error.offset);
  const from = Math.max(0, column - LINE_WIDTH);
  const options = refused.candidates.map(
    (candidate) => `- ${changesOf(candidate)}\n${candidate.shows.replace(/^/gm, '  ')}`,
  );
  return [
    whyRefused(text, name, refused),
    `${line}: ${lines
      .text(line)
      .slice(from, from + LINE_WIDTH)
      .trim()}`,
    `The file is as you wrote it. ${options.length > 0 ? 'Make the change that you meant:' : 'Correct it.'}`,
    ...options,
  ].join('\n');
}

export function sayFindings(project: Project, findings: Finding[]): string {
  const lines = findings.map(
    ({ path, line, column, message }) => `${project.display(path)}:${line}:${column}: ${message}`,
  );
  return ['Your edit added these findings:', ...listed(lines)].join('\n');
}
