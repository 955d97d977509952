// Gathering and reading what the visitor has opened or dropped: one file, several, or folders.

import { readText } from "./read_text.js";

/** @typedef {{path: string, file: File}} Picked A file that came in a folder has that folder in its path. */
/** @typedef {{files: number, bytes: number, fileBytes: number}} Limits */

const MANIFEST = /\.(ya?ml|json)$/i;
const MAX_ENTRIES = 200_000;

const isPassedOver = (/** @type {string} */ folder) => folder.startsWith(".") || folder === "node_modules";
export const megabytes = (/** @type {number} */ bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

/** @param {string} what */
const tooMuch = (what) => new Error(`${what} Open a smaller folder, or use “retry-playground serve” on this one.`);

/**
 * The files of a file input. Of a folder, only the YAML and JSON outside hidden folders and `node_modules`.
 * @param {Iterable<File>} files
 * @returns {Picked[]}
 */
export const fromInput = (files) =>
  [...files]
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
    .filter(({ path }) => {
      const parts = path.split("/");
      return parts.length === 1 || (MANIFEST.test(path) && !parts.slice(1, -1).some(isPassedOver));
    });

/**
 * The same for a drop. It must be called while the event is being handled. Throws an Error past the limits.
 * @param {DataTransfer} transfer
 * @param {Limits} limits
 */
export async function fromDrop(transfer, limits) {
  const queue = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!queue.some((entry) => entry.isDirectory)) return fromInput(transfer.files);
  /** @type {FileSystemFileEntry[]} */
  const found = [];
  let count = 0;
  for (const entry of queue) {
    if (entry.isFile) found.push(/** @type {FileSystemFileEntry} */ (entry));
    else {
      for await (const child of childrenOf(/** @type {FileSystemDirectoryEntry} */ (entry))) {
        if (++count > MAX_ENTRIES)
          throw tooMuch(`There are over ${MAX_ENTRIES.toLocaleString("en")} files and folders.`);
        if (child.isFile ? MANIFEST.test(child.name) : !isPassedOver(child.name)) queue.push(child);
      }
    }
    checkCount(found.length, limits);
  }
  /** @type {(entry: FileSystemFileEntry) => Promise<Picked>} */
  const pick = (entry) =>
    new Promise((resolve, reject) => entry.file((file) => resolve({ path: entry.fullPath.slice(1), file }), reject));
  return Promise.all(found.map(pick));
}

/** @param {FileSystemDirectoryEntry} folder */
async function* childrenOf(folder) {
  const reader = folder.createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return;
    yield* batch;
  }
}

/**
 * @param {number} count
 * @param {Limits} limits
 */
function checkCount(count, { files }) {
  if (count > files) throw tooMuch(`This page takes at most ${files.toLocaleString("en")} YAML and JSON files.`);
}

/**
 * The texts by path, and the reason for each file that has none. A folder around all of them gives its name, and is
 * left out of the paths. Throws an Error, before anything is read, if they are past the limits.
 * @param {Picked[]} picked
 * @param {Limits} limits
 */
export async function readAll(picked, limits) {
  if (!picked.length) throw new Error("There is no YAML or JSON file in it.");
  checkCount(picked.length, limits);
  const bytes = picked.reduce((sum, { file }) => sum + (file.size > limits.fileBytes ? 0 : file.size), 0);
  if (bytes > limits.bytes) {
    throw tooMuch(`That is ${megabytes(bytes)} of text, and this page takes at most ${megabytes(limits.bytes)}.`);
  }
  const [top] = picked[0].path.split("/");
  const isOneFolder = picked.every(({ path }) => path.startsWith(`${top}/`));
  const results = await Promise.allSettled(
    picked.map(async ({ file }) => {
      if (file.size <= limits.fileBytes) return readText(file);
      throw new Error(`It is over ${megabytes(limits.fileBytes)}, the limit for one file among several.`);
    }),
  );
  const [texts, skipped] = [new Map(), new Map()];
  results.forEach((result, index) => {
    const path = picked[index].path.slice(isOneFolder ? top.length + 1 : 0).toWellFormed();
    if (result.status === "fulfilled") texts.set(path, result.value);
    else skipped.set(path, result.reason.message);
  });
  return { name: isOneFolder ? top : "Files", texts: Object.fromEntries(texts), skipped: Object.fromEntries(skipped) };
}
