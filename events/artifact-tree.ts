import { type Files, isTrace, isVideo } from '../lib/files.ts';
import type { Artifact, ArtifactStore } from './artifacts.ts';

type Listing = Record<string, Artifact>;

const expires = (path: string) => isVideo(path) || isTrace(path) || path.endsWith('/transcript.jsonl');
const within = (path: string, folder: string) => path.startsWith(`${folder}/`);

/**
 * All of a ticket's artifacts at one moment, by path, with a folder per phase. Like a git tree it is stored under its
 * own hash, so an event names everything that a phase could see in 32 characters.
 */
export class ArtifactTree {
  readonly #store: ArtifactStore;
  readonly #ticket: string;
  readonly #opened: string;
  #listing: Listing;

  private constructor(store: ArtifactStore, ticket: string, listing: string) {
    this.#store = store;
    this.#ticket = ticket;
    this.#opened = listing;
    this.#listing = JSON.parse(listing);
  }

  static async open(store: ArtifactStore, ticket: string, hash: string | null) {
    if (hash === null) return new ArtifactTree(store, ticket, '{}');
    const listing = await store.get(ticket, { hash });
    if (!listing) throw new Error(`The list of artifacts ${hash} is missing from the store.`);
    return new ArtifactTree(store, ticket, listing.toString());
  }

  /** The hash that it now has, or undefined if nothing has changed. */
  async save() {
    const listing = JSON.stringify(this.#listing);
    if (listing === this.#opened) return undefined;
    return (await this.#store.put(this.#ticket, Buffer.from(listing), false)).hash;
  }

  /** Forgets every change since it was opened. */
  revert() {
    this.#listing = JSON.parse(this.#opened);
  }

  paths(folder?: string) {
    return Object.keys(this.#listing).filter((path) => folder === undefined || within(path, folder));
  }

  hashOf(path: string) {
    return this.#listing[path]?.hash ?? null;
  }

  /** Null if there is no such file, or it has expired. */
  async read(path: string) {
    const artifact = this.#listing[path];
    return artifact ? this.#store.get(this.#ticket, artifact) : null;
  }

  /** False if there is no such file, or it has expired. */
  async isStored(path: string) {
    const artifact = this.#listing[path];
    return artifact !== undefined && this.#store.has(this.#ticket, artifact);
  }

  async require(path: string) {
    const content = await this.read(path);
    if (!content) throw new Error(`The artifact ${path} is missing.`);
    return content;
  }

  /** A phase's `result.json`, or null if the phase has not run. */
  async result<Result>(folder: string): Promise<Result | null> {
    const content = await this.read(`${folder}/result.json`);
    return content && JSON.parse(content.toString());
  }

  async files(paths: string[]): Promise<Files> {
    const pairs = await Promise.all(paths.map(async (path) => [path, await this.read(path)] as const));
    return Object.fromEntries(pairs.filter((pair): pair is [string, Buffer] => pair[1] !== null));
  }

  async add(folder: string, files: Files) {
    const pairs = Object.entries(files).map(async ([name, content]) => {
      const path = `${folder}/${name}`;
      return [path, await this.#store.put(this.#ticket, content, expires(path))] as const;
    });
    Object.assign(this.#listing, Object.fromEntries(await Promise.all(pairs)));
  }

  async replace(folder: string, files: Files) {
    this.remove(folder);
    await this.add(folder, files);
  }

  remove(folder: string) {
    for (const path of this.paths(folder)) delete this.#listing[path];
  }

  copy(from: string, to: string) {
    const artifact = this.#listing[from];
    if (artifact) this.#listing[to] = artifact;
  }

  move(from: string, to: string) {
    const moved = ([path, artifact]: [string, Artifact]) =>
      [within(path, from) ? to + path.slice(from.length) : path, artifact] as const;
    this.#listing = Object.fromEntries(Object.entries(this.#listing).map(moved));
  }

  /** Takes in another artifact tree of the same ticket. */
  async merge(hash: string) {
    Object.assign(this.#listing, (await ArtifactTree.open(this.#store, this.#ticket, hash)).#listing);
  }
}
