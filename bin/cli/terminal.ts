import { createColors } from 'picocolors';
import { printable } from '../../protocol/client/printable';

export const colors = createColors(Boolean(process.stdout.isTTY) && !process.env.NO_COLOR);

export const print = (line: string): void => void process.stdout.write(`${line}\n`);
export const say = (message: string): void => void process.stderr.write(`${printable(message)}\n`);

/** The command was used wrongly, which is exit code 2. */
export class UsageError extends Error {}
