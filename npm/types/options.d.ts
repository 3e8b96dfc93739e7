// Written by `cargo xtask generate`.

export interface CheckOptions {
  /** The most pages to load. Reaching it gives exit 2 [default: 100] */
  maxPages?: number;
  /** Never load the pages whose path matches this, where `*` stands for any text. Can be repeated */
  skipPage?: string | Array<string>;
  /** End the check after this many seconds, with what it has and exit 2 [default: 300, or 900 for a new baseline] */
  maxTime?: number;
  /** Follow links when signed in, even with no consent to write */
  crawl?: boolean;
  /** Exit 1 on a finding at this level or above [default: error] */
  failOn?: "error" | "warning" | "note";
  /** Check only these tools, where `*` stands for any text. Others are called as far as these need them */
  tools?: string | Array<string>;
  /** Never call this tool, or these if it has a `*`. Can be repeated */
  skipTool?: string | Array<string>;
  /** The baseline's file, or an earlier check's folder. Only what is new since then fails [default: webmcp-gauge.baseline.json, if it is there] */
  baseline?: string;
  /** Accept all that this check finds, write it to the baseline, and exit 0 */
  updateBaseline?: boolean;
  /** Calls to make at once [default: 16] */
  concurrency?: number;
  /** The folder to write [default: a new one under artifacts/] */
  out?: string;
  /** Replace the run in --out */
  overwrite?: boolean;
  /** The page's address. With --serve, a path and query inside that folder */
  url?: string | Array<string>;
  /** Serve this folder on localhost */
  serve?: string;
  /** Start the dev server with this command, and end it afterwards */
  start?: string;
  /** With --start, measure a server that answers at the page's address already */
  reuseServer?: boolean;
  /** Seconds to wait for that server [default: 60] */
  startTimeout?: number;
  /** Read the tools from a file, with no browser */
  manifest?: string;
  /** Which variant to read, if the manifest holds several */
  variant?: string;
  /** Cookies and storage of a signed-in user, in Playwright's format */
  storageState?: string | { cookies?: object[]; origins?: object[] };
  /** A header for the page's origin only. Can be repeated */
  header?: string | Array<string>;
  /** The page's name in reports */
  subject?: string;
  /** The browser to launch [env: WEBMCP_GAUGE_CHROME] [default: the first one found] */
  browser?: string;
  /** Attach to the browser that listens on this local port [env: CDP_PORT] */
  port?: number;
  /** Attach to the browser at this ws:// or http:// address */
  cdpUrl?: string;
  /** An extra argument for the browser. Can be repeated */
  browserArg?: string | Array<string>;
  /** Show the browser's window */
  headful?: boolean;
  /** Seconds to wait for the page to load [default: 30] */
  loadTimeout?: number;
  /** Seconds to wait for its tools to stop changing [default: 15] */
  settleTimeout?: number;
  /** Seconds to wait for a tool to return [default: 30] */
  toolTimeout?: number;
  /** Which tools are really called [default: all on localhost and files, read-only elsewhere] */
  execute?: "all" | "read-only" | "none";
  /** Let `check`, `init` and tasks write to servers on this machine. The calls that a suite names always may [env: CI=true] */
  allowWrites?: boolean;
  /** Let a local page's tools write to this host, and count it as the page's own. Can be repeated */
  allowHost?: string | Array<string>;
  /** A path or an address whose POSTs only read, and are never held back. `*` stands for any text. Can be repeated */
  reads?: string | Array<string>;
  /** A path or an address whose requests decide nothing. `*` stands for any text. Can be repeated */
  ignoreRequest?: string | Array<string>;
  /** Before each trial, run this command or POST to this address. Trials then run one at a time */
  reset?: string;
  /** Quote tools' results in the reports of a signed-in page */
  showResults?: boolean;
  /** The set of rules. `classic` is the fourteen of webmcp-gauge 0.1 [default: default] */
  preset?: "default" | "classic";
  /** Switch this rule off. Can be repeated */
  disable?: string | Array<string>;
  /** Minimum characters in a description [default: 60] */
  minDescription?: number;
  /** Maximum characters in a description [default: 500] */
  maxDescription?: number;
  /** Maximum parameters of a tool [default: 6] */
  maxProperties?: number;
  /** Maximum characters in a parameter's description [default: 150] */
  maxPropertyDescription?: number;
  /** Maximum characters in a name [default: 30] */
  maxName?: number;
  /** Maximum nesting of a schema [default: 4] */
  maxDepth?: number;
  /** Maximum tools that are advised [default: 40] */
  maxTools?: number;
  /** Maximum tokens in all the tools together [default: 8000] */
  maxManifestTokens?: number;
  /** The count of tools that providers refuse [default: 129] */
  budgetWarn?: number;
  /** The count of tools at which discovery is said to break [default: 296] */
  budgetBreak?: number;
  /** The similarity, from 0 to 1, of descriptions that are too alike [default: 0.7] */
  nearDuplicate?: number;
  /** The similarity, from 0 to 1, of names that are alike [default: 0.4] */
  nameSimilarity?: number;
  /** The milliseconds after which a registration is late [default: 1000] */
  lateMs?: number;
}

export interface LintOptions {
  /** Exit 1 on a finding at this level or above [default: error] */
  failOn?: "error" | "warning" | "note";
  /** Also write lint.txt, lint.json and lint.sarif here */
  out?: string;
  /** Also lint each page that this suite names. Can be repeated */
  suite?: string | Array<string>;
  /** The page's address. With --serve, a path and query inside that folder */
  url?: string;
  /** Serve this folder on localhost */
  serve?: string;
  /** Start the dev server with this command, and end it afterwards */
  start?: string;
  /** With --start, measure a server that answers at the page's address already */
  reuseServer?: boolean;
  /** Seconds to wait for that server [default: 60] */
  startTimeout?: number;
  /** Read the tools from a file, with no browser */
  manifest?: string;
  /** Which variant to read, if the manifest holds several */
  variant?: string;
  /** Cookies and storage of a signed-in user, in Playwright's format */
  storageState?: string | { cookies?: object[]; origins?: object[] };
  /** A header for the page's origin only. Can be repeated */
  header?: string | Array<string>;
  /** The page's name in reports */
  subject?: string;
  /** The browser to launch [env: WEBMCP_GAUGE_CHROME] [default: the first one found] */
  browser?: string;
  /** Attach to the browser that listens on this local port [env: CDP_PORT] */
  port?: number;
  /** Attach to the browser at this ws:// or http:// address */
  cdpUrl?: string;
  /** An extra argument for the browser. Can be repeated */
  browserArg?: string | Array<string>;
  /** Show the browser's window */
  headful?: boolean;
  /** Seconds to wait for the page to load [default: 30] */
  loadTimeout?: number;
  /** Seconds to wait for its tools to stop changing [default: 15] */
  settleTimeout?: number;
  /** Seconds to wait for a tool to return [default: 30] */
  toolTimeout?: number;
  /** Also take the pages that this one links to */
  crawl?: boolean;
  /** With --crawl, the most pages to load [default: 100] */
  maxPages?: number;
  /** The set of rules. `classic` is the fourteen of webmcp-gauge 0.1 [default: default] */
  preset?: "default" | "classic";
  /** Switch this rule off. Can be repeated */
  disable?: string | Array<string>;
  /** Minimum characters in a description [default: 60] */
  minDescription?: number;
  /** Maximum characters in a description [default: 500] */
  maxDescription?: number;
  /** Maximum parameters of a tool [default: 6] */
  maxProperties?: number;
  /** Maximum characters in a parameter's description [default: 150] */
  maxPropertyDescription?: number;
  /** Maximum characters in a name [default: 30] */
  maxName?: number;
  /** Maximum nesting of a schema [default: 4] */
  maxDepth?: number;
  /** Maximum tools that are advised [default: 40] */
  maxTools?: number;
  /** Maximum tokens in all the tools together [default: 8000] */
  maxManifestTokens?: number;
  /** The count of tools that providers refuse [default: 129] */
  budgetWarn?: number;
  /** The count of tools at which discovery is said to break [default: 296] */
  budgetBreak?: number;
  /** The similarity, from 0 to 1, of descriptions that are too alike [default: 0.7] */
  nearDuplicate?: number;
  /** The similarity, from 0 to 1, of names that are alike [default: 0.4] */
  nameSimilarity?: number;
  /** The milliseconds after which a registration is late [default: 1000] */
  lateMs?: number;
}

export interface RunOptions {
  /** The page's address. With --serve, a path and query inside that folder */
  url?: string;
  /** Serve this folder on localhost */
  serve?: string;
  /** Start the dev server with this command, and end it afterwards */
  start?: string;
  /** With --start, measure a server that answers at the page's address already */
  reuseServer?: boolean;
  /** Seconds to wait for that server [default: 60] */
  startTimeout?: number;
  /** Read the tools from a file, with no browser */
  manifest?: string;
  /** Which variant to read, if the manifest holds several */
  variant?: string;
  /** Cookies and storage of a signed-in user, in Playwright's format */
  storageState?: string | { cookies?: object[]; origins?: object[] };
  /** A header for the page's origin only. Can be repeated */
  header?: string | Array<string>;
  /** The page's name in reports */
  subject?: string;
  /** The browser to launch [env: WEBMCP_GAUGE_CHROME] [default: the first one found] */
  browser?: string;
  /** Attach to the browser that listens on this local port [env: CDP_PORT] */
  port?: number;
  /** Attach to the browser at this ws:// or http:// address */
  cdpUrl?: string;
  /** An extra argument for the browser. Can be repeated */
  browserArg?: string | Array<string>;
  /** Show the browser's window */
  headful?: boolean;
  /** Seconds to wait for the page to load [default: 30] */
  loadTimeout?: number;
  /** Seconds to wait for its tools to stop changing [default: 15] */
  settleTimeout?: number;
  /** Seconds to wait for a tool to return [default: 30] */
  toolTimeout?: number;
  /** Suite of test cases: YAML, JSON, an evals.json or a CSV. Can be repeated */
  suite?: string | Array<string>;
  /** Maximum judge turns in a trial [default: the case's calls and replies, plus 2] */
  maxSteps?: number;
  /** Which tools are really called [default: all on localhost and files, read-only elsewhere] */
  execute?: "all" | "read-only" | "none";
  /** Let `check`, `init` and tasks write to servers on this machine. The calls that a suite names always may [env: CI=true] */
  allowWrites?: boolean;
  /** Let a local page's tools write to this host, and count it as the page's own. Can be repeated */
  allowHost?: string | Array<string>;
  /** A path or an address whose POSTs only read, and are never held back. `*` stands for any text. Can be repeated */
  reads?: string | Array<string>;
  /** A path or an address whose requests decide nothing. `*` stands for any text. Can be repeated */
  ignoreRequest?: string | Array<string>;
  /** Before each trial, run this command or POST to this address. Trials then run one at a time */
  reset?: string;
  /** Quote tools' results in the reports of a signed-in page */
  showResults?: boolean;
  /** Times to run the suite, each in a fresh browser [default: 3; 1 with no model] */
  sessions?: number;
  /** Trials of each case in a session [default: 1] */
  repeats?: number;
  /** Seconds between sessions [default: 0] */
  gap?: number;
  /** Trials to run at once [default: 32, or 16 when failing fast] */
  concurrency?: number;
  /** Run only these tools' cases */
  tools?: string | Array<string>;
  /** Skip the controls (utterances that should call no tool) */
  noControls?: boolean;
  /** Skip this case. Can be repeated */
  skipCase?: string | Array<string>;
  /** Run part I of N, counted from 1, for `merge` to join */
  shard?: string;
  /** The folder to write [default: a new one under artifacts/] */
  out?: string;
  /** Resume the run in --out [default: the latest run] */
  resume?: boolean;
  /** Replace the run in --out */
  overwrite?: boolean;
  /** The model that plays the agent: PROVIDER/MODEL for openai, anthropic, google, azure, openrouter or ollama; a name at --base-url; or `embedded`. Repeat it to compare several in one run [env: WEBMCP_GAUGE_JUDGE_MODEL] [default: the embedded baseline] */
  judge?: string;
  /** Address of a custom endpoint, which is sent the model's name unchanged. The key is WEBMCP_GAUGE_JUDGE_API_KEY [env: WEBMCP_GAUGE_JUDGE_BASE_URL] */
  baseUrl?: string;
  /** The endpoint's API [env: WEBMCP_GAUGE_JUDGE_SHAPE] [default: the provider's, or else openai] */
  judgeShape?: "openai" | "responses" | "anthropic" | "ollama";
  /** A header for each request to the judge. Its value is secret. Can be repeated */
  judgeHeader?: string | Array<string>;
  /** Native tool calling, or a JSON answer in text for models without it [default: tools] */
  judgeMode?: "tools" | "json";
  /** Sampling temperature [default: the provider's] */
  temperature?: number;
  /** Maximum tokens in a reply [default: the provider's] */
  maxTokens?: number;
  /** Extra fields for each request, as a JSON object */
  judgeExtra?: string;
  /** Seconds to wait for a reply, or for an agent to finish [default: 120] */
  judgeTimeout?: number;
  /** Times to retry a request that failed [default: 4] */
  retries?: number;
  /** Stop after this many requests. --resume goes on */
  maxRequests?: number;
  /** Stop after this many tokens. --resume goes on */
  maxTokensTotal?: number;
  /** The folder of the embedded judge's model [default: in the user's cache] */
  modelDir?: string;
  /** A real agent in place of a judge: a shell command, started for each trial with WEBMCP_GAUGE_UTTERANCE, WEBMCP_GAUGE_CDP_URL and WEBMCP_GAUGE_PAGE_URL set */
  agentCmd?: string;
  /** Exit 1 when a tool's rate is under this, from 0 to 1 */
  failUnder?: number;
  /** Exit 1 when more than this share of the controls calls a tool */
  maxFalsePositiveRate?: number;
  /** The badge's left side */
  badgeLabel?: string;
  /** Take the judge's replies from this run wherever a request would be the same. The calls are still made */
  reuse?: string;
  /** Stop, and exit 1, once a gate would fail even if all remaining trials passed */
  failFast?: boolean;
}
