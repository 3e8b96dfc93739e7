// What the driver may ask of this frame. Builds up to 151 keep WebMCP on `navigator`.
// `document.modelContext` is read only on demand: read at the very start of a frame, it may never
// answer, and a frame's window may outlive its first document.
const nativeGetter = Object.getOwnPropertyDescriptor(Document.prototype, "modelContext")?.get;
const older = nativeGetter ? undefined : navigator.modelContext;
const native = () => (nativeGetter ? apply(nativeGetter, document, []) : older);
const testing = navigator.modelContextTesting;
const { getTools, executeTool } = older ?? (nativeGetter && (globalThis.ModelContext?.prototype ?? native())) ?? {};
const nativeList = () => (getTools ? apply(getTools, native(), []) : testing?.listTools?.());
const unlessStalled = (answer, otherwise) =>
  Promise.race([answer, new Promise((resolve) => AbortSignal.timeout(2000).addEventListener("abort", () => resolve(otherwise)))]);
const isOwn = (tool) => !tool.window || tool.window === window;
// Chromium 156 drops `outputSchema` from both views.
const outputSchemas = new Map();
intercept(globalThis.ModelContext?.prototype, "registerTool", (original, self, given) => {
  try {
    const { name, outputSchema } = given[0];
    const isJson = outputSchema && Object.getPrototypeOf(outputSchema) === Object.prototype;
    outputSchemas.set(name, isJson ? parse(stringify(outputSchema)) : undefined);
  } catch {
    // The browser says what is wrong with it.
  }
  return apply(original, self, given);
});
const plain = ({ name, title, description, inputSchema, annotations, outputSchema = outputSchemas.get(name) }) =>
  ({ name, title, description, inputSchema, annotations, outputSchema });
const debug = console.debug;
let permitted = null;
function hold(hosts) {
  const isLocal = ({ hostname }) => /^(127(\.\d+){3}|0\.0\.0\.0|\[::1\]|(.*\.)?localhost|)$/.test(hostname);
  const names = (url) => [url.hostname, `${url.hostname}:${url.port || (/s:$/.test(url.protocol) && url.protocol !== "ws:" ? 443 : 80)}`];
  const isHeld = (url) => permitted === "none" || (permitted !== "all" && !isLocal(url) && !names(url).some((name) => permitted.includes(name)));
  if (hosts === "all" && !permitted) return;
  if (!permitted) holdWrites(isHeld, (url) => debug("webmcp-gauge held", url), helpers);
  permitted = hosts;
}
// React renders in slices, each a task of its own. A background task runs when none is left.
const afterRendering = async () => window === top && (await nextTask(), await whenIdle());
const squeeze = (text) => String(text ?? "").replace(/\s+/g, " ").trim();

async function listed(list) {
  try {
    return { tools: [...((await list()) ?? [])].filter(isOwn).map(plain) };
  } catch (error) {
    return { tools: [], error: `${error?.name}: ${error?.message}` };
  }
}

const functions = {
  async view() {
    const shown = document.modelContext ?? navigator.modelContext;
    const standIn = Boolean(shown) && shown !== native();
    const own = await (window === top ? listed(nativeList) : unlessStalled(listed(nativeList), { tools: [], stalled: true }));
    const isPatched = standIn || (shown && Object.hasOwn(shown, "getTools"));
    return {
      hasApi: Boolean(native()),
      stalled: own.stalled,
      secure: isSecureContext,
      title: document.title,
      standIn,
      passwordForm: [...document.querySelectorAll("input[type=password]")].some((field) => field.checkVisibility({ visibilityProperty: true })),
      error: own.error,
      tools: own.tools,
      shownTools: isPatched ? (await listed(() => unlessStalled((shown.getTools ?? shown.listTools)?.call(shown), []))).tools : [],
      forms: [...document.querySelectorAll("form[toolname]")].map((form) => ({
        name: form.getAttribute("toolname"),
        described: Boolean(form.getAttribute("tooldescription")),
        autoSubmit: form.hasAttribute("toolautosubmit"),
      })),
      ...globalThis[HOOK].diagnosis,
    };
  },

  timers: timerState,

  // A write that a detour has put off must not go out with the next call.
  dropTimers() {
    const own = [...timers].filter(([, timer]) => timer.born === era);
    for (const [id] of own) clearTimeout(id);
    return { pending: own.length > 0 };
  },

  mark(options) {
    const earlier = { changes: [...changes(), ...(options?.isIdle ? modals() : [])], ...timerState() };
    startOver();
    if (options?.permitted) hold(options.permitted);
    tickedDelays = new Set();
    era += 1;
    return earlier;
  },

  look: async () => (await afterRendering(), { changes: changes(), ...timerState() }),

  later: async () => (await afterRendering(), timerState()),

  modals: () => (note(observer.takeRecords()), { changes: modals(), ...timerState() }),

  matches({ selector, text }) {
    watchDocument();
    try {
      const all = [...roots].filter((root) => root.mode !== "closed" && root.isConnected).flatMap((root) => [...root.querySelectorAll(selector)]);
      const holds = (element) => [element.textContent, element.value].some((own) => squeeze(own).includes(squeeze(text)));
      return { count: all.filter(holds).length };
    } catch (error) {
      return { invalid: error.message };
    }
  },

  async execute({ name, input }) {
    const tool = [...((await nativeList()) ?? [])].find((tool) => tool.name === name && isOwn(tool));
    if (!tool) return { missing: true };
    // Some builds take an object and some take JSON text. This is both, so there is one attempt.
    const text = stringify(input);
    Object.defineProperty(input, Symbol.toPrimitive, { value: () => text });
    try {
      return { output: await (executeTool ? apply(executeTool, native(), [tool, input]) : testing.executeTool(name, text)) };
    } catch (error) {
      return { error: `${error?.name}: ${error?.message}` };
    }
  },
};

Object.defineProperty(globalThis, HOOK, {
  value: { ask: async (name, argument) => stringify(await functions[name](parse(argument))) },
});
