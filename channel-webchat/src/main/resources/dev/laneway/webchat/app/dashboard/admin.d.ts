// The admin methods' payloads, as documented in docs/admin-methods.md.

export type Severity = "good" | "pending" | "bad" | "neutral";

export interface QueuedWork {
  number: number;
  sessionKey: string;
  runId: string;
  channel: string;
  senderName: string;
  excerpt: string;
  phase: string;
  since: number;
}

export interface Lane {
  name: string;
  cap: number;
  running: number;
  waiting: number;
  runningWork: QueuedWork[];
  waitingWork: QueuedWork[];
}

export interface ChannelHealth {
  channel: string;
  account: string;
  state: "starting" | "standby" | "alive" | "failing";
  since: number;
  problem: string;
  fix: string;
}

export interface Bucket {
  at: number;
  ended: number;
  failed: number;
  started: number;
  meanWaitMs: number;
  maxWaitMs: number;
}

export interface Status {
  now: number;
  version: string;
  startedAt: number;
  lanes: Lane[];
  queued: { count: number; work: QueuedWork[] };
  channels: ChannelHealth[];
  backlog: {
    pairingRequests: number;
    sends: { pending: number; uncertain: number; undeliverable: number };
  };
  problems: string[];
  suspended: number;
  nodes?: { name: string; connectedAt: number }[];
  series: { stepMs: number; buckets: Bucket[] };
}

export interface MessageSummary {
  number: number;
  at: number;
  sessionKey?: string;
  channel: string;
  senderId: string;
  senderName: string;
  excerpt?: string;
  state: string;
  tone: Severity;
  delivery?: "pending" | "undeliverable";
  failedAt?: number;
}

export interface MessageTrace {
  message: MessageSummary;
  headline: string;
  steps: { at?: number; what: string; detail: string; tone: Severity }[];
  fixes: string[];
}

export interface Pairing {
  requests: {
    code: string;
    senderId: string;
    senderName: string;
    excerpt: string;
    expiresAt: number;
  }[];
  paired: { senderId: string; senderName: string; approvedAt: number }[];
}

export interface Invitation {
  id: string;
  name: string;
  createdAt: number;
}

export interface OutboxRow {
  number: number;
  message: number;
  channel: string;
  chat: string;
  state: "pending" | "uncertain" | "undeliverable";
  attempts: number;
  lastError: string;
  excerpt: string;
  updatedAt: number;
}

export interface Task {
  id: number;
  kind: string;
  label: string;
  state: string;
  reason: string;
  session: string;
  createdAt: number;
}

export interface Job {
  id: number;
  name: string;
  schedule: string;
  next: string;
  mode: string;
  destination: string;
  text: string;
}

export interface UsageTotals {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  cost?: number | null;
  cacheSavings?: number | null;
  knownCost: number;
}

export type UsageDimension = "day" | "sender" | "chat" | "channel" | "agent" | "model";

export interface UsageReport {
  since: string;
  until: string;
  rows: (UsageTotals & Partial<Record<UsageDimension | "senderName", string>>)[];
  total: UsageTotals;
  unpricedModels: string[];
}

/** One tab of the dashboard. */
export interface Panel<T = unknown> {
  /** Fetches the tab's data. Called when the tab opens, then every second while it is open. */
  load(argument: string): Promise<T>;
  render(data: T, status: Status, argument: string): unknown;
}
