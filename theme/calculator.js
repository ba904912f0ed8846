// The "Try the model" page. Names from the table are only ever set as text, never as HTML.
(() => {
  const find = (name) => document.getElementById(`calculator-${name}`);
  const model = JSON.parse(find("model").textContent);
  const percent = (share) => `${(100 * share).toFixed(1)}\u00a0%`;
  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  function addField(variable) {
    const label = add(find("case"), "label", { textContent: variable.title });
    if (!variable.levels) {
      const properties = { type: "number", step: "any", value: variable.start };
      return add(label, "input", { className: "form-control", ...properties });
    }
    const select = add(label, "select", { className: "form-select" });
    for (const [level, text] of variable.levels) select.add(new Option(text, level));
    // No level can end in a space, so this value stands for all the rare ones.
    if (variable.terms.some(([role]) => role === "rare")) select.add(new Option("Another", "rare "));
    select.add(new Option("Unknown", ""));
    select.value = variable.start;
    return select;
  }

  function contribution(variable, entered) {
    const value = entered === "" ? variable.fill : entered;
    const terms = {
      value: (level, centre) =>
        Math.min(Math.max(Number(value), variable.limits[0]), variable.limits[1]) - centre,
      level: (level) => value === level,
      rare: () => value === "rare ",
      missing: () => entered === "",
    };
    return variable.terms.reduce(
      (sum, [role, level, centre, weight]) => sum + weight * terms[role](level, centre),
      0,
    );
  }

  const fields = model.variables.map(addField);
  const slider = find("threshold");
  slider.max = model.thresholds.length - 1;
  slider.value = model.start;
  const bars = ["cases found", "cases missed", "false alarms", "rightly cleared"].map((name) => {
    const row = add(find("counts"), "div");
    return { name, text: add(row, "span"), bar: add(row, "div", { className: "bar" }) };
  });

  function update() {
    const logOdds = model.variables.reduce(
      (sum, variable, place) => sum + contribution(variable, fields[place].value),
      model.intercept,
    );
    const risk = 1 / (1 + Math.exp(-logOdds));
    const threshold = model.thresholds[slider.value];
    const outside = model.variables.filter(({ range }, place) => {
      const entered = fields[place].value;
      return range && entered !== "" && (entered < range[0] || entered > range[1]);
    });
    find("risk").textContent = percent(risk);
    find("risk").dataset.risk = risk;
    find("verdict").textContent = risk >= threshold ? "flagged" : "not flagged";
    find("caution").textContent = outside.length
      ? `Outside the range that the model learned from: ${outside.map((it) => it.title).join(", ")}.`
      : "";
    find("cut").textContent = percent(threshold);
    slider.setAttribute("aria-valuetext", percent(threshold));
    model.counts[slider.value].forEach((count, place) => {
      bars[place].text.textContent = `${count.toFixed(count < 1 ? 2 : 1)} ${bars[place].name}`;
      bars[place].bar.style.width = `${count}%`;
    });
  }

  find("case").addEventListener("input", update);
  find("case").addEventListener("submit", (event) => event.preventDefault());
  slider.addEventListener("input", update);
  update();
})();
