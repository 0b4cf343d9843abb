/** Playwright's options that the harness sets, and that neither a spec nor its suite may. */
export const harnessOptions =
  /^(_.*|baseURL|browser(Name)?|channel|connectOptions|context|headless|launchOptions|page|playwright|proxy|screenshot|trace|video)$/;

/** An address at which a dev server hands out the app's code. */
export const sourceFile = /^\/@(fs|id)\/|^[^?#]*\.(m?[jt]sx?|vue|svelte|s?css|map)(\?.*)?$/;
