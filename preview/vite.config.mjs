import { createHash } from "node:crypto";
import { defineConfig } from "vite";

/** The browser itself then refuses every request, so a policy cannot leave the page. */
function contentSecurityPolicy(script) {
  const hash = createHash("sha256").update(script).digest("base64");
  return [
    "default-src 'none'",
    `script-src 'sha256-${hash}' 'wasm-unsafe-eval'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/** Folds the script and the styles into the page, which then works from any host or from a disk. */
const oneFile = {
  name: "one-file",
  enforce: "post",
  // Last of all, since the list of licences is made from the script that this takes away.
  generateBundle: {
    order: "post",
    handler(_options, bundle) {
      const take = (extension) => {
        const name = Object.keys(bundle).find((name) => name.endsWith(extension));
        const { code, source } = bundle[name];
        delete bundle[name];
        return code ?? source;
      };
      // An HTML parser acts on these sequences even inside a script's strings.
      const script = take(".js").replace(/<(?=\/?script|!--)/gi, "\\x3c");
      const styles = take(".css");
      const policy = `<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(script)}" />`;
      const page = bundle["index.html"];
      page.source = page.source
        .replace("<title>", (title) => `${policy}\n    ${title}`)
        .replace(/<link rel="stylesheet".*?>/, () => `<style>${styles}</style>`)
        .replace(/<script type="module".*?>/, () => `<script type="module">${script}`);
    },
  },
};

export default defineConfig({
  root: import.meta.dirname,
  plugins: [oneFile],
  build: {
    chunkSizeWarningLimit: Infinity,
    license: { fileName: "licenses.md" },
    modulePreload: false,
    reportCompressedSize: false,
  },
});
