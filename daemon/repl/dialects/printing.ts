import { MB } from '../../../protocol/limits';
import type { Dictionary } from '../nrepl/bencode';
import type { Limits } from './dialect';

/** Ends the printing of an infinite value that no length limit stops. */
export const VALUE_QUOTA = 8 * MB;

/** Message keys that have nREPL print a value with this function. */
export const printingWith = (printer: string, options: Dictionary = {}): Dictionary => ({
  'nrepl.middleware.print/print': printer,
  'nrepl.middleware.print/options': options,
  'nrepl.middleware.print/quota': VALUE_QUOTA,
});

/** The servers built on SCI know one printer, which binds the limits. */
export const printingWithin = (limits: Limits): Dictionary =>
  printingWith('cider.nrepl.pprint/pprint', { ...limits, 'right-margin': 1_000_000 });

/** At level 0 it gives `#` for any collection. */
export const PRINT_NOTHING = printingWithin({ level: 0 });

/** Where the last match begins, or the text's end. */
export const lastStart = (pattern: RegExp, text: string): number =>
  [...text.matchAll(pattern)].at(-1)?.index ?? text.length;
