/** File contents by relative path, with `/` between folders. */
export type Files = Record<string, Buffer>;

export const jsonFile = (value: unknown) => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

export const isVideo = (name: string) => /\.(mov|mp4|m4v|webm|mkv)$/i.test(name);

export const isTrace = (name: string) => /(^|\/)(before|after)-trace\.zip$/.test(name);
