/** The one guard before any write: the result reads, and every form outside the targets is still the same form. */
import { Failure } from '../../../protocol/failure';
import { foreignTokens } from '../syntax/foreign-tokens';
import { Char, classAt } from '../syntax/lexer';
import { children, describeError, type Form, type ReadError, type Span } from '../syntax/reader';
import { invert, type Splice } from '../syntax/splice';
import { countWhile, type OutlinedText, textOf } from './address';
import { duplicateKeys } from './duplicates';
import { type Reread, reread } from './reread';

/** `splice` is the position of the splice that is most likely to blame. */
export class Unsound extends Failure {
  constructor(
    message: string,
    remedy: string,
    readonly splice: number,
  ) {
    super(message, remedy);
  }
}

/** The spans, which are in order, that reach into `form`. An empty one must lie strictly inside. */
function reaching(spans: Span[], form: Span): Span[] {
  const first = countWhile(spans, ({ end }) => end <= form.start);
  return spans.slice(
    first,
    countWhile(spans, ({ start }) => start < form.end),
  );
}

class Verification {
  private readonly placed: Span[];

  constructor(
    private readonly source: OutlinedText,
    private readonly splices: Splice[],
    private readonly targets: Span[],
    private readonly result: Reread,
  ) {
    this.placed = invert(source.text, splices);
  }

  /** Where an untouched offset is now. Text inserted at a form's start comes before it, and at its end after it. */
  private moved(offset: number, side: 'start' | 'end'): number {
    const passed = countWhile(this.splices, ({ start, end }) => (side === 'start' ? end <= offset : start < offset));
    return passed === 0 ? offset : offset + this.placed[passed - 1]!.end - this.splices[passed - 1]!.end;
  }

  private unreadable(error: ReadError): Unsound {
    return new Unsound(
      `The result does not read. ${describeError(this.result.text, error)}.`,
      'Correct the new code, or replace the whole enclosing form.',
      Math.max(0, countWhile(this.placed, ({ start }) => start <= error.offset) - 1),
    );
  }

  /** A form may be broken only where one was before that was not replaced. */
  requireReadable(): void {
    const isReplaced = (form: Form): boolean =>
      reaching(this.splices, form).some(({ start, end }) => start <= form.start && end >= form.end);
    const stillBroken = this.result.before
      .filter((form) => form.error && !isReplaced(form))
      .map(({ start, end }) => ({ start: this.moved(start, 'start'), end: this.moved(end, 'end') }));
    for (const form of this.result.after) {
      if (form.error && reaching(stillBroken, form).length === 0) throw this.unreadable(form.error);
    }
  }

  requireSameForms(before: Form[], after: Form[]): void {
    for (const old of before.filter(({ error }) => !error)) {
      const targets = reaching(this.targets, old);
      if (targets.some(({ start, end }) => start <= old.start || end >= old.end)) continue;
      const span = { start: this.moved(old.start, 'start'), end: this.moved(old.end, 'end') };
      const now = after[countWhile(after, (form) => form.start <= span.start) - 1];
      const isContainer = targets.length > 0;
      if (!now || now.error || !this.hasExtent(now, span) || (!isContainer && reaching(this.splices, old).length > 0))
        throw this.disturbed(old);
      if (isContainer) this.requireSameForms(children(this.source.text, old), children(this.result.text, now));
    }
  }

  /** A long run of bare tokens is read as one form, which takes in any token that is put beside it. */
  private hasExtent(form: Form, { start, end }: Span): boolean {
    const isEdge = (edge: number, at: number, outside: number): boolean =>
      edge === at || (form.tokens !== undefined && classAt(this.result.text, outside) === Char.Space);
    return form.end >= end && isEdge(form.start, start, start - 1) && isEdge(form.end, end, end);
  }

  private disturbed(form: Form): Unsound {
    const opening = textOf(this.source, form).slice(0, 60).split(/\r?\n/, 1)[0];
    return new Unsound(
      `The edit would also change \`${opening}\` at line ${this.source.lines.lineAt(form.start)}, which is not its target.`,
      'Replace both forms in one batch, or the form that holds them.',
      Math.max(0, countWhile(this.splices, ({ start }) => start < form.end) - 1),
    );
  }

  /** What the scanner lets pass, but the file's reader would not. Those that were there before may stay. */
  requireNoNewFaults(name: string): void {
    const faultsIn = (text: string, forms: Form[], changed: Span[]): ReadError[] =>
      forms
        .filter(({ start, end }) => reaching(changed, { start: start - 1, end: end + 1 }).length > 0)
        .flatMap((form) => [...duplicateKeys(text, form), ...foreignTokens(text, form, name)]);
    const faults = faultsIn(this.result.text, this.result.after, this.placed);
    if (faults.length === 0) return;
    const known = new Map<string, number>();
    for (const { message } of faultsIn(this.source.text, this.result.before, this.splices)) {
      known.set(message, (known.get(message) ?? 0) + 1);
    }
    for (const fault of faults) {
      const left = known.get(fault.message) ?? 0;
      if (left === 0) throw this.unreadable(fault);
      known.set(fault.message, left - 1);
    }
  }
}

/**
 * Throws Unsound, or gives the result for the file called `name`.
 * `targets` are the forms that may change and the places between forms that may get new ones, in order.
 * Without them, any top-level form that a splice reaches into may change.
 */
export function verify(name: string, source: OutlinedText, splices: Splice[], targets?: Span[]): Reread {
  const result = reread(source, splices);
  const touched = (): Span[] => result.before.filter((form) => reaching(splices, form).length > 0);
  const verification = new Verification(source, splices, targets ?? touched(), result);
  verification.requireReadable();
  verification.requireSameForms(result.before, result.after);
  verification.requireNoNewFaults(name);
  return result;
}
