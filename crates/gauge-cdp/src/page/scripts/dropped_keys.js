/* exported droppedKeys */

/**
 * The keys of a tool that hold something, and that the browser passes over in silence.
 * @param {Record<string, any>} tool
 * @returns {string[]}
 */
function droppedKeys(tool) {
  const KEYS = ["name", "title", "description", "inputSchema", "outputSchema", "execute", "annotations"];
  const HINTS = ["readOnlyHint", "untrustedContentHint", "consequentialHint", "debugging"];
  /** @param {any} value */
  const holdsSomething = (value) =>
    value && (typeof value !== "object" || Object.keys(value.properties ?? value).some((key) => key !== "type"));
  const keys = Object.keys(tool).filter((key) => !KEYS.includes(key) && holdsSomething(tool[key]));
  const hints = Object.entries(tool.annotations ?? {}).filter(([hint, value]) => (HINTS.includes(hint) ? value === false : value));
  return [...hints.map(([hint]) => `annotations.${hint}`), ...keys].slice(0, 30);
}
