// A reader for the tar archive of Python packages. Pyodide's `unpackArchive` takes most of a second longer.

const BLOCK = 512;

/**
 * The files of a ustar archive that holds only regular files.
 * @param {Uint8Array} archive
 * @returns {Generator<[path: string, content: Uint8Array]>}
 */
export function* filesOf(archive) {
  const decoder = new TextDecoder();
  for (let offset = 0; archive[offset]; ) {
    const header = archive.subarray(offset, offset + BLOCK);
    /** @type {(start: number, length: number) => string} */
    const field = (start, length) => decoder.decode(header.subarray(start, start + length)).split("\0")[0];
    const [prefix, name, size] = [field(345, 155), field(0, 100), parseInt(field(124, 12), 8)];
    yield [prefix ? `${prefix}/${name}` : name, archive.subarray(offset + BLOCK, offset + BLOCK + size)];
    offset += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
}
