/* exported installInstrument */

/**
 * @typedef {object} Orders What to do to the next call of one tool.
 * @property {string} tool
 * @property {boolean} watchesInput
 * @property {boolean} omitsOptions
 * @property {boolean} breaksStorage
 * @property {number | null} randomSeed
 * @property {{ tool: string, args: object }[]} readers Tools to call as soon as it has returned.
 *
 * @typedef {object} Watched What was seen inside that call.
 * @property {string[] | null} keysRead
 * @property {boolean} serialisedInput
 * @property {boolean} usedOptions
 * @property {boolean} usedRandomness
 * @property {string[]} readFromPromises
 * @property {object | null} emptiedList
 * @property {boolean} hasStored
 * @property {string[]} oddities
 * @property {string | null} refusedKey The key of the storage write that we made throw.
 * @property {string | null} storedAfterCancel
 * @property {string[]} lateReaders
 */

/** Stands between the browser and each handler of this frame. It does nothing until it is given orders. */
function installInstrument() {
  const { apply } = Reflect;
  const postTask = Reflect.get(globalThis, "scheduler").postTask.bind(Reflect.get(globalThis, "scheduler"));
  /**
   * A test may have paused the page's clock, which stops its timers and not its scheduler.
   * @param {(value?: unknown) => unknown} then
   * @param {number} delay
   */
  const wait = (then, delay) => postTask(then, { delay });
  /** Time for a framework to render, and far less than a model takes for its next call. */
  const AT_ONCE_MS = 60;
  const MOST_DRAWS = 1000;
  /** @type {Map<string, Callable>} */
  const handlers = new Map();
  /** @type {string[]} */
  const refused = [];
  const inputs = new WeakSet();
  /** @type {{ orders: Orders, watched: Watched, before: string[], luck: Set<number>, atOnce?: Promise<string[]>, endWatches?: () => void, isRunning?: boolean, isCancelled?: boolean } | null} */
  let armed = null;
  /** @type {bigint | null} The state of a linear congruential generator with the constants of Knuth's MMIX, while the page is seeded. */
  let seeded = null;

  /** @param {Orders["readers"]} readers */
  const readAll = (readers) =>
    Promise.all(readers.map(({ tool, args }) => {
      const read = async () => String(JSON.stringify(await handlers.get(tool)?.(args, { signal: new AbortController().signal })));
      return Promise.race([read().catch(() => ""), new Promise((resolve) => wait(() => resolve(""), 2000))]);
    }));

  /**
   * What JSON would lose of a result in silence.
   * @param {unknown} value
   * @param {string} path
   * @returns {string[]}
   */
  function odditiesOf(value, path, depth = 0) {
    if (value instanceof Promise) return [`\`${path}\` is a promise`];
    if (Number.isNaN(value)) return [`\`${path}\` is NaN`];
    if (typeof value !== "object" || value === null || depth > 4) return [];
    if (!Array.isArray(value)) return Object.entries(value).slice(0, 50).flatMap(([key, field]) => odditiesOf(field, `${path}.${key}`, depth + 1));
    const lacking = value.length > 1 && value.every((item) => item === undefined) ? [`each item of \`${path}\` is undefined`] : [];
    return [...lacking, ...value.slice(0, 5).flatMap((item) => odditiesOf(item, `${path}[]`, depth + 1))];
  }

  /**
   * @param {NonNullable<typeof armed>} call
   * @param {(...given: unknown[]) => unknown} handler
   * @param {any} input
   * @param {any} options
   */
  function run(call, handler, input, options) {
    const { orders, watched } = call;
    options?.signal?.addEventListener("abort", () => wait(() => (call.isCancelled = true), 20));
    if (orders.watchesInput && !call.endWatches) {
      /** @type {string[]} */
      const read = (watched.keysRead = []);
      /** @param {string | symbol} key */
      const note = (key) => typeof key === "string" && !read.includes(key) && read.push(key);
      const given = input;
      // A log of calls reads every key in this way, and uses none.
      const toJSON = () => ((watched.serialisedInput = true), given);
      input = new Proxy(given, { get: (own, key) => (key === "toJSON" ? toJSON : (note(key), own[key])), has: (own, key) => (note(key), key in own) });
      const [endPromises, endLists] = [watchPromises(), watchLists()];
      call.endWatches = () => {
        watched.readFromPromises = endPromises();
        watched.emptiedList = endLists();
      };
      options = options && new Proxy(options, { get: (own, key) => ((watched.usedOptions = true), typeof own[key] === "function" ? own[key].bind(own) : own[key]) });
    }
    if (input instanceof Object) inputs.add(input);
    if (orders.randomSeed !== null) seeded = BigInt(orders.randomSeed);
    call.isRunning = true;
    const answer = orders.omitsOptions ? handler(input) : handler(input, options);
    Promise.resolve(answer).then((result) => {
      call.isRunning = false;
      watched.oddities = [...new Set(odditiesOf(result, "result"))];
      if (orders.readers.length > 0) call.atOnce = new Promise((resolve) => wait(resolve, AT_ONCE_MS)).then(() => readAll(orders.readers));
    }).catch(() => {});
    return answer;
  }

  const prototype = Reflect.get(globalThis, "ModelContext")?.prototype;
  if (prototype) {
    prototype.registerTool = new Proxy(prototype.registerTool, {
      apply(register, self, [tool, ...rest]) {
        if (typeof tool?.execute !== "function") return apply(register, self, [tool, ...rest]);
        const { name, execute } = tool;
        /** @type {Callable} */
        const wrapper = (input, options) => (armed && armed.orders.tool === name ? run(armed, execute, input, options) : execute(input, options));
        const wrapped = new Proxy({}, { get: (_, key) => (key === "execute" ? wrapper : tool[key]) });
        return Promise.resolve(apply(register, self, [wrapped, ...rest])).then(
          (value) => (handlers.set(name, execute), value),
          (error) => {
            if (/duplicate/i.test(error?.message)) refused.push(name);
            throw error;
          },
        );
      },
    });
  }
  /** @param {bigint} state */
  const nextSeeded = (state) => (seeded = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n));
  // Only a secure context has it.
  if (Crypto.prototype.randomUUID) {
    Crypto.prototype.randomUUID = new Proxy(Crypto.prototype.randomUUID, {
      apply(randomUUID, self) {
        const id = apply(randomUUID, self, []);
        if (seeded === null) return id;
        return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", () => (nextSeeded(seeded ?? 0n) >> 60n).toString(16));
      },
    });
  }
  Math.random = new Proxy(Math.random, {
    apply(random) {
      const number = seeded === null ? random() : Number(nextSeeded(seeded) >> 11n) / 2 ** 53;
      if (armed?.isRunning && armed.luck.size < MOST_DRAWS) armed.luck.add(number);
      return number;
    },
  });
  // A random number that is written in letters is an id, and decides nothing.
  Number.prototype.toString = new Proxy(Number.prototype.toString, {
    apply(toString, number, given) {
      if (given[0] > 10) armed?.luck.delete(number);
      return apply(toString, number, given);
    },
  });
  Storage.prototype.setItem = new Proxy(Storage.prototype.setItem, {
    apply(setItem, self, given) {
      if (armed) armed.watched.hasStored = true;
      if (armed?.isCancelled) armed.watched.storedAfterCancel = String(given[0]);
      if (armed?.orders.breaksStorage && armed.isRunning) {
        armed.watched.refusedKey = String(given[0]);
        throw new DOMException("The quota has been exceeded.", "QuotaExceededError");
      }
      return apply(setItem, self, given);
    },
  });

  Object.defineProperty(globalThis, Symbol.for("webmcp-gauge instrument"), {
    value: {
      /** @param {Orders} orders */
      async arm(orders) {
        seeded = null;
        armed?.endWatches?.();
        const watched = { keysRead: null, serialisedInput: false, usedOptions: false, usedRandomness: false, readFromPromises: [], emptiedList: null, hasStored: false, oddities: [], refusedKey: null, storedAfterCancel: null, lateReaders: [] };
        armed = { orders, watched, luck: new Set(), before: await readAll(orders.readers) };
      },
      async disarm() {
        if (!armed) return null;
        const { orders, watched, before, atOnce, endWatches } = armed;
        endWatches?.();
        watched.usedRandomness = armed.luck.size > 0;
        armed = null;
        const first = (await atOnce) ?? [];
        const unmoved = orders.readers.filter((_, index) => first[index] && first[index] === before[index]);
        const later = await readAll(unmoved);
        watched.lateReaders = unmoved.filter((reader, index) => later[index] && later[index] !== before[orders.readers.indexOf(reader)]).map(({ tool }) => tool);
        return watched;
      },
      seed: (/** @type {number} */ seed) => (seeded = BigInt(seed)),
      refused: () => refused.splice(0),
      isAnInput: (/** @type {object} */ value) => inputs.has(value),
      handler: (/** @type {string} */ name) => handlers.get(name),
    },
  });
}
