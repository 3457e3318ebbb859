// Turns what a tool returns into a reply of bounded size.
import type { ToolReply } from '../../protocol/messages/daemon';
import { cutMarker } from '../repl/jobs/capture';
import { ImageCollector } from './images';
import { Verbatim } from './tool';

export const MAX_REPLY_LENGTH = 20_000;
/** Lists are cut only when strings of this length still do not fit. */
const SHORTEST_CUT = 600;

interface Rules {
  string(text: string): string;
  maxItems?: number;
  dropsEmpty?: boolean;
}

const isEmpty = (value: unknown): boolean =>
  value === null || value === '' || (Array.isArray(value) && value.length === 0);

function rewrite(value: unknown, rules: Rules): unknown {
  if (typeof value === 'string') return rules.string(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const kept = value.slice(0, rules.maxItems).map((item) => rewrite(item, rules));
    return kept.length < value.length ? [...kept, `…[${value.length - kept.length} more cut]`] : kept;
  }
  const fields = Object.entries(value).filter(([, item]) => !(rules.dropsEmpty && isEmpty(item)));
  return Object.fromEntries(fields.map(([key, item]) => [key, rewrite(item, rules)]));
}

function cutTo(length: number): (text: string) => string {
  const half = Math.floor(length / 2);
  return (text) => {
    if (text.length <= length + 40) return text;
    const [head, tail] = [
      text.slice(0, half).replace(/[\ud800-\udbff]$/, ''),
      text.slice(-half).replace(/^[\udc00-\udfff]/, ''),
    ];
    return head + cutMarker(text.length - head.length - tail.length) + tail;
  };
}

/** The text for the largest `n` from `low` to `high` that fits, if any does. */
function largestFitting(low: number, high: number, render: (n: number) => string): string | undefined {
  let best: string | undefined;
  for (let n = low; low <= high; n = (low + high) >>> 1) {
    const text = render(n);
    if (text.length < MAX_REPLY_LENGTH) [best, low] = [text, n + 1];
    else high = n - 1;
  }
  return best;
}

function fit(value: unknown, whenCut = 'Ask for less.'): string {
  const whole = JSON.stringify(value);
  if (whole.length < MAX_REPLY_LENGTH) return whole;
  const fields = typeof value === 'object' && !Array.isArray(value) ? value : { result: value };
  const cut = `The reply was cut to ${MAX_REPLY_LENGTH} characters where marked. ${whenCut}`;
  const render = (length: number, maxItems: number): string =>
    JSON.stringify({ ...(rewrite(fields, { string: cutTo(length), maxItems }) as object), cut });
  return (
    largestFitting(SHORTEST_CUT, MAX_REPLY_LENGTH, (length) => render(length, MAX_REPLY_LENGTH)) ??
    largestFitting(1, MAX_REPLY_LENGTH / 2, (maxItems) => render(SHORTEST_CUT, maxItems)) ??
    JSON.stringify({ result: cutTo(MAX_REPLY_LENGTH / 8)(whole), cut })
  );
}

export function toReply(returned: unknown, options: { maxImages?: number; whenCut?: string } = {}): ToolReply {
  if (typeof returned === 'string') return { text: returned, images: [], isError: false };
  const isVerbatim = returned instanceof Verbatim;
  const collector = options.maxImages === undefined ? undefined : new ImageCollector(options.maxImages);
  let value = rewrite(isVerbatim ? returned.value : returned, {
    string: (text) => collector?.extract(text) ?? text,
    dropsEmpty: !isVerbatim,
  });
  if (collector?.omitted && !isVerbatim) value = { ...(value as object), 'images-omitted': collector.omitted };
  const isError = !isVerbatim && (value as { error?: unknown }).error !== undefined;
  return { text: fit(value, options.whenCut), images: collector?.images ?? [], isError };
}
