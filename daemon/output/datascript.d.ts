declare module 'datascript' {
  export type Database = { readonly brand: unique symbol };
  const datascript: {
    init_db(datoms: [entity: number, attribute: string, value: unknown][]): Database;
    db_with(db: Database, transaction: unknown[]): Database;
    empty_db(): Database;
    q(query: string, ...inputs: unknown[]): unknown;
  };
  export default datascript;
}
