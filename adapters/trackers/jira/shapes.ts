// The parts of Jira's answers that we read. They cover both editions, which the library's models do not.

export interface User {
  accountId?: string;
  key?: string;
  name?: string;
  displayName?: string;
  accountType?: string;
}

export interface Named {
  id: string;
  name: string;
}

export interface Status extends Named {
  statusCategory?: { key: string };
}

export interface Comment {
  id: string;
  author?: User;
  /** ADF on Cloud, wiki markup on Data Center and in webhooks. */
  body?: unknown;
  created?: string;
  updated?: string;
  visibility?: { value: string };
  /** Cloud only. False on an internal note of a service project. */
  jsdPublic?: boolean;
  properties?: { key: string; value?: { internal?: unknown } }[];
}

export interface WorkLog extends Pick<Comment, 'visibility'> {
  comment?: unknown;
}

export interface Attachment {
  id: string;
  filename: string;
  author?: User;
  created?: string;
  size: number;
  mimeType?: string;
  content?: string;
}

export interface Field extends Named {
  schema?: { type: string; items?: string; custom?: string; system?: string };
}

export interface ScreenField {
  name: string;
  schema?: Field['schema'];
  required?: boolean;
  hasDefaultValue?: boolean;
  allowedValues?: { id: string; value?: string; name?: string }[];
}

export interface Transition extends Named {
  to: Status;
  fields?: Record<string, ScreenField>;
}

export interface Issue {
  id: string;
  key: string;
  names?: Record<string, string>;
  editmeta?: { fields?: Record<string, ScreenField> };
  fields: Record<string, unknown> & {
    summary?: string;
    created?: string;
    priority?: Named | null;
    status?: Status;
    assignee?: User | null;
    reporter?: User | null;
    project?: { projectTypeKey?: string };
    security?: Named | null;
    issuerestriction?: { issuerestrictions?: Record<string, unknown[]> } | null;
    attachment?: Attachment[];
    comment?: { comments: Comment[]; total: number } | Comment[];
    worklog?: { worklogs?: WorkLog[]; total?: number } | WorkLog[];
  };
}

export interface RemoteLink {
  globalId?: string;
  object: { url: string; title?: string };
}

export const userId = (user?: User | null) => user?.accountId || user?.key || user?.name;

export const isDone = (status?: Status) => status?.statusCategory?.key === 'done';

/** Ids are the same in every language, and names are what people write. */
export const isCalled = (thing: Partial<Named> | undefined, idOrName: string) =>
  thing?.id === idOrName || thing?.name?.toLowerCase() === idOrName.toLowerCase();
