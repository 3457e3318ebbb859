// DataScript's JavaScript API has string attributes and no regex literals; users write keywords and #"…".
import { Failure, messageOf } from '../../protocol/failure';
import { children, describeError, read } from '../clojure/syntax/reader';

const TOKEN = /#"((?:[^"\\]|\\.)*)"|"(?:[^"\\]|\\.)*"|;[^\n]*|:(output\/[\w-]+)/gs;

function toRegExp(source: string): RegExp {
  const [, flags = '', pattern] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(source)!;
  try {
    return new RegExp(pattern!, flags);
  } catch (error) {
    throw new Failure(`${messageOf(error)}.`, "Correct it; the syntax is JavaScript's.");
  }
}

/** Declares the variables after the query's own inputs. */
function declare(query: string, variables: string): string {
  const [form] = read(query).forms;
  const parts = children(query, form!);
  const textAt = (index: number): string => query.slice(parts[index]!.start, parts[index]!.end);
  const at = parts.findIndex((_, index) => textAt(index) === ':in');
  const insert = (offset: number, text: string): string => `${query.slice(0, offset)} ${text} ${query.slice(offset)}`;
  if (form!.kind === 'map') {
    return at < 0 ? insert(form!.end - 1, `:in [$ ${variables}]`) : insert(parts[at + 1]!.end - 1, variables);
  }
  if (at < 0) return insert(form!.end - 1, `:in $ ${variables}`);
  const nextSection = parts.find((_, index) => index > at && textAt(index).startsWith(':'));
  return insert(nextSection?.start ?? form!.end - 1, variables);
}

/** The query as DataScript takes it, and the regexes to pass after the user's inputs. */
export function translate(query: string): { query: string; regexes: RegExp[] } {
  const { forms, errors } = read(query);
  if (errors[0] || forms.length !== 1) {
    const cause = errors[0] ? describeError(query, errors[0]) : 'It must be one vector';
    throw new Failure(`The query does not read. ${cause}.`, 'For example: [:find ?t :where [_ :output/text ?t]]');
  }
  const regexes: RegExp[] = [];
  const translated = query.replace(TOKEN, (match, pattern?: string, attribute?: string) => {
    if (pattern !== undefined) return ` ?regex-${regexes.push(toRegExp(pattern))} `;
    return attribute ? `"${attribute}"` : match;
  });
  if (regexes.length === 0) return { query: translated, regexes };
  const variables = regexes.map((_, i) => `?regex-${i + 1}`).join(' ');
  return { query: declare(translated.replace(/\((?:or|not)-join\s*\[/g, `$&${variables} `), variables), regexes };
}
