import { z } from 'zod';
import { balanceBrackets } from './edit/balance-brackets';
import { editFiles } from './edit/edit-files';
import { move } from './edit/move';
import { rename } from './edit/rename';
import { insertForm, replaceForm } from './edit/single-edit';
import { undoEdit } from './edit/undo-edit';
import { check } from './project/check';
import { editorContext } from './project/editor-context';
import { find } from './project/find';
import { readForms } from './project/read-forms';
import { symbolInfo } from './project/symbol-info';
import { clojureDocs } from './repl/clojuredocs';
import { evaluateCode } from './repl/evaluate-code';
import { interrupt } from './repl/interrupt';
import { listSessions } from './repl/list-sessions';
import { loadFile } from './repl/load-file';
import { outputLog } from './repl/output-log';
import { runTests } from './repl/run-tests';
import { startRepl } from './repl/start-repl';
import type { Tool } from './tool';

export const TOOLS: Tool[] = [
  evaluateCode,
  loadFile,
  runTests,
  interrupt,
  listSessions,
  startRepl,
  outputLog,
  symbolInfo,
  clojureDocs,
  editorContext,
  find,
  readForms,
  check,
  editFiles,
  replaceForm,
  insertForm,
  rename,
  move,
  undoEdit,
  balanceBrackets,
];

export const availableTools = (evaluation: boolean): Tool[] =>
  TOOLS.filter(({ effect }) => evaluation || effect !== 'runs');

export interface InputSchema {
  type: 'object';
  properties: Record<string, object>;
  required?: string[];
  [keyword: string]: unknown;
}

// Every request of an agent pays for the schemas. Bounds are still checked, and a miss says what they are.
const UNLISTED = [
  '$schema',
  'additionalProperties',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];

export function inputSchemaOf(tool: Tool, evaluation = true): InputSchema {
  const hidden = evaluation ? [] : (tool.runningOptions ?? []);
  const text = JSON.stringify(z.toJSONSchema(tool.input, { io: 'input' }), (key, value: unknown) => {
    const isKeyword = typeof value !== 'object';
    return (isKeyword ? UNLISTED : hidden).includes(key) ? undefined : value;
  });
  return JSON.parse(text) as InputSchema;
}
