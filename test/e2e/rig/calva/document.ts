import * as vscode from 'vscode';
import { headOf, readForms, textOf } from './forms';

export function getNamespaceAndNsForm(document = vscode.window.activeTextEditor?.document) {
  if (document?.languageId !== 'clojure') return null;
  const text = document.getText();
  const form = readForms(text).find((form) => headOf(text, form) === 'ns');
  const names = form?.children!.slice(1).map((child) => textOf(text, child)!);
  const name = names?.find((name) => !name.startsWith('^'));
  return name ? [name, textOf(text, form)] : ['user', "(in-ns 'user)"];
}

export const getNamespace = (document?: vscode.TextDocument) => getNamespaceAndNsForm(document)?.[0] ?? null;
