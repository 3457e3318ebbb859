/** Fits new code to the column at which it will stand. */
import { read } from '../syntax/reader';
import { applySplices } from '../syntax/splice';
import { indentsOf, toLf } from './code-text';

/** Whether the later lines of `code` already stand as deep as they should under a first line at `column`. */
function isIndentedFor(code: string, column: number, old: string): boolean {
  const depths = indentsOf(code).map(({ start, end }) => end - start);
  if (depths.length === 0 || depths.some((depth) => depth < column)) return false;
  const [first, ...rest] = code.split('\n');
  const oldLines = new Set(toLf(old).split('\n').slice(1));
  if (rest.some((line) => line.trim() && /^\s/.test(line) && oldLines.has(line))) return true;
  const depth = depths[0]!;
  const isAlignedToFirstLine = /^[\s([{][^\s]/.test(first!.slice(depth - 1));
  return depth > 2 && !isAlignedToFirstLine && depth > column;
}

/** The new code without surrounding blank space, its later lines indented for a first line that follows `margin`. */
export function indented(newCode: string, margin: string, old = ''): string {
  const lf = toLf(newCode);
  const padding = lf.slice(0, lf.length - lf.trimStart().length);
  const ownMargin = padding.slice(padding.lastIndexOf('\n') + 1);
  const trimmed = lf.trim();
  // The space of the character literal `\ ` is not padding.
  const code = trimmed.endsWith('\\') && read(trimmed).errors.length > 0 ? `${trimmed} ` : trimmed;
  if (!ownMargin && (!margin || isIndentedFor(code, margin.length, old))) return code;
  const shifts = indentsOf(code).map(({ start }) => {
    const end = start + (code.startsWith(ownMargin, start) ? ownMargin.length : 0);
    return { start, end, text: margin };
  });
  return applySplices(code, shifts);
}
