declare module 'parinfer' {
  const parinfer: {
    indentMode(text: string, options?: { forceBalance?: boolean }): { success: boolean; text: string };
  };
  export default parinfer;
}
