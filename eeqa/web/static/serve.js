
// The page of `eeqa serve`: paste a text, edit a schema, see the events.

const OWN = "Write your own…";
const EXAMPLE = `name = "supply-chain"

[events.Recall]
description = "A company takes a faulty product back from customers."
triggers = ["recall", "withdraw"]

[events.Recall.roles]
Company = { question = "Who is recalling the product?", kind = "person" }
Product = "What is recalled?"
`;

const viewer = new Viewer(() => viewer.draw(viewer.entries));
let own = EXAMPLE; // kept while the user looks at another schema
let record = null;

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is eeqa serve still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server answered ${response.status}.`);
  return answer;
}

// Run one action at a time, and show what goes wrong.
async function attempt(action) {
  if ($("extract").disabled) return;
  $("error").hidden = true;
  $("extract").disabled = $("name").disabled = $("results").ariaBusy = true;
  try {
    await action();
  } catch (error) {
    $("error").textContent = error.message;
    $("error").hidden = false;
  }
  $("extract").disabled = $("name").disabled = $("results").ariaBusy = false;
}

async function showSchema() {
  const name = $("name").value;
  $("schema").value = name === OWN ? own : (await call(`schemas/${encodeURIComponent(name)}`)).toml;
}

function showRecord() {
  $("record").textContent = $("json").open ? JSON.stringify(record, null, 2) : "";
}

async function extract() {
  $("welcome").hidden = true;
  const schema = $("name").value === OWN ? $("schema").value : $("name").value;
  const body = JSON.stringify({ text: $("text").value, schema });
  const headers = { "Content-Type": "application/json" };
  const entry = await call("preview", { method: "POST", headers, body }).catch((error) => {
    $("found").hidden = true; // or the last text's events would pass for this one's
    throw error;
  });
  record = entry.record;
  viewer.load([entry]);
  showRecord();
  $("found").hidden = false;
}

$("name").onchange = () => attempt(showSchema);
$("json").ontoggle = showRecord;
$("schema").oninput = () => {
  own = $("schema").value;
  $("name").value = OWN;
};
$("form").onsubmit = (event) => {
  event.preventDefault();
  attempt(extract);
};
$("form").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
};
attempt(async () => {
  const { schemas } = await call("schemas");
  $("name").append(...[...schemas, OWN].map((name) => new Option(name, name)));
  await showSchema();
});
