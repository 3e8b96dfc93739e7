// Gives a page back the APIs that browsers have removed, to see which tools it would register with them.
(() => {
  const prototype = Reflect.get(globalThis, "ModelContext")?.prototype;
  const current = Object.getOwnPropertyDescriptor(Document.prototype, "modelContext")?.get;
  if (!prototype || !current) return;
  // A page that assigns an object of its own keeps this one.
  Object.defineProperty(Navigator.prototype, "modelContext", { configurable: true, get: () => current.call(document), set() {} });
  Object.assign(prototype, {
    /** @param {{ tools?: object[] }} context */
    provideContext: (context) => context?.tools?.forEach((tool) => current.call(document).registerTool(tool).catch(() => {})),
    clearContext() {},
    unregisterTool() {},
  });
})();
