import { execFile } from 'node:child_process';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { type Video, videoFormats } from '../video.ts';

const frameMs = 1000 / proofLimits.videoFramesPerSecond;

const encoders = {
  // With its index first, a video starts to play before all of it has come.
  mp4: ['-c:v', 'h264', '-preset', 'ultrafast', '-movflags', '+faststart'],
  webm: ['-c:v', 'libvpx', '-deadline', 'realtime', '-cpu-used', '8', '-b:v', '1M'],
};

/** A picture, and the number of the frame from which it is shown. */
interface Painted {
  frame: number;
  data: Buffer;
}

/** Each picture is encoded once, however long it stays. A format that this ffmpeg lacks is left out. */
async function encode(ffmpeg: string, painted: Painted[], [width, height]: [number, number], timeout: number) {
  const cwd = await mkdtemp(join(tmpdir(), 'video-'));
  const list = painted.map(({ frame }, index) => {
    const next = painted[index + 1];
    return `file ${frame}.jpg\nduration ${(next ? (next.frame - frame) * frameMs : proofLimits.videoHoldMs) / 1000}\n`;
  });
  await Promise.all(painted.map(({ frame, data }) => writeFile(join(cwd, `${frame}.jpg`), data)));
  // A duration counts only if another entry follows.
  await writeFile(join(cwd, 'list'), `${list.join('')}file ${painted.at(-1)?.frame}.jpg\n`);
  const filters = `scale=${width}:${height}:force_original_aspect_ratio=decrease,pad=${width}:${height}`;
  const options = ['-v', 'error', '-f', 'concat', '-i', 'list', '-vf', filters, '-vsync', 'vfr', '-pix_fmt', 'yuv420p'];
  const video: Video = {};
  await Promise.allSettled(
    videoFormats.map(async (format) => {
      await promisify(execFile)(ffmpeg, [...options, ...encoders[format], `run.${format}`], { cwd, timeout });
      video[format] = await readFile(join(cwd, `run.${format}`), 'base64');
    }),
  );
  return video;
}

/** Keeps the frames that the page paints. They are encoded after the run, so that encoding cannot disturb it. */
export async function recordVideo(
  page: Page,
  ffmpeg: string,
  { framesMax, encodeMs } = { framesMax: proofLimits.videoFramesMax, encodeMs: proofLimits.videoEncodeMs },
) {
  const painted: Painted[] = [];
  const viewport = page.viewportSize() ?? {
    width: proofLimits.videoEdgePixelsMax,
    height: proofLimits.videoEdgePixelsMax,
  };
  const scale = Math.min(1, proofLimits.videoEdgePixelsMax / Math.max(viewport.width, viewport.height));
  const [width, height] = [Math.floor((viewport.width * scale) / 2) * 2, Math.floor((viewport.height * scale) / 2) * 2];
  await page.screencast.start({
    size: { width, height },
    onFrame: ({ data }) => {
      const frame = Math.floor(performance.now() / frameMs);
      if (painted.at(-1)?.frame === frame) painted.pop();
      painted.push({ frame, data });
      const earliest = frame - framesMax;
      while (painted[1] && painted[1].frame <= earliest) painted.shift();
      if (painted[0]) painted[0].frame = Math.max(painted[0].frame, earliest);
    },
  });
  return async () =>
    painted.length > 0 ? encode(ffmpeg, structuredClone(painted), [width, height], encodeMs) : undefined;
}
