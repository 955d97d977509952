// Calculations on the editor's text that need no DOM.

/** @import { Text } from "../../vendor/codemirror.js" */

/**
 * The smallest single replacement that turns one text into another.
 * @param {string} before
 * @param {string} after
 */
export function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [prefix, suffix] = [0, 0];
  while (prefix < shorter && before[prefix] === after[prefix]) prefix++;
  while (prefix + suffix < shorter && before.at(-1 - suffix) === after.at(-1 - suffix)) suffix++;
  return { from: prefix, to: before.length - suffix, insert: after.slice(prefix, after.length - suffix) };
}

/**
 * The line with this number, or the nearest one if the document has changed since Python saw it.
 * @param {Text} doc
 * @param {number} number
 */
export const lineOf = (doc, number) => doc.line(Math.max(1, Math.min(number, doc.lines)));

/**
 * The width of a line's indentation, counting list dashes as indentation.
 * @param {string} line
 */
export const indentWidth = (line) => line.match(/^ *(- +)*/)?.[0].length ?? 0;

/**
 * The indentation of a new line after this one: one level deeper after `key:` or the header of a block scalar.
 * @param {string} line
 */
export const indentAfter = (line) => indentWidth(line) + (/^[^#]*:( +[|>][+-]?)? *$/.test(line) ? 2 : 0);
