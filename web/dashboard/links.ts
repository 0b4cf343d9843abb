const ticket = (id: string) => `tickets/${encodeURIComponent(id).replace('%3A', ':')}`;

/** Addresses, relative to each page's `<base>`. */
export const links = {
  ticket,
  step: (id: string, number: number) => `${ticket(id)}/steps/${number}`,
  /** A file is named by its content, so its address, and a playing video, stay the same from event to event. */
  file: (id: string, hash: string, path: string) =>
    `${ticket(id)}/files/${hash}/${encodeURIComponent(path.slice(path.lastIndexOf('/') + 1))}`,
  trace: (id: string, hash: string) => `${ticket(id)}/traces/${hash}`,
  list: (filter: Record<string, string>) =>
    `tickets?${new URLSearchParams(Object.entries(filter).filter(([, value]) => value))}`,
};
