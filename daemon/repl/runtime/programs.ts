// The Clojure that we run in the REPL, each on one line so that it takes little room where Calva echoes it.
import error from './error.cljc?raw';
import input from './input.clj?raw';
import loaders from './loaders.clj?raw';
import nbb from './nbb.cljc?raw';
import print from './print.cljc?raw';
import stopped from './stopped.clj?raw';
import tests from './tests.cljc?raw';

const oneLine = (code: string): string => code.replace(/(\s*;;.*)?\s*\n\s*(;;.*\s*)*/g, ' ').trim();

export const describeException = oneLine(error);
export const evalWithInput = oneLine(input);
export const dropSpareLoaders = oneLine(loaders);
export const awaitThreadEnd = oneLine(stopped);
export const testRunner = oneLine(tests);
export const printers = { clj: print, nbb: print + nbb };
