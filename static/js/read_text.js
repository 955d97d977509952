// Reading a file that the visitor has opened or dropped.

/**
 * The text of a file in UTF-8, or in UTF-16 with a byte order mark. Throws an Error that says why for any other file.
 * @param {File} file
 */
export async function readText(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  if (new TextDecoder(encoding).decode(bytes).includes("\0")) throw new Error("It is not a text file.");
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error("It is not in UTF-8, so some of its characters would be lost. Save it as UTF-8 and try again.");
  }
}
