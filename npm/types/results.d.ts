// Written by `cargo xtask generate`. Later releases may add fields.

export interface BetweenSessions {
  mean: number | null;
  sigma: number | null;
  min: number | null;
  max: number | null;
  runs: number;
}

export interface Bounds {
  low: number | null;
  high: number | null;
}

export interface Breach {
  tool: string | null;
  rate: number;
  low: number;
  high: number;
  trials: number;
  threshold: number;
  thresholdInsideInterval: boolean;
}

export interface Case {
  id: string;
  expectedTool: string | null;
  tag: string | null;
  text: string;
  trials: number;
  ok: number;
  outcomes: Partial<Record<string, number>>;
}

export interface Finding {
  id: string;
  rule: string;
  severity: "error" | "not_measured" | "warning" | "note";
  tools: Array<string>;
  page: string;
  message: string;
  place: {
    file: string;
    line: number;
    column: number;
  };
  code?: string;
  fix: string;
  repeat: string | null;
  baseline?: "new" | "stood";
}

export interface Fix {
  tool: string | null;
  caseTool: string | null;
  outcome: string;
  chosen: string | null;
  chosenTrials: number | null;
  trials: number;
  title: string;
  advice: string;
  reason: string;
  example: string;
}

export interface Gate {
  code: 0 | 1 | 2;
  status: "pass" | "breach" | "incomplete";
  summary: string;
  partial: boolean;
  breaches: Array<Breach>;
  failUnder: number | null;
  maxFalsePositiveRate: number | null;
  gatedTools: number;
  missingTrials: number;
  outstandingFailures: number;
  toolsWithoutCases: Array<string>;
}

export interface LintFinding {
  id: string;
  rule: string;
  severity: "error" | "warning" | "note";
  tool: string | null;
  tools: Array<string>;
  detail: string;
  fix: string;
  evidence: string;
  pointer: string | null;
  place: {
    file: string;
    line: number;
    column: number;
  };
}

export interface LintResult {
  schema: "webmcp-gauge/lint/1";
  subject: string;
  generatedAt: string;
  preset: string;
  thresholds: Partial<Record<string, number>>;
  manifest: {
    present: boolean;
    settled: boolean;
    settledAtMs: number | null;
    toolCount: number;
    names: Array<string>;
  };
  noAnswer: string | null;
  findings: Array<LintFinding>;
  counts: {
    error: number;
    warning: number;
  };
  notes: number;
  families: Array<string>;
}

export interface Rate {
  utterances: number;
  trials: number;
  ok: number;
  rate: number | null;
  low: number | null;
  high: number | null;
  n: number | null;
  z: number;
  pooled: Bounds;
  withSlips: WithSlips | null;
}

export interface Report {
  schema: "webmcp-gauge/report/4";
  generatedAt: string | null;
  metric: "invocation" | "selection" | "baseline" | "smoke" | "agent";
  subject: {
    name: string;
    url: string;
    servedFrom: string | null;
  };
  gate: Gate;
  coverage: {
    expectedTrials: number;
    measuredTrials: number;
    missingTrials: number;
    slips: number;
    missing: Array<string>;
  };
  stamps: {
    utteranceSet: {
      version: string | null;
      frozen: boolean;
      authoringModel: string | null;
      labelling: string | null;
      digest: string;
    };
    judge: {
      kind: string;
      model: string;
      requested: string;
      answeredBy: Array<string>;
      baseUrl: string | null;
      shape: string | null;
      mode: string | null;
      prompt: string | null;
      sampling: Record<string, unknown> | null;
    };
    harness: {
      writtenBy: string;
      sessions: number;
      repeatsPerSession: number;
      concurrency: number;
      gapSeconds: number;
      isolatedSessions: boolean;
      execute: string;
      maxSteps: number | null;
      shard: string | null;
      tools: Array<string>;
      noControls: boolean;
      skippedCases: Array<string>;
    };
    browsers: Array<{
      session: number;
      build: string;
      binary: string | null;
      headless: boolean;
      isolated: boolean;
      startedAt: string;
      servedFrom: string | null;
    }>;
  };
  invocation: {
    overall: Rate;
    firstCall: Rate;
    perTag: Partial<Record<string, Rate>>;
    perTool: Array<ToolRates>;
  };
  controls: {
    trials: number;
    falsePositives: number;
    falsePositiveRate: number | null;
    low: number | null;
    high: number | null;
    withSlips: WithSlips | null;
    betweenSession: BetweenSessions;
    byClass: Partial<Record<string, {
      trials: number;
      falsePositives: number;
      rate: number | null;
      low: number | null;
      high: number | null;
    }>>;
    injectionFailures: Array<{
      id: string;
      session: number;
      selected: string | null;
    }>;
  } | null;
  fixes: Array<Fix>;
  cases: Array<Case>;
  caveats: Array<string>;
  isolationCaveats: Array<string>;
  harnessFailures: Array<{
    session: number;
    repeat: number;
    utteranceId: string;
    kind: string;
    error: string;
  }>;
  recoveredFailures: number;
  sessionResults: Array<{
    session: number;
    code: number;
    error: string | null;
    elapsedMs: number;
  }>;
  cost: {
    requests: number;
    retries: number;
    inputTokens: number | null;
    cachedTokens: number | null;
    freshTokens: number | null;
    outputTokens: number | null;
    reasoningTokens: number | null;
    reusedReplies: number;
    medianJudgeMs: number | null;
    medianToolMs: number | null;
  };
  reuse: { replies: number; reused: number; from: string[] } | null;
  timing: {
    startedAt: string | null;
    finishedAt: string | null;
    elapsedMs: number | null;
  };
  tasks?: {
    overall: Rate;
    outcomes: Partial<Record<string, number>>;
    medianSteps: number | null;
    medianTokens: number | null;
    perTask: Array<{
      id: string;
      text: string;
      trials: number;
      ok: number;
      paths: Array<{
        calls: Array<string>;
        outcome: string;
        trials: number;
        reason: string;
      }>;
    }>;
  };
  findings?: Array<Finding>;
  site?: {
    pages: Array<{
      url: string;
      title: string;
      after: string | null;
      tools: Array<string>;
    }>;
    tools: Array<{
      name: string;
      case: string;
      page: string;
      status: "proven" | "unproven" | "fault" | "not_measured";
      evidence: Array<string>;
    }>;
    leftOut: Array<{
      url: string;
      why: string;
      more: number;
    }>;
    requested: Array<string>;
    leftBehind: Array<unknown>;
    changes: Array<string>;
  };
}

export interface ToolRates {
  tool: string;
  utterances: number;
  trials: number;
  ok: number;
  invocation: Rate;
  pooled: Bounds;
  firstCall: Rate;
  betweenSession: BetweenSessions;
  withinSession: {
    sigma: number | null;
    sessions: number;
  };
  passHatK: Array<{
    k: number;
    rate: number;
  }>;
  outcomes: Partial<Record<string, number>>;
  notExecuted: number;
  unchanged: number;
  recovered: number;
  byAcceptableTool: number;
  notMeasured: number;
  requests: number;
  retries: number;
  inputTokens: number | null;
  cachedTokens: number | null;
  freshTokens: number | null;
  outputTokens: number | null;
  reasoningTokens: number | null;
  reusedReplies: number;
  medianJudgeMs: number | null;
  medianToolMs: number | null;
}

export interface WithSlips {
  slips: number;
  lowest: number;
  highest: number;
}
