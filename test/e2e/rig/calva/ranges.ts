import * as vscode from 'vscode';
import { documentOf, requireMirror } from './editor';
import { type Form, headOf, readForms, textOf } from './forms';

/** The form that touches the offset, or else the nearest before or after it on its line. */
function nearest(text: string, forms: Form[], at: number) {
  const onLine = (from, to) => from <= to && !text.slice(from, to).includes('\n');
  return (
    forms.find(({ start, end }) => start <= at && at <= end) ??
    forms.findLast(({ end }) => onLine(end, at)) ??
    forms.find(({ start }) => onLine(at, start))
  );
}

/** The collections around the offset, outermost first. */
function around(forms: Form[], at: number): Form[] {
  const form = forms.find(({ start, end, children }) => children && start < at && at < end);
  return form ? [form, ...around(form.children!, at)] : [];
}

function topLevel(text: string, forms: Form[], at: number): Form | undefined {
  const form = nearest(text, forms, at);
  const inComment = form && headOf(text, form) === 'comment' && form.start < at && at < form.end;
  return (inComment && topLevel(text, form.children!.slice(1), at)) || form;
}

const finder =
  (find: (text: string, forms: Form[], at: number) => Form | undefined) =>
  (target: any = vscode.window.activeTextEditor, position = target?.selection?.active) => {
    const document = target && documentOf(target);
    if (!position || document?.languageId !== 'clojure') return [undefined, undefined];
    requireMirror(document);
    const text = document.getText();
    const form = find(text, readForms(text), document.offsetAt(position));
    if (!form) return [undefined, text];
    return [new vscode.Range(document.positionAt(form.start), document.positionAt(form.end)), textOf(text, form)];
  };

export const ranges = {
  currentForm: finder((text, forms, at) => {
    const parent = around(forms, at).at(-1);
    return nearest(text, parent?.children ?? forms, at) ?? parent;
  }),
  currentEnclosingForm: finder((_, forms, at) => around(forms, at).at(-1)),
  currentTopLevelForm: finder(topLevel),
  currentFunction: finder((_, forms, at) => around(forms, at).findLast((form) => form.bracket === '(')?.children![0]),
  currentTopLevelDef: finder((text, forms, at) => topLevel(text, forms, at)?.children?.[1]),
};
