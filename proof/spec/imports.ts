/** A module of the repository that a spec imports. */
export interface SpecImport {
  specifier: string;
  /** Where it stands in the source, without its quotes. */
  start: number;
  end: number;
}

/** Every line keeps its number. */
export const replaceImports = (source: string, imports: SpecImport[], replace: (specifier: string) => string) =>
  imports.reduceRight(
    (text, { specifier, start, end }) => text.slice(0, start) + replace(specifier) + text.slice(end),
    source,
  );
