/** Playwright's options that the harness sets, and that neither a spec nor its suite may. */
export const harnessOptions =
  /^(_.*|baseURL|browser(Name)?|channel|connectOptions|context|headless|launchOptions|page|playwright|proxy|screenshot|trace|video)$/;
