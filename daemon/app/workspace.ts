// The resources of one folder.
import { OutputLog } from '../output/log';
import { Project, type ProjectHost } from '../project/project';
import { type ReplHost, Repls } from '../repl/repls';
import { SettingsFile } from './settings-file';

export class Workspace {
  readonly project: Project;
  readonly repls: Repls;
  readonly settingsFile: SettingsFile;
  private log?: OutputLog;

  constructor(
    readonly folder: string,
    host: ProjectHost & ReplHost,
  ) {
    this.project = new Project(folder, host);
    this.repls = new Repls(this.project, host, (message) => this.output.stream(message));
    this.settingsFile = new SettingsFile(folder);
  }

  get output(): OutputLog {
    return (this.log ??= new OutputLog(this.folder));
  }

  async close(): Promise<void> {
    this.project.close();
    await this.repls.close();
    this.log?.close();
  }
}
