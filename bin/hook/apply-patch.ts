// Reads the patches of Codex's apply_patch tool.
import type { EditedFile, Replacement } from '../../protocol/messages/hook';

/** The files that a patch adds or updates, with paths as it has them. */
export function filesOfPatch(patch: string): EditedFile[] {
  const files: EditedFile[] = [];
  let file: EditedFile | undefined;
  let hunk: Replacement | undefined;
  for (const line of patch.split(/\r?\n/)) {
    const [, action, path] = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$/.exec(line) ?? [];
    if (action === 'Move to' && file) file.path = path!;
    else if (action) {
      file = action === 'Update File' ? { path: path!, replacements: [] } : { path: path! };
      if (action !== 'Delete File') files.push(file);
    }
    if (line.startsWith('***') || line.startsWith('@@')) hunk = undefined;
    else if (file?.replacements && (line || hunk)) {
      if (!hunk) file.replacements.push((hunk = { old: '', new: '' }));
      if (line[0] !== '+') hunk.old += `${line.slice(1)}\n`;
      if (line[0] !== '-') hunk.new += `${line.slice(1)}\n`;
    }
    if (line.startsWith('*** End Patch')) file = undefined;
  }
  return files;
}
