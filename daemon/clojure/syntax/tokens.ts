/** Which tokens are valid. Where the dialects or their versions differ, the more lenient one decides. */
import { skipTrivia } from './lexer';

const quoted = (token: string): string => (token.length > 40 ? `${token.slice(0, 40)}…` : token);

const integerOrRatio = /^[-+]?(?:(?:0[0-7]*|[1-9]\d*|0[xX][\da-fA-F]+)N?|\d+\/0*[1-9]\d*)$/;
// `J` makes an imaginary number in Basilisp.
const floating = /^[-+]?\d+(?=[.eEMJ])(?:\.\d*)?(?:[eE][-+]?\d+)?[MJ]?$/;
const withRadix = /^[-+]?([1-9]\d?)[rR]([\da-zA-Z]+)$/;

function hasValidRadix(token: string): boolean {
  const [, radix, digits] = withRadix.exec(token) ?? [];
  return digits !== undefined && [...new Set(digits)].every((digit) => !isNaN(parseInt(digit, Number(radix))));
}

export function numberProblem(token: string): string | undefined {
  if (integerOrRatio.test(token) || floating.test(token) || hasValidRadix(token)) return;
  return `${quoted(token)} is not a valid number`;
}

// ClojureScript allows `::` inside a symbol.
const misplacedSeparator = /:$|^:.*::|^\/.|[^/]\/$|:\/[^/]+$|:\/\/$/s;

export function symbolProblem(token: string): string | undefined {
  if (token === ':/' || !misplacedSeparator.test(token)) return;
  return `${quoted(token)} is not a valid ${token.startsWith(':') ? 'keyword' : 'symbol'}`;
}

const character = /^\\(?:.|newline|space|tab|backspace|formfeed|return|u[\da-fA-F]{4}|o[0-3]?[0-7]{1,2})$/s;

export function characterProblem(token: string): string | undefined {
  return character.test(token) ? undefined : `${quoted(token)} is not a valid character`;
}

// `\a` and `\v` are Basilisp's.
const escape = /\\(?:[trnbfav"\\]|u[\da-fA-F]{4}|[0-3]|[4-7](?![0-7]{2}))/y;

export function escapeProblem(text: string, backslash: number): string | undefined {
  escape.lastIndex = backslash;
  if (escape.test(text)) return;
  const written = /^\\(?:u\w{0,4}|\d{1,3}|\S)?/u.exec(text.slice(backslash, backslash + 6))![0];
  return `${written} is not a valid escape in a string`;
}

export function symbolicValueProblem(token: string): string | undefined {
  const name = token.slice(skipTrivia(token, 2, token.length));
  return ['Inf', '-Inf', 'NaN'].includes(name) ? undefined : `${quoted(token)} is not ##Inf, ##-Inf or ##NaN`;
}

/** Checks a prefix that starts with `#`, given the first character of the form after it. */
export function dispatchProblem(prefix: string, next: string | undefined): string | undefined {
  if (prefix === "#'" || prefix === '#=') return;
  if (prefix.startsWith('#?')) return `${prefix} must be followed by a list`;
  if (prefix.startsWith('#<')) return '#< starts a printed object, which cannot be read';
  if (prefix === '#:') return '#: must be followed by a namespace';
  if (prefix.startsWith('#:')) return next === '{' ? undefined : `${quoted(prefix)} must be followed by a map`;
  const tag = prefix.slice(skipTrivia(prefix, 1, prefix.length));
  return /^(?:$|:|[-+]?\d)/.test(tag) || symbolProblem(tag) ? `${quoted(prefix)} is not a valid tag` : undefined;
}
