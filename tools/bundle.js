// Bundles the page's third-party JavaScript into static/vendor, which is committed so that users need no Node.
//
// Each NAME.d.ts there re-exports what the page uses of some npm packages, and becomes NAME.js.
// With --check, nothing is written, and the exit code says whether the committed files are up to date.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const VENDOR = "static/vendor";

/** @type {Map<string, string>} */
const outputs = new Map();
/** @type {Set<string>} */
const packages = new Set();

for (const source of readdirSync(VENDOR).filter((name) => name.endsWith(".d.ts"))) {
  const { outputFiles, metafile } = await build({
    stdin: { contents: readFileSync(`${VENDOR}/${source}`, "utf8"), loader: "ts", resolveDir: VENDOR },
    banner: { js: `// Generated from ${source} by \`npm run bundle\`. The licences are in LICENSES.txt.` },
    bundle: true,
    format: "esm",
    metafile: true,
    minify: true,
    preserveSymlinks: true,
    write: false,
  });
  outputs.set(`${VENDOR}/${source.replace(".d.ts", ".js")}`, outputFiles[0].text);
  for (const input of Object.keys(metafile.inputs)) {
    const folder = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) packages.add(folder);
  }
}

/** @param {string} folder */
function licence(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
}
outputs.set(
  `${VENDOR}/LICENSES.txt`,
  [...packages]
    .sort()
    .map(licence)
    .join(`\n${"-".repeat(80)}\n\n`),
);

for (const [path, text] of outputs) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} does not match its source. Run \`npm run bundle\`.`);
    process.exitCode = 1;
  }
}
