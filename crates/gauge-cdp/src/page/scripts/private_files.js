/* exported restoreFiles */

/**
 * Fills this origin's private file system from a Playwright storage state.
 * @param {{path: string, type: string, base64?: string}[]} entries
 */
async function restoreFiles(entries) {
  for (const { path, type, base64 = "" } of entries) {
    const steps = path.split("/").filter(Boolean);
    const name = type === "directory" ? undefined : steps.pop();
    let folder = await navigator.storage.getDirectory();
    for (const step of steps) folder = await folder.getDirectoryHandle(step, { create: true });
    if (name === undefined) continue;
    const file = await (await folder.getFileHandle(name, { create: true })).createWritable();
    await file.write(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)));
    await file.close();
  }
}
