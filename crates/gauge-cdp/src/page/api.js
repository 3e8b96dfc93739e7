// What the driver may ask of this frame. Builds up to 151 keep WebMCP on `navigator`.
const native = document.modelContext ?? navigator.modelContext;
const testing = navigator.modelContextTesting;
const nativeList = native?.getTools?.bind(native) ?? testing?.listTools?.bind(testing);
const nativeExecute = native?.executeTool?.bind(native);
const isOwn = (tool) => !tool.window || tool.window === window;
const plain = ({ name, title, description, inputSchema, annotations }) => ({ name, title, description, inputSchema, annotations });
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
    const standIn = Boolean(shown) && shown !== native;
    const own = await listed(() => nativeList?.());
    const isPatched = standIn || (shown && Object.hasOwn(shown, "getTools"));
    const patience = new Promise((resolve) => AbortSignal.timeout(2000).addEventListener("abort", () => resolve([])));
    return {
      hasApi: Boolean(native),
      secure: isSecureContext,
      title: document.title,
      standIn,
      error: own.error,
      tools: own.tools,
      shownTools: isPatched ? (await listed(() => Promise.race([(shown.getTools ?? shown.listTools)?.call(shown), patience]))).tools : [],
      forms: [...document.querySelectorAll("form[toolname]")].map((form) => ({
        name: form.getAttribute("toolname"),
        described: Boolean(form.getAttribute("tooldescription")),
        autoSubmit: form.hasAttribute("toolautosubmit"),
      })),
      ...globalThis[HOOK].diagnosis,
    };
  },

  timers: timerState,

  mark() {
    const earlier = { changes: changes(), ...timerState() };
    startOver();
    era += 1;
    return earlier;
  },

  look: () => ({ changes: changes(), ...timerState() }),

  matches({ selector, text }) {
    try {
      const all = [...roots].filter((root) => root.mode !== "closed" && root.isConnected).flatMap((root) => [...root.querySelectorAll(selector)]);
      const holds = (element) => [element.textContent, element.value].some((own) => squeeze(own).includes(squeeze(text)));
      return { count: all.filter(holds).length };
    } catch (error) {
      return { invalid: error.message };
    }
  },

  async execute({ name, input }) {
    const tool = [...((await nativeList?.()) ?? [])].find((tool) => tool.name === name && isOwn(tool));
    if (!tool) return { missing: true };
    // Some builds take an object and some take JSON text. This is both, so there is one attempt.
    const text = stringify(input);
    Object.defineProperty(input, Symbol.toPrimitive, { value: () => text });
    try {
      return { output: await (nativeExecute ? nativeExecute(tool, input) : testing.executeTool(name, text)) };
    } catch (error) {
      return { error: `${error?.name}: ${error?.message}` };
    }
  },
};

Object.defineProperty(globalThis, HOOK, {
  value: { ask: async (name, argument) => stringify(await functions[name](parse(argument))) },
});
