import type { Files } from '../../lib/files.ts';

/** Safari, QuickTime and phones play the MP4, which is H.264. Builds of ffmpeg and of browsers that lack that have WebM. */
export const videoFormats = ['mp4', 'webm'] as const;

/** One recording in each format that could be made, in base64. */
export type Video = Partial<Record<(typeof videoFormats)[number], string>>;

export const videoNames = (name: string) => videoFormats.map((format) => `${name}.${format}`);

export const videoFiles = (name: string, video: Video = {}): Files =>
  Object.fromEntries(
    videoFormats.flatMap((format) => {
      const base64 = video[format];
      return base64 ? [[`${name}.${format}`, Buffer.from(base64, 'base64')]] : [];
    }),
  );
