/** Shows control characters as escapes, so that a REPL's output cannot drive the terminal. */
export const printable = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(
      /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );

/** For a name that must stay on its line. */
export const inline = (text: string): string => printable(text).replaceAll('\n', '\\n');
