// Records registrations that the browser refuses, even where the page catches the error, and uses of
// removed APIs. To the page, the removed names stay absent.
(() => {
  const hook = globalThis[Symbol.for("webmcp-gauge")];
  if (hook.diagnosis || !("modelContext" in document)) return;
  const MOST = 200;
  const diagnosis = (hook.diagnosis = { rejections: [], removedApis: [], oddApis: [] });

  function placeOf(error) {
    const places = String(error.stack).matchAll(/([a-z][a-z-]*:\/\/\S*):(\d+):(\d+)\)?$/gm);
    const stack = [...places].map(([, url, line, column]) => ({ url, line: Number(line), column: Number(column) }));
    return { source: stack[0], stack };
  }

  const prototype = globalThis.ModelContext?.prototype ?? Object.getPrototypeOf(document.modelContext);
  // The definition that each name was last registered with.
  const definitions = new Map();
  function definitionOf(tool) {
    try {
      return JSON.stringify([tool.description, tool.inputSchema, tool.annotations]);
    } catch {
      return null;
    }
  }
  prototype.registerTool = new Proxy(prototype.registerTool, {
    apply(original, self, given) {
      const here = new Error();
      const definition = definitionOf(given[0]);
      const accepted = (value) => (definitions.set(given[0]?.name, definition), value);
      const refused = (error) => {
        if (!given[1]?.signal?.aborted && diagnosis.rejections.length < MOST) {
          const tool = String(given[0]?.name ?? "");
          const repeatsLiveTool = /duplicate/i.test(error?.message) && definitions.get(tool) === definition;
          diagnosis.rejections.push({ tool, repeatsLiveTool, error: `${error?.name}: ${error?.message}`, ...placeOf(here) });
        }
        throw error;
      };
      try {
        const answer = Reflect.apply(original, self, given);
        // A duplicate is refused at once, before the first registration has resolved.
        if (!definitions.has(given[0]?.name)) accepted();
        return answer?.then(accepted, refused);
      } catch (error) {
        return refused(error);
      }
    },
  });

  const api = Object.getOwnPropertyDescriptor(Document.prototype, "modelContext");
  if (api?.get) {
    const get = new Proxy(api.get, { apply: (...call) => ((diagnosis.readsApi = true), Reflect.apply(...call)) });
    Object.defineProperty(Document.prototype, "modelContext", { ...api, get });
  }

  function watch(owner, prefix, names) {
    const notice = (name) => {
      const looksAlike = typeof name === "string" && /mcp|model.?context|^(ai|agent).*tool|^(add|provide|define).?tools?$/i.test(name);
      if (looksAlike && !names.includes(name) && !diagnosis.oddApis.includes(prefix + name)) diagnosis.oddApis.push(prefix + name);
      const api = names.includes(name) && prefix + name;
      if (api && !diagnosis.removedApis.some((use) => use.api === api)) {
        diagnosis.removedApis.push({ api, ...placeOf(new Error()) });
      }
    };
    const trap = (operation) => (target, name, ...rest) => {
      notice(name);
      return operation(target, name, ...rest);
    };
    const parent = Object.create(Object.getPrototypeOf(owner));
    Object.setPrototypeOf(owner, new Proxy(parent, { get: trap(Reflect.get), has: trap(Reflect.has), set: trap(Reflect.set) }));
  }
  watch(Navigator.prototype, "navigator.", ["modelContext"]);
  watch(prototype, "modelContext.", ["provideContext", "clearContext", "unregisterTool"]);
})();
