import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { type Video, videoFormats } from '../video.ts';

const frameMs = 1000 / proofLimits.videoFramesPerSecond;

const encoders = {
  // With its index first, a video starts to play before all of it has come.
  mp4: ['-c:v', 'h264', '-preset', 'ultrafast', '-movflags', '+faststart'],
  webm: ['-c:v', 'libvpx', '-deadline', 'realtime', '-cpu-used', '8', '-b:v', '1M'],
};

/** Keeps the frames that the page paints. They are encoded after the run, so that encoding cannot disturb it. */
export async function recordVideo(
  page: Page,
  ffmpeg: string,
  { framesMax, encodeMs } = { framesMax: proofLimits.videoFramesMax, encodeMs: proofLimits.videoEncodeMs },
) {
  const frames: Buffer[] = [];
  let filledUntil = 0;
  const viewport = page.viewportSize() ?? {
    width: proofLimits.videoEdgePixelsMax,
    height: proofLimits.videoEdgePixelsMax,
  };
  const scale = Math.min(1, proofLimits.videoEdgePixelsMax / Math.max(viewport.width, viewport.height));
  const [width, height] = [Math.floor((viewport.width * scale) / 2) * 2, Math.floor((viewport.height * scale) / 2) * 2];
  await page.screencast.start({
    size: { width, height },
    onFrame: ({ data }) => {
      const now = performance.now();
      const last = frames.at(-1) ?? data;
      if (frames.length === 0) filledUntil = now;
      for (; filledUntil <= now; filledUntil += frameMs) frames.push(last);
      frames[frames.length - 1] = data;
      frames.splice(0, frames.length - framesMax);
    },
  });

  return () => {
    const last = frames.at(-1);
    if (!last) return undefined;
    const filters = [
      `scale=${width}:${height}:force_original_aspect_ratio=decrease`,
      `pad=${width}:${height}`,
      `setpts='PTS+eq(N,${frames.length})*${proofLimits.videoHoldMs / 1000}/TB'`,
    ];
    const input = Buffer.concat([...frames, last]);
    const video: Video = {};
    for (const format of videoFormats) {
      const { status } = spawnSync(
        ffmpeg,
        [
          ...['-f', 'image2pipe', '-c:v', 'mjpeg', '-framerate', `${proofLimits.videoFramesPerSecond}`, '-i', '-'],
          ...[
            '-vf',
            filters.join(),
            '-vsync',
            'vfr',
            '-pix_fmt',
            'yuv420p',
            ...encoders[format],
            '-y',
            `run.${format}`,
          ],
        ],
        { input, timeout: encodeMs, stdio: ['pipe', 'ignore', 'ignore'] },
      );
      if (status === 0) video[format] = readFileSync(`run.${format}`, 'base64');
    }
    return video;
  };
}
