// RE2 for the site's Python, which imports this as the module `browser_re2` (see playground/lang/go/regex.py).

// @ts-expect-error: `retry-playground export` writes this file.
import { RE2JS, RE2JSSyntaxException } from "../../runtime/re2js.js";

/**
 * Compile a pattern. The result has either `error` and `part`, in Go's words, or the other fields.
 * @param {string} source
 */
export function compile(source) {
  try {
    const pattern = RE2JS.compile(source);
    return {
      error: "",
      size: pattern.programSize(),
      groups: pattern.groupCount(),
      names: Object.entries(pattern.namedGroups()),
      /** @param {{toJs(): Uint8Array}} subject Python's `bytes`, in UTF-8 */
      searcher: (subject) => searcher(pattern.matcher(subject.toJs())),
    };
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    const { error: description, input } = /** @type {any} */ (error);
    return { error: description, part: input ?? "" };
  }
}

/**
 * A function from a byte offset to the start and end of each group in the next match; none if there is no match.
 * @param {any} matcher
 * @returns {(at: number) => number[][]}
 */
function searcher(matcher) {
  const groups = [...Array(matcher.groupCount() + 1).keys()];
  return (at) => (matcher.find(at) ? groups.map((group) => [matcher.start(group), matcher.end(group)]) : []);
}
