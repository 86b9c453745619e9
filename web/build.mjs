// Builds the page into the directory given. The output depends only on this
// directory and the lock file, so that `make web-verify` can compare it.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2];
const { metafile } = await build({
  metafile: true,
  entryPoints: { app: "src/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  lineLimit: 400,
  logLevel: "warning",
});
cpSync("public", outdir, { recursive: true });

const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
);
const licenses = [...new Set(bundled)].sort().map((name) => {
  const { version } = JSON.parse(readFileSync(`node_modules/${name}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`;
});
writeFileSync(`${outdir}/licenses.txt`, licenses.join("\n\n"));
