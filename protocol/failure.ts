/** An expected failure: what went wrong, what to do about it, and any facts that help. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly remedy?: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Cause and next step as one text, for channels that carry only a message. */
export const explain = (error: unknown): string =>
  error instanceof Failure && error.remedy ? `${error.message} ${error.remedy}` : messageOf(error);
