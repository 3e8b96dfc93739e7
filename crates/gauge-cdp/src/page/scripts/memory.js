/* exported readMemory */

/**
 * How often the app's memory holds each of these values, and a digest of all of it.
 * That is all that a handler can reach, and what frameworks hang on elements. `null` if there is too much to read.
 * @param {Map<string, Reachable>} reachable
 * @param {(value: object) => boolean} isAnInput A log of calls may keep a tool's input, and makes no use of it.
 * @param {string} tool The digest leaves out an entry of such a log, which holds this name.
 * @param {unknown[]} values
 */
function readMemory(reachable, isAnInput, tool, values) {
  const MOST_OBJECTS = 300000;
  const counts = values.map(() => 0);
  /** @type {Map<object, number>} Each object, with its place in the order in which they were found. */
  const objects = new Map([...document.querySelectorAll("*")].map((element) => [element, 0]));
  const elements = objects.size;
  let digest = 0;
  /** @param {unknown} value */
  function takeIn(value, isLogged = false) {
    const isAnObject = typeof value === "object" && value !== null;
    if (values.includes(value)) counts[values.indexOf(value)] += 1;
    else if (isAnObject && value !== globalThis && !ArrayBuffer.isView(value) && !isAnInput(value) && !objects.has(value)) objects.set(value, objects.size - elements);
    const isATime = typeof value === "number" && (value > 1e11 || /\.\d{5}/.test(String(value)));
    if (isLogged || isATime || typeof value === "function") return;
    for (const letter of String(isAnObject ? objects.get(value) : value).slice(0, 1000)) digest = (Math.imul(digest, 31) + letter.charCodeAt(0)) | 0;
  }
  for (const { value } of reachable.values()) takeIn(value);
  for (const object of objects.keys()) {
    if (objects.size > MOST_OBJECTS) return null;
    try {
      const fields = Reflect.ownKeys(object).map((key) => [key, Reflect.getOwnPropertyDescriptor(object, key)?.value]);
      const isLogged = fields.some(([, value]) => value === tool);
      for (const [key, value] of fields) {
        takeIn(`${String(key)}:`, isLogged);
        takeIn(value, isLogged);
      }
      if (object instanceof Map || object instanceof Set) [...object.entries()].flat().forEach((value) => takeIn(value));
    } catch {
      // Another origin's window and a revoked proxy hold nothing of the app.
    }
  }
  return { counts, digest };
}
