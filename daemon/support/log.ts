import { basename } from 'node:path';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import { MB } from '../../protocol/limits';
import { home, logPath } from '../../protocol/platform/paths';
import { LOG_LEVELS, type LogLevel } from '../../protocol/settings';

let stream: RotatingFileStream | undefined;
let threshold: LogLevel = 'info';

function open(): RotatingFileStream {
  const opened = createStream(basename(logPath()), { path: home(), size: '2M', rotate: 2, mode: 0o600 });
  // A log that cannot be written must not stop the daemon; the next line tries again.
  return opened.on('error', () => (stream = undefined));
}

const isOn = (level: LogLevel): boolean => LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(threshold);

const writer = (level: LogLevel) => (message: string) => {
  if (!isOn(level) || (stream ??= open()).writableLength > MB) return;
  stream.write(`${new Date().toISOString()} ${level} ${message}\n`);
};

/** Only `debug` may be given code or output, and none the secret. */
export const log = {
  debug: writer('debug'),
  info: writer('info'),
  warn: writer('warn'),
  /** A message may quote the user's code, so only the error's kind and frames are logged. */
  bug: (where: string, error: unknown): void =>
    writer('error')(
      [`${where}: ${(error as Error).name}`, ...((error as Error).stack?.match(/^ +at .*/gm) ?? [])].join('\n'),
    ),
  isOn,
  setLevel: (level: LogLevel): void => void (threshold = level),
  flush: (): Promise<void> => new Promise((resolve) => (stream ? stream.write('', () => resolve()) : resolve())),
};
