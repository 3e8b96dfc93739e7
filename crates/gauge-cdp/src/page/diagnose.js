// Records registrations that the browser refuses, even where the page catches the error, and uses of
// removed APIs. To the page, the removed names stay absent.
(() => {
  const hook = globalThis[Symbol.for("webmcp-gauge")];
  if (hook.diagnosis || !("modelContext" in document)) return;
  const MOST = 200;
  const diagnosis = (hook.diagnosis = { rejections: [], removedApis: [] });

  function sourceOf(error) {
    const place = /([a-z]+:\/\/[^\s()]*):(\d+):(\d+)/.exec(String(error.stack));
    return place && { url: place[1], line: Number(place[2]), column: Number(place[3]) };
  }

  const prototype = globalThis.ModelContext?.prototype ?? Object.getPrototypeOf(document.modelContext);
  prototype.registerTool = new Proxy(prototype.registerTool, {
    apply(original, self, given) {
      const here = new Error();
      const refused = (error) => {
        if (!given[1]?.signal?.aborted && diagnosis.rejections.length < MOST) {
          const tool = String(given[0]?.name ?? "");
          diagnosis.rejections.push({ tool, error: `${error?.name}: ${error?.message}`, source: sourceOf(here) });
        }
        throw error;
      };
      try {
        return Reflect.apply(original, self, given)?.catch(refused);
      } catch (error) {
        return refused(error);
      }
    },
  });

  function watch(owner, prefix, names) {
    const notice = (name) => {
      const api = names.includes(name) && prefix + name;
      if (api && !diagnosis.removedApis.some((use) => use.api === api)) {
        diagnosis.removedApis.push({ api, source: sourceOf(new Error()) });
      }
    };
    const trap = (operation) => (target, name, ...rest) => {
      notice(name);
      return operation(target, name, ...rest);
    };
    const parent = Object.create(Object.getPrototypeOf(owner));
    Object.setPrototypeOf(owner, new Proxy(parent, { get: trap(Reflect.get), has: trap(Reflect.has) }));
  }
  watch(Navigator.prototype, "navigator.", ["modelContext"]);
  watch(prototype, "modelContext.", ["provideContext", "clearContext", "unregisterTool"]);
})();
