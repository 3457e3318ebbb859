// Data on its way into our Clojure, and out of it.
import { readData, stringLiteral } from '../../clojure/syntax/literal';

/** Stands near the start of our own questions, answers and events, which keeps them out of the output log. */
export const QUERY_MARK = 'calva-bd.query';

/** JSON-like data as EDN in plain ASCII. An object's keys become keywords, where they read as such. */
export function toEdn(data: unknown): string {
  if (typeof data === 'string') return stringLiteral(data);
  if (typeof data === 'number' || typeof data === 'boolean') return String(data);
  if (typeof data !== 'object' || data === null) return 'nil';
  if (Array.isArray(data)) return `[${data.map(toEdn).join(' ')}]`;
  const key = (name: string): string => (/^[a-z][\w?!-]*$/i.test(name) ? `:${name}` : stringLiteral(name));
  const entries = Object.entries(data).filter(([, value]) => value !== undefined);
  return `{${entries.map(([name, value]) => `${key(name)} ${toEdn(value)}`).join(' ')}}`;
}

/** The data in a printed string that holds the mark and then EDN. */
export function readMarked<T>(printed: string | undefined): T | undefined {
  const text = readData(printed ?? '');
  return typeof text === 'string' && text.startsWith(QUERY_MARK)
    ? (readData(text.slice(QUERY_MARK.length)) as T)
    : undefined;
}

/** What `calva-bd.error/describe` says of an exception. */
export interface ErrorFacts {
  /** The outermost first. */
  causes: { type?: string; message?: string; data?: string }[];
  /** The root cause's first, without the platform's own. */
  frames: { name: string; file?: string; line?: number }[];
  /** The place that the compiler blames. */
  file?: string;
  line?: number;
}

/** What `calva-bd.runtime/answer` gives. */
export interface Answer {
  value?: unknown;
  thrown?: ErrorFacts;
  /** The value is a promise that has not settled. */
  pending?: boolean;
  /** Those that could not be sent as they happened. */
  events?: unknown[];
}

const EVENT_MARK = `${QUERY_MARK} `;

/** Takes the lines that `calva-bd.runtime/emit!` writes out of printed output, however that is cut into pieces. */
export class EventFilter {
  private held = '';
  private isInEvent = false;

  constructor(
    private readonly onEvent: (event: unknown) => void,
    private readonly mark = EVENT_MARK,
  ) {}

  /** Gives the part that is plain output. */
  push(piece: string): string {
    let plain = '';
    for (let text = piece; text;) {
      if (this.isInEvent) {
        const end = text.indexOf('\n');
        this.held += end < 0 ? text : text.slice(0, end);
        if (end < 0) break;
        this.onEvent(readData(this.held));
        [this.held, this.isInEvent, text] = ['', false, text.slice(end + 1)];
        continue;
      }
      text = this.held + text;
      const start = text.indexOf(this.mark);
      const end = start < 0 ? text.length - startOfMarkAtEnd(text, this.mark) : start;
      plain += text.slice(0, end);
      this.isInEvent = start >= 0;
      [this.held, text] = this.isInEvent ? ['', text.slice(end + this.mark.length)] : [text.slice(end), ''];
    }
    return plain;
  }

  /** The plain output that was held back in case a mark began there. */
  end(): string {
    return this.isInEvent ? '' : this.held;
  }
}

function startOfMarkAtEnd(text: string, mark: string): number {
  let length = mark.length - 1;
  while (length > 0 && !text.endsWith(mark.slice(0, length))) length--;
  return length;
}
