import { isDistinctive } from './secret-values.ts';

export { isSecretName, secretCharsMin } from './secret-values.ts';

/** Secret values by their variable's name. Further values of one name are `NAME#2` and so on. */
export type Secrets = Record<string, string>;

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Encoders differ in what they leave alone, and in the case of their digits. */
function percentEncodings(secret: string) {
  const usual = encodeURIComponent(secret);
  const strict = usual.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  const inForm = String(new URLSearchParams({ '': secret })).slice(1);
  const inUrl = Object.assign(new URL('http://host'), { password: secret }).password;
  return [usual, strict, inForm, inUrl, encodeURI(secret)].flatMap((form) => [
    form,
    form.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase()),
  ]);
}

/** After a prefix, as in Basic authentication, base64 spells a secret in two more ways. Their ends depend on its neighbours. */
const base64Encodings = (secret: string) => [
  Buffer.from(secret).toString('base64').replace(/=+$/, ''),
  ...['.', '..']
    .map((prefix) =>
      Buffer.from(prefix + secret)
        .toString('base64')
        .slice(4)
        .replace(/.=+$/, ''),
    )
    .filter(({ length }) => length >= 8),
];

/** A secret as it is, and as it appears in JSON, in HTML, in an address and in base64. */
const spellings = (secret: string) => [
  ...new Set([
    secret,
    JSON.stringify(secret).slice(1, -1),
    secret.replace(/[&<>"]/g, (sign) => entities[sign] ?? sign),
    // Half a surrogate pair cannot be encoded.
    ...percentEncodings(String(Buffer.from(secret))),
    ...base64Encodings(secret),
  ]),
];

type Labelled = [label: string, secret: string];

/** Longest first, since one secret may hold another. */
function replacer(labelled: Labelled[]) {
  const forms = labelled
    .flatMap(([label, secret]) => (secret ? spellings(secret).map((form) => ({ label, form })) : []))
    .sort((a, b) => b.form.length - a.form.length);
  return (text: string) => forms.reduce((rest, { label, form }) => rest.replaceAll(form, () => `[${label}]`), text);
}

const distinctive = (secrets: Secrets) =>
  Object.entries(secrets)
    .filter(([, value]) => isDistinctive(value))
    .map(([name, value]): Labelled => [name.replace(/#\d+$/, ''), value]);

/** Replaces each value with `[hidden]`, however short it is. */
export const hiderOf = (secrets: string[]) => replacer([...new Set(secrets)].map((secret) => ['hidden', secret]));

export const hide = (text: string, secrets: string[]) => hiderOf(secrets)(text);

/** Replaces the value of each variable with its name. */
export const scrubberOf = (secrets: Secrets) => replacer(distinctive(secrets));

export const withoutSecrets = (text: string, secrets: Secrets) => scrubberOf(secrets)(text);

/** For text that comes a few lines at a time: each line of a secret, such as a private key, is a secret too. */
export const withLines = (secrets: Secrets): Secrets =>
  Object.fromEntries(
    Object.entries(secrets)
      .flatMap(([name, value]) => [...new Set([value, ...value.split(/\r?\n/)])].map((part) => [name, part] as const))
      .map(([name, part], index) => [`${name.replace(/#\d+$/, '')}#${index}`, part]),
  );

/** The name of a variable whose value the text holds. */
export const findKnownSecret = (text: string, secrets: Secrets) =>
  distinctive(secrets).find(([, value]) => spellings(value).some((form) => text.includes(form)))?.[0];
