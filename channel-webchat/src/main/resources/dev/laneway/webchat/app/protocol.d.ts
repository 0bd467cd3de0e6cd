// The gateway's payloads, as documented in docs/protocol.md.

export interface Hello {
  server: { version: string };
  features: { methods: string[] };
  auth: { scopes: string[]; deviceToken?: string };
  identity: { id: string; name: string; guest: boolean };
  policy: { maxPayload: number; tickIntervalMs: number };
}

export interface ChatInfo {
  keyPrefix: string;
  senderId: string;
  commands: { name: string; arguments: string; description: string }[];
  maxAttachments: number;
  maxAttachmentBytes: number;
}

export interface ButtonPrompt {
  messageNumber: number;
  title: string;
  buttons: { id: string; label: string; style: "default" | "primary" | "danger" }[];
  expiresAt: number;
}

export interface StoredFile {
  id: string;
  name: string;
  mediaType: string;
  size: number;
}

export interface Upload {
  fileName: string;
  mimeType: string;
  content: string;
}

export interface Entry {
  position: number;
  at: number;
  kind: "user" | "assistant" | "unfinished" | "tool" | "failed_tool" | "compaction" | "reset";
  messageId: string;
  senderName: string;
  text: string;
  files: StoredFile[];
}

export interface Message {
  number: number;
  id: string;
  sessionKey: string;
  channel: string;
  senderId: string;
  senderName: string;
  text: string;
  receivedAt: number;
  mode: string;
  phase: "assembling" | "queued" | "folded" | "running" | "steered" | "ended";
  outcome?:
    | "answered"
    | "handled"
    | "summarized"
    | "superseded"
    | "dropped"
    | "refused"
    | "cancelled"
    | "failed";
  reason: string;
  notice: string;
}

export interface Draft {
  messageId: string;
  text: string;
}

export interface SessionSnapshot {
  sessionKey: string;
  title: string;
  entries: Entry[];
  messages: Message[];
  settings: Record<string, { value: string; source: string }>;
  draft?: Draft;
}

export type SessionEvent = { sessionKey: string } & (
  | { type: "message"; message: Message }
  | { type: "entry"; entry: Entry }
  | { type: "delta"; messageId: string; offset: number; text: string }
  | { type: "tool"; messageId: string; tool: string }
  | { type: "notice"; text: string }
  | { type: "updated" | "deleted" }
);

export interface SessionRow {
  key: string;
  derivedTitle: string;
  updatedAt: number;
  hasActiveRun: boolean;
  waiting: number;
}

export interface SearchMatch {
  sessionKey: string;
  title: string;
  position: number;
  at: number;
  excerpt: string;
}
