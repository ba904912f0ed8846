// Runs Python cells for Quarto: each page's once, whatever the number of formats, and in parallel.
// Quarto parses the page and writes up the outputs, as it does for Jupyter. `heartbook cells` runs
// the code. To use Jupyter for a page, put `engine: jupyter` in its front matter.
const NAME = "heartbook";
const INLINE = /(?<!`)`\{python\}[ \t]([^`]+)`/g;
// With a kernel named, Quarto does not go looking for one.
const KERNEL = { config: { jupyter: { kernelspec: { name: "python3", language: "python", display_name: "Python 3" } } } };

let quarto;
const running = new Map(); // for each page's key, a promise of its failure or of nothing

async function sha256(bytes) {
  const sum = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return [...sum].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function ifPresent(read) {
  try {
    return read();
  } catch {
    return null;
  }
}

// A page's notebook, and the steps that fill it in: its cells and its inline expressions.
async function plan(root, file, markdown, defaults) {
  const notebook = await quarto.jupyter.quartoMdToJupyter(markdown, true, KERNEL);
  const steps = [], cells = [], lines = [];
  let cursor = 0;
  const add = (cell, step, text) => {
    cursor = Math.max(markdown.indexOf(text, cursor), cursor);
    steps.push(step);
    cells.push(cell);
    lines.push(markdown.slice(0, cursor).split("\n").length);
    cursor += text.length;
  };
  for (const cell of defaults.enabled === false ? [] : notebook.cells) {
    const source = cell.source.join("");
    if (cell.cell_type === "code") {
      const [, options, code] = source.match(/^((?:#\s*\|.*(?:\n|$))*)\s*([^]*)$/);
      const option = (name) => options.match(new RegExp(`\\|\\s*${name}:\\s*(\\w+)`))?.[1] ?? `${defaults[name]}`;
      if (option("eval") !== "false") add(cell, { code, may_fail: option("error") === "true" }, code);
    } else if (cell.cell_type === "markdown") {
      for (const [text, expression] of source.matchAll(INLINE)) add(cell, { expression }, text);
    }
  }
  const page = file.slice(root.length + 1).replaceAll("\\", "/");
  const key = await sha256(new TextEncoder().encode(JSON.stringify([page, steps])));
  const result = `${root}/.heartbook/pages/${page}.json`;
  return { notebook, cells, job: { page, key, steps, lines, result } };
}

// The outputs of an earlier run, if the code and every file that it read are still the same.
async function saved(job, root) {
  const found = ifPresent(() => JSON.parse(Deno.readTextFileSync(job.result)));
  if (found?.key !== job.key) return null;
  for (const [path, checksum] of Object.entries(found.read)) {
    const bytes = ifPresent(() => Deno.readFileSync(path.startsWith("./") ? `${root}/${path}` : path));
    if ((bytes && (await sha256(bytes))) !== checksum) return null;
  }
  return found.outputs;
}

// The other pages of this render that need running, so that they run while Quarto is busy.
async function otherJobs(context, root, own) {
  const jobs = [];
  const listed = ifPresent(() => Deno.readTextFileSync(`${root}/.heartbook/rendering`)) ?? "";
  for (const name of listed.split("\n").filter((name) => name.endsWith(".qmd"))) {
    const file = quarto.path.absolute(`${root}/${name}`);
    const { value } = await context.resolveFullMarkdownForFile(undefined, file);
    const front = quarto.markdownRegex.extractYaml(value) ?? {};
    if (front.jupyter || (front.engine ?? NAME) !== NAME || !/^\s*```+\s*\{python/m.test(value)) continue;
    const { job } = await plan(root, file, value, { ...context.config?.execute, ...front, ...front.execute });
    if (job.page !== own.page && !running.has(job.key) && !(await saved(job, root))) jobs.push(job);
  }
  return jobs;
}

function start(jobs, directory, root) {
  const child = new Deno.Command(NAME, { args: ["cells", root], cwd: directory, stdin: "piped", stdout: "piped" }).spawn();
  const waiting = new Map();
  for (const { key } of jobs) running.set(key, new Promise((resolve) => waiting.set(key, resolve)));
  const finish = (key, failure) => {
    waiting.get(key)?.(failure);
    if (waiting.delete(key)) running.delete(key);
  };
  (async () => {
    await new Response(JSON.stringify(jobs)).body.pipeTo(child.stdin).catch(() => {});
    let unread = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const reports = (unread + text).split("\n");
      unread = reports.pop();
      for (const report of reports) finish(...JSON.parse(report));
    }
    for (const key of waiting.keys()) finish(key, "The process that runs the cells was stopped.");
  })();
}

async function outputsOf(job, context, options) {
  const root = options.projectDir;
  if (!running.has(job.key)) {
    const earlier = await saved(job, root);
    if (earlier) return earlier;
    const jobs = [job, ...(await otherJobs(context, root, job))];
    if (!options.quiet) quarto.console.info(`Executing ${jobs.map(({ page }) => page).join(", ")}`);
    start(jobs, options.cwd, root);
  }
  const failure = await running.get(job.key);
  if (failure) throw Object.assign(new Error(failure), { stack: "", printStack: false, printName: false });
  return JSON.parse(Deno.readTextFileSync(job.result)).outputs;
}

async function execute(context, options) {
  const { format, target } = options;
  const file = quarto.path.absolute(target.source);
  const { notebook, cells, job } = await plan(options.projectDir, file, target.markdown.value, format.execute);
  (await outputsOf(job, context, options)).forEach((outputs, place) => {
    const cell = cells[place], { expression } = job.steps[place];
    if (expression) (cell.metadata.user_expressions ??= []).push({ expression, result: outputs });
    else cell.outputs = outputs;
  });
  notebook.cells.filter((cell) => cell.cell_type === "code").forEach((cell, place) => (cell.execution_count = place + 1));
  const assets = quarto.jupyter.assets(target.input, format.pandoc.to);
  const result = await quarto.jupyter.toMarkdown(notebook, {
    executeOptions: options,
    language: "python",
    assets,
    execute: format.execute,
    keepHidden: format.render["keep-hidden"],
    toHtml: quarto.format.isHtmlCompatible(format),
    toLatex: quarto.format.isLatexOutput(format.pandoc),
    toMarkdown: quarto.format.isMarkdownOutput(format),
    toIpynb: quarto.format.isIpynbOutput(format.pandoc),
    toPresentation: quarto.format.isPresentationOutput(format.pandoc),
    figFormat: format.execute["fig-format"],
    figDpi: format.execute["fig-dpi"],
    figPos: format.render["fig-pos"],
  });
  const { prefix = "", suffix = "" } = result.notebookOutputs ?? {};
  return {
    engine: NAME,
    markdown: prefix + result.cellOutputs.map(({ markdown }) => markdown).join("") + suffix,
    supporting: [`${assets.base_dir}/${assets.supporting_dir}`],
    filters: [],
    pandoc: result.pandoc,
    includes: quarto.jupyter.resultIncludes(options.tempDir, result.dependencies),
    preserve: result.htmlPreserve,
    postProcess: Object.keys(result.htmlPreserve ?? {}).length > 0,
  };
}

export default {
  name: NAME,
  init: (api) => (quarto = api),
  defaultExt: ".qmd",
  defaultYaml: () => [],
  defaultContent: () => [],
  validExtensions: () => [],
  claimsFile: () => false,
  claimsLanguage: (language) => language === "python",
  canFreeze: false,
  generatesFigures: true,
  launch: (context) => ({
    name: NAME,
    canFreeze: false,
    markdownForFile: (file) => Promise.resolve(quarto.mappedString.fromFile(file)),
    partitionedMarkdown: (file) => Promise.resolve(quarto.markdownRegex.partition(Deno.readTextFileSync(file))),
    target: (file, _quiet, markdown = quarto.mappedString.fromFile(file)) =>
      Promise.resolve({ source: file, input: file, markdown, metadata: quarto.markdownRegex.extractYaml(markdown.value) }),
    execute: (options) => execute(context, options),
    dependencies: () => Promise.resolve({ includes: {} }),
    postprocess: (options) => Promise.resolve(quarto.text.postProcessRestorePreservedHtml(options)),
    canKeepSource: () => true,
  }),
};
