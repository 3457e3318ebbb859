/** Carries data into and out of Clojure code. */
import { children, type Form, read } from './reader';

/** A string literal in plain ASCII. JSON's escapes are all Clojure's too. */
export const stringLiteral = (text: string): string =>
  JSON.stringify(text).replace(/[\u007f-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

const NAME = String.raw`[\p{L}_*+!?<>=&$%-][\p{L}\p{N}_*+!?<>=&$%'.#-]*`;
const NAMESPACE = new RegExp(`^${NAME}$`, 'u');
const VAR = new RegExp(`^${NAME}/${NAME}$`, 'u');

/** Names that pass read as one symbol, so they can stand quoted in code. */
export const isNamespaceName = (name: string): boolean => NAMESPACE.test(name);
export const isVarName = (name: string): boolean => VAR.test(name);
/** Any one symbol, `/` and `.method` included. nbb puts a looked-up symbol into code that it evaluates. */
export const isSymbol = (text: string): boolean => /^(?![#'\d])[^\s,()[\]{}"`~@^;\\]{1,1000}$/.test(text);

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', f: '\f', b: '\b' };

function toData(text: string, form: Form): unknown {
  const source = text.slice(form.start, form.end);
  if (form.kind === 'string') return source.slice(1, -1).replace(/\\(.)/g, (_, char: string) => ESCAPES[char] ?? char);
  if (form.kind === 'token') {
    if (source === 'nil') return undefined;
    if (source === 'true' || source === 'false') return source === 'true';
    return /^-?\d+$/.test(source) ? Number(source) : source.replace(/^:/, '');
  }
  const items = children(text, form).map((child) => toData(text, child));
  if (form.kind !== 'map') return items;
  return Object.fromEntries(items.flatMap((key, i) => (i % 2 === 0 ? [[key as string, items[i + 1]]] : [])));
}

/** Reads printed strings, integers, keywords (as their names), booleans, nil and collections of those. */
export function readData(text: string): unknown {
  const [form] = read(text).forms;
  return form && !form.error ? toData(text, form) : undefined;
}
