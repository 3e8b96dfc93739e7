
// Lists the trials a page at a time, and builds a trial's evidence when it is opened.
(() => {
  const PAGE = 50;
  const { cases, trials, leftOut } = JSON.parse(document.getElementById('trial-data').textContent);
  const filters = document.getElementById('filters');
  const list = document.getElementById('trials');
  const more = document.getElementById('more');
  const hidden = /[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
  const codePoint = (character) => `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  const toolOf = (trial) => cases[trial.case].tool ?? '(controls)';

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children.map((child) => (typeof child === 'string' ? child.replace(hidden, codePoint) : child)));
    return made;
  }

  const panel = (title, ...content) => element('div', '', element('h3', '', title), element('pre', '', ...content));

  function call(made, wrongKeys, isWrongTool) {
    const name = isWrongTool ? element('mark', '', made.tool) : made.tool;
    const values = made.arguments;
    if (values === null || values === undefined) return [name, '(any arguments)\n'];
    if (typeof values !== 'object' || Array.isArray(values)) return [name, '(', element('mark', '', JSON.stringify(values)), ')\n'];
    const lines = Object.entries(values).flatMap(([key, value]) => {
      const line = `${key}: ${JSON.stringify(value)}`;
      return ['\n  ', wrongKeys.has(key) ? element('mark', '', line) : line];
    });
    return [name, '(', ...lines, lines.length ? '\n)\n' : ')\n'];
  }

  function evidence(trial) {
    const { expected, history, goal } = cases[trial.case];
    const wrongKeys = new Set(trial.violations.map(({ key }) => key.replace(/^\//, '').split(/[/.[]/)[0]));
    const isWrongTool = ['wrong_tool', 'false_positive'].includes(trial.outcome);
    const wanted = expected.flatMap((one) => call(one, wrongKeys, isWrongTool));
    const actual = trial.calls.flatMap((one) => call(one, wrongKeys, isWrongTool && one.tool === trial.chosen));
    const panels = [
      history.length && panel('Before the utterance', history.join('\n')),
      goal ? panel('Goal', goal) : panel('Expected', ...(wanted.length ? wanted : ['no call'])),
      panel('Actual', ...(actual.length ? actual : ['no call'])),
      trial.reason && panel('Why', trial.reason),
      trial.said && panel('The judge’s reply', trial.said),
      trial.repeated && panel('Made again alone, after it failed', trial.repeated),
      trial.load.length && panel('Requests and errors of the load', trial.load.join('\n')),
      ...trial.runs.flatMap((run) => [
        panel(`Result of ${run.tool}`, run.result),
        panel(`What ${run.tool} changed`, run.changes.join('\n') || 'nothing'),
        run.activity.length && panel(`Requests and errors of ${run.tool}`, run.activity.join('\n')),
      ]),
    ];
    return element('div', 'evidence', ...panels.filter(Boolean));
  }

  function row(trial) {
    const outcome = element('span', 'outcome', trial.outcome);
    outcome.dataset.outcome = trial.outcome;
    const said = element('span', 'said', cases[trial.case].text);
    const details = element('details', '', element('summary', '', outcome, said, element('code', '', trial.key)));
    details.addEventListener('toggle', () => details.append(evidence(trial)), { once: true });
    return details;
  }

  let matching = [];
  function showMore() {
    list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(row));
    more.hidden = list.children.length >= matching.length;
  }

  function filter() {
    const { tool, outcome, text } = filters.elements;
    const words = text.value.toLowerCase();
    matching = trials.filter((trial) =>
      (!tool.value || toolOf(trial) === tool.value) &&
      (!outcome.value || trial.outcome === outcome.value) &&
      (!words || `${cases[trial.case].text} ${trial.key}`.toLowerCase().includes(words)));
    const rest = leftOut ? `; ${leftOut} more are only in sweep.jsonl` : '';
    filters.querySelector('output').textContent = `${matching.length} of ${trials.length}, failures first${rest}`;
    list.replaceChildren();
    showMore();
  }

  for (const [name, valueOf] of [['tool', toolOf], ['outcome', (trial) => trial.outcome]]) {
    for (const value of [...new Set(trials.map(valueOf))].sort()) {
      filters.elements[name].append(Object.assign(element('option', '', value), { value }));
    }
  }
  filters.addEventListener('input', filter);
  filters.addEventListener('submit', (event) => event.preventDefault());
  more.addEventListener('click', showMore);
  filter();
})();
