// Everything that the worker uses of Pyodide beyond its documented interface.
// Each function names the test in tests/browser/test_site.py that fails if a new release changes what it relies on.

/** @typedef {any} Pyodide The runtime is only present in an exported site, so its types are not available here. */

/**
 * Replace the global `fetch`, through which Pyodide loads its own files. Pyodide reports no progress, and waits for
 * ever if a file is missing. This also unpacks the files that playground/site/runtime.py has gzipped as `.packed`.
 * Tested by test_a_missing_runtime_is_reported.
 * @param {(bytes: number) => void} onProgress receives the total downloaded so far
 * @param {(reason: string) => void} onError
 */
export function interceptDownloads(onProgress, onError) {
  const plainFetch = fetch;
  let bytes = 0;
  globalThis.fetch = async (url) => {
    const name = String(url).split("/").at(-1) ?? "";
    const isPacked = /\.(wasm|tar)$/.test(name);
    try {
      const response = await plainFetch(isPacked ? `${url}.packed` : url);
      if (!response.ok || !response.body) throw new Error(`the host answered ${response.status}`);
      const counter = new TransformStream({
        transform(chunk, next) {
          bytes += chunk.length;
          onProgress(bytes);
          next.enqueue(chunk);
        },
      });
      const counted = response.body.pipeThrough(counter);
      const unpacked = isPacked ? counted.pipeThrough(new DecompressionStream("gzip")) : counted;
      const headers = name.endsWith(".wasm") ? { "Content-Type": "application/wasm" } : undefined;
      return new Response(await new Response(unpacked).arrayBuffer(), { headers });
    } catch (error) {
      onError(`${name} could not be loaded: ${/** @type {Error} */ (error).message}.`);
      throw error;
    }
  };
}

/**
 * Call `handler` when Python dies, as it does when the stack overflows or memory runs out.
 * Tested by test_a_draft_outlives_python_and_is_never_mistaken_for_the_example.
 * @param {Pyodide} pyodide
 * @param {(error: Error) => void} handler
 */
export function onFatalError(pyodide, handler) {
  pyodide._api.on_fatal = handler;
}
