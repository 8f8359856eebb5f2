import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

/**
 * cmmn-js builds elements from markup with style attributes, which the Content-Security-Policy
 * forbids. This has its DOM library apply the same styles through the object model instead.
 */
function stylesWithoutAttributes(): Plugin {
  const parsing = "el.innerHTML = prefix + html + suffix;";
  const replacement = `
    el.innerHTML = prefix + html.replaceAll(' style="', ' data-style="') + suffix;
    el.querySelectorAll("[data-style]").forEach((each) => each.style.cssText = each.dataset.style);`;
  return {
    name: "styles-without-attributes",
    transform(code, id) {
      if (!/^\/.*cmmn-js\/node_modules\/min-dom\/.*\.js$/.test(id)) return undefined;
      if (!code.includes(parsing)) this.error(`expected ${id} to contain ${parsing}`);
      return code.replace(parsing, replacement);
    },
  };
}

/** Ships the licence of each package that is in the bundle. */
function licences(): Plugin {
  return {
    name: "licences",
    generateBundle() {
      const folders = [...this.getModuleIds()].flatMap(
        (id) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? [],
      );
      const texts = [...new Set(folders)].sort().flatMap((folder) =>
        readdirSync(folder)
          .filter((name) => /^licen[cs]e/i.test(name))
          .map((name) => readFileSync(`${folder}/${name}`, "utf8"))
          .map((text) => `== ${folder.replace(/.*node_modules\//, "")}\n\n${text}`),
      );
      this.emitFile({ type: "asset", fileName: "licences.txt", source: texts.join("\n\n") });
    },
  };
}

export default defineConfig({
  base: "./",
  plugins: [stylesWithoutAttributes(), licences()],
  build: { target: "es2022", assetsInlineLimit: 0, reportCompressedSize: false },
});
