/** What an edit is, and how the flat object that an agent sends becomes one. */
import { Failure } from '../../../protocol/failure';

export interface ByName {
  name: string;
  dispatch?: string;
  /** These choose among forms of that name. */
  line?: number;
  targetLineText?: string;
}

export interface ByLine {
  line: number;
  targetLineText: string;
}

export type Target = (ByName | ByLine) & { formHash?: string };

export type Edit =
  | { type: 'replace'; target: Target; newForm: string }
  | { type: 'insert'; target: Target; newForm: string; position: 'before' | 'after' }
  | { type: 'delete'; target: Target }
  | { type: 'patch'; target?: Target; oldText: string; newText: string; all: boolean }
  | { type: 'set'; target?: Target; path: string; newForm: string }
  | { type: 'require'; code: string }
  | { type: 'append'; code: string }
  | { type: 'create'; content: string; overwrite: boolean };

export type EditOf<Type extends Edit['type']> = Extract<Edit, { type: Type }>;

/** An edit with its place in the batch. */
export type Numbered<Some = Edit> = Some & { index: number };

export interface EditFields extends Partial<ByName> {
  type: Edit['type'];
  formHash?: string;
  newForm?: string;
  position?: 'before' | 'after';
  oldText?: string;
  newText?: string;
  all?: boolean;
  path?: string;
  code?: string;
  content?: string;
  overwrite?: boolean;
}

type Field = Exclude<keyof EditFields, 'type'>;

const TARGET_FIELDS: Field[] = ['name', 'dispatch', 'line', 'targetLineText', 'formHash'];

const FIELDS: Record<Edit['type'], Field[]> = {
  replace: [...TARGET_FIELDS, 'newForm'],
  insert: [...TARGET_FIELDS, 'newForm', 'position'],
  delete: TARGET_FIELDS,
  patch: [...TARGET_FIELDS, 'oldText', 'newText', 'all'],
  set: [...TARGET_FIELDS, 'path', 'newForm'],
  require: ['code'],
  append: ['code'],
  create: ['content', 'overwrite'],
};

export const EDIT_TYPES = Object.keys(FIELDS) as Edit['type'][];

/** Some models fill in every field, so an empty value says nothing, unless its edit gives it a meaning. */
function refuseUnused({ type, ...fields }: EditFields): void {
  const unused = Object.entries(fields).flatMap(([field, value]) =>
    value && !FIELDS[type].includes(field as Field) ? [field] : [],
  );
  if (unused.length === 0) return;
  const users = EDIT_TYPES.filter((other) => unused.every((field) => FIELDS[other].includes(field as Field)));
  throw new Failure(
    `The edit ${type} does not use ${unused.join(' or ')}.`,
    `Leave that out${users.length > 0 ? `, or use ${users.join(' or ')}` : ''}.`,
  );
}

function required(fields: EditFields, field: 'newForm' | 'newText' | 'oldText' | 'path' | 'code' | 'content'): string {
  const value = fields[field];
  if (value === undefined) throw new Failure(`The edit ${fields.type} needs ${field}.`, `Add ${field}.`);
  return value;
}

function nonBlank(fields: EditFields, field: 'newForm' | 'oldText' | 'path' | 'code'): string {
  const value = required(fields, field);
  if (value.trim() === '') throw new Failure(`${field} is empty.`, `Put the text in ${field}.`);
  return value;
}

function targetIn({ type, name, dispatch, line, targetLineText, formHash }: EditFields): Target {
  const guard = { formHash: formHash || undefined };
  if (name) return { ...guard, name, dispatch: dispatch || undefined, line: line || undefined, targetLineText };
  if (dispatch) throw new Failure('dispatch is used only with name.', 'Add the name of the multimethod.');
  // For an insertion, an empty text means a blank line.
  if (line && targetLineText !== undefined && (targetLineText || type === 'insert')) {
    return { ...guard, line, targetLineText };
  }
  throw new Failure('The edit has no target.', 'Give name, or line with targetLineText.', {
    nearLine: line || undefined,
  });
}

const optionalTarget = (fields: EditFields): Target | undefined =>
  TARGET_FIELDS.some((field) => fields[field]) ? targetIn(fields) : undefined;

export function editOf(fields: EditFields): Edit {
  refuseUnused(fields);
  const { type, position, all = false, overwrite = false } = fields;
  switch (type) {
    case 'replace':
      return { type, target: targetIn(fields), newForm: required(fields, 'newForm') };
    case 'insert':
      return { type, target: targetIn(fields), newForm: nonBlank(fields, 'newForm'), position: position ?? 'before' };
    case 'delete':
      return { type, target: targetIn(fields) };
    case 'patch': {
      const [oldText, newText] = [nonBlank(fields, 'oldText'), required(fields, 'newText')];
      return { type, target: optionalTarget(fields), oldText, newText, all };
    }
    case 'set': {
      const [path, newForm] = [nonBlank(fields, 'path'), required(fields, 'newForm')];
      return { type, target: optionalTarget(fields), path, newForm };
    }
    case 'require':
    case 'append':
      return { type, code: nonBlank(fields, 'code') };
    case 'create':
      return { type, content: required(fields, 'content'), overwrite };
  }
}
