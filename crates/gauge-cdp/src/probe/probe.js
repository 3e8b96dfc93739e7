// The experiments that run inside a probe's page. Each gives `[holds, detail]`; `holds` is null when it cannot tell.
(() => {
  const FRAME_PREFIX = "frame_";
  const context = () => document.modelContext ?? navigator.modelContext;
  const describe = (error) => `${error?.name}: ${error?.message}`;
  const schema = { type: "object", properties: { word: { type: "string" } } };
  const unlisted = [null, "the page has no way to list its tools"];

  async function refusal(name) {
    const execute = (input) => ({ tool: name, heard: input?.word });
    try {
      await context().registerTool({ name, description: `Repeats a word, as ${name}.`, inputSchema: schema, execute });
      return null;
    } catch (error) {
      return describe(error);
    }
  }

  const list = () => context().getTools?.() ?? navigator.modelContextTesting?.listTools();
  const find = async (name) => (await list())?.find((tool) => tool.name === name);
  const presence = (isThere, what) => [isThere, `${what} is ${isThere ? "there" : "absent"}`];

  if (window !== top && window.name.startsWith(FRAME_PREFIX)) {
    addEventListener("message", async () => parent.postMessage({ refusal: await refusal(window.name) }, "*"));
  }

  globalThis.probe = {
    refusal,
    api: () => (context() ? [true, `on ${document.modelContext ? "document" : "navigator"}`] : [false, "a secure page has no modelContext"]),
    object: (owner, name) => presence(Boolean(globalThis[owner][name]), `${owner}.${name}`),
    method: (name) => presence(typeof context()?.[name] === "function", `${name}()`),

    async schemaIsObject(name) {
      const tool = await find(name);
      if (!tool) return unlisted;
      const type = typeof tool.inputSchema;
      return [type === "object", `inputSchema is ${type === "string" ? "JSON text" : `of type ${type}`}`];
    },

    async callTakes(name, shape) {
      const tool = await find(name);
      if (!tool) return unlisted;
      const input = shape === "text" ? JSON.stringify({ word: shape }) : { word: shape };
      try {
        const output = await (context().executeTool ? context().executeTool(tool, input) : navigator.modelContextTesting.executeTool(name, input));
        const { heard } = typeof output === "string" ? JSON.parse(output) : output;
        return heard === shape ? [true, "the arguments arrived"] : [false, "the arguments were lost"];
      } catch (error) {
        return [false, describe(error)];
      }
    },

    async accepts(name) {
      const refused = await refusal(name);
      if (refused) return [false, refused];
      const tools = await list();
      return tools?.every((tool) => tool.name !== name) ? [false, "dropped without an error"] : [true, "accepted"];
    },

    embed(name, host, allow) {
      const frame = Object.assign(document.createElement("iframe"), { name, allow, src: `http://${host}${location.pathname}` });
      return new Promise((resolve) => document.documentElement.append(Object.assign(frame, { onload: () => resolve() })));
    },

    // Apart from `embed`, because a frame that uses WebMCP the moment it starts may never be answered.
    registerIn(name) {
      const frame = document.querySelector(`[name=${name}]`).contentWindow;
      return new Promise((resolve) => {
        addEventListener("message", async ({ source, data }) => {
          if (source === frame) resolve({ refusal: data.refusal, listed: Boolean(await find(name)) });
        });
        frame.postMessage("register", "*");
      });
    },

    async flood(prefix, count) {
      const refusals = (await Promise.all(Array.from({ length: count }, (_, index) => refusal(prefix + (index + 1))))).filter(Boolean);
      return { refused: refusals.length, refusal: refusals[0], listed: (await list())?.length };
    },
  };
})();
