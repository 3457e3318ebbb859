export const MB = 1024 * 1024;
export const MAX_MESSAGE_BYTES = 32 * MB;
export const MESSAGE_TOO_LARGE = 'The message is larger than the limit of 32 MB. Send it in smaller parts.';
/** How long a new connection has to prove that it knows the secret. */
export const HANDSHAKE_MS = 3000;

export const CLOJURE_EXTENSIONS = [
  '.clj',
  '.cljs',
  '.cljc',
  '.bb',
  '.edn',
  '.cljd',
  '.cljr',
  '.cljx',
  '.clojure',
  '.boot',
  '.lpy',
  '.jank',
  '.joke',
  '.fiddle',
  '.calva-repl',
  '.clj_kondo',
];
export const isClojurePath = (path: string): boolean =>
  CLOJURE_EXTENSIONS.includes(path.slice(path.lastIndexOf('.')).toLowerCase());
