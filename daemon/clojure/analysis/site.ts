import type { Context, Site } from './facts';

export const topLevelSite = (context: Context, opaque: boolean): Site => ({
  context,
  locals: undefined,
  runs: 'at-load',
  quoting: 'none',
  inComment: false,
  opaque,
  assertion: 'none',
  within: undefined,
});

export const siteWith = (site: Site, changes: Partial<Site>): Site => ({
  context: changes.context ?? site.context,
  locals: changes.locals ?? site.locals,
  runs: changes.runs ?? site.runs,
  quoting: changes.quoting ?? site.quoting,
  inComment: changes.inComment ?? site.inComment,
  opaque: changes.opaque ?? site.opaque,
  assertion: changes.assertion ?? site.assertion,
  within: changes.within ?? site.within,
});

export const opaqueSite = (site: Site): Site => siteWith(site, { opaque: true });

/** The site of a function's body, where the function is a value that the code around it may call. */
export const closureSite = (site: Site): Site => (site.runs === 'at-load' ? siteWith(site, { runs: 'either' }) : site);

/** The site of a body that loading only defines. */
export const bodySite = (site: Site): Site => siteWith(site, { runs: 'when-called' });

export function isLocal({ locals }: Site, name: string): boolean {
  for (let local = locals; local; local = local.outer) if (local.name === name) return true;
  return false;
}
