/* exported redrawsAmong, redraw */

/**
 * The functions that may draw the page, each ready to be called. A name only chooses which are tried: the experiment shows what each does.
 * @param {Map<string, Reachable>} reachable
 */
function redrawsAmong(reachable) {
  const DRAWS = /(^|\.)_*(re)?(render|draw|paint|fresh|update|sync|notify|emit|display)[^.]*$/i;
  const MOST_REDRAWS = 20;
  /** @type {Map<string, () => unknown>} */
  const redraws = new Map();
  if (reactRoots().length > 0) redraws.set("React", renderReactAgain);
  // In a bundle, the app's own code comes after that of its libraries.
  const likeliest = [...reachable.values()].reverse().sort((one, other) => Number(!one.owner) - Number(!other.owner));
  for (const { name, value, owner } of likeliest) {
    if (typeof value !== "function" || !DRAWS.test(name) || redraws.size === MOST_REDRAWS) continue;
    // `renderCart(cart)` is given the variable of that name, if there is one.
    const parameters = /\(([^)]*)\)/.exec(Function.prototype.toString.call(value))?.[1].split(",").slice(0, value.length) ?? [];
    const given = parameters.map((parameter) => reachable.get(parameter.trim())?.value);
    redraws.set(name, () => Reflect.apply(value, owner, given));
  }
  return redraws;
}

/**
 * Runs one of them, and lets the page render, also on a short timer that it has set. False if it threw, or there is none of that name.
 * @param {Map<string, Reachable>} reachable
 * @param {string} name
 */
async function redraw(reachable, name) {
  const draw = redrawsAmong(reachable).get(name);
  if (!draw) return false;
  const LONGEST_DELAY = 500;
  const setTimer = setTimeout;
  let delay = 0;
  globalThis.setTimeout = new Proxy(setTimer, {
    apply(original, self, given) {
      if (given[1] <= LONGEST_DELAY) delay = Math.max(delay, given[1]);
      return Reflect.apply(original, self, given);
    },
  });
  try {
    // One that waits for a server would never end, as it may send nothing.
    Promise.resolve(draw()).catch(() => {});
  } catch {
    return false;
  } finally {
    globalThis.setTimeout = setTimer;
  }
  if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
  const idle = () => Reflect.get(globalThis, "scheduler").postTask(() => {}, { priority: "background" });
  await Promise.race([new Promise(requestAnimationFrame).then(idle).then(idle), new Promise((resolve) => setTimeout(resolve, 1000))]);
  return true;
}
