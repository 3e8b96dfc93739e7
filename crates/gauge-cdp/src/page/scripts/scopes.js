/* exported collectScopes */

/**
 * @typedef {object} Reachable A variable that a handler can reach, or a member of an object that its code names.
 * @property {string} name Such as `cart` or `store.notify`.
 * @property {unknown} value
 * @property {object} [owner]
 */

/**
 * Collects the variables that a handler, and the functions that it calls, have closed over. The driver hands over their scopes.
 * @param {Callable | undefined} handler
 */
function collectScopes(handler) {
  const waiting = handler ? [handler] : [];
  const seen = new Set(waiting);
  /** @type {Map<string, Reachable>} */
  const reachable = new Map();
  /** @type {Set<string>} */
  let named = new Set();
  /** @param {unknown} code */
  const sourceOf = (code) => Function.prototype.toString.call(code);

  /**
   * No getter is run.
   * @param {object} holder
   * @param {object} [owner]
   */
  function takeIn(holder, owner, prefix = "") {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      if (value === globalThis || (typeof value === "function" && sourceOf(value).endsWith("[native code] }"))) continue;
      if (!reachable.has(prefix + name)) reachable.set(prefix + name, { name: prefix + name, value, owner });
      if (!named.has(name) || seen.has(value)) continue;
      seen.add(value);
      if (typeof value === "function") {
        waiting.push(value);
      } else if (!owner && value && typeof value === "object" && !Array.isArray(value) && !(value instanceof Node)) {
        takeIn(value, value, `${name}.`);
        takeIn(Object.getPrototypeOf(value) ?? {}, value, `${name}.`);
      }
    }
  }

  return {
    reachable,
    /** The next function whose scopes are wanted. */
    next() {
      const code = waiting.shift();
      named = new Set(code ? sourceOf(code).match(/[\w$]+/g) : []);
      return code;
    },
    /** @param {{ object: object }[]} scopes The innermost first. */
    takeScopes(scopes) {
      for (const { object } of Array.from(scopes)) takeIn(object);
    },
  };
}
