import { defineConfig } from "vite";

// One classic script and one style sheet, so that `agentguard report` can put both in a single page.
export default defineConfig({
  build: {
    outDir: "../src/agentguard/console/static",
    emptyOutDir: false, // a running console keeps serving while the files are replaced
    target: ["chrome123", "firefox124", "safari17.5"], // the first with light-dark() and AbortSignal.any()
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    license: { fileName: "licenses.txt" },
    rolldownOptions: {
      input: "src/main.tsx",
      checks: { moduleLevelDirective: false }, // "use client" is for servers that render
      output: { format: "iife", entryFileNames: "console.js", assetFileNames: "console[extname]" },
    },
  },
});
