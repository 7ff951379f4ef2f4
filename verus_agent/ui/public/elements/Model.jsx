// Sets up the language model, on a person's own machine. The key goes to the server once and never comes back.
import { useState } from "react";

const { fits, mount, open, usePane } = window.verus(require);

function Model({ waiting }) {
  const { data, placeholder, send, call, refresh } = usePane({ kind: "model" });
  const [chosen, setChosen] = useState(0);
  const [outcome, setOutcome] = useState({});
  if (placeholder) return placeholder;

  const provider = data.providers[chosen];
  async function submit(event) {
    event.preventDefault();
    const form = event.target;
    setOutcome({ trying: true });
    const reply = await call({ kind: "connect", ...Object.fromEntries(new FormData(form)) });
    setOutcome(reply);
    if (reply.error) return;
    form.elements.key.value = "";
    refresh();
    const name = reply.waiting.includes(waiting) ? waiting : reply.waiting.at(-1);
    if (!name) return;
    send(`Build ${name}`, { kind: "build", name });
    if (fits()) open("Your case");
  }

  return (
    <div className="v-pane" data-testid="model">
      <p className="v-quiet">
        A language model turns a document into rules and reads harder questions. The answers always come from the solver.
      </p>
      <p>{data.in_use ? `In use: ${data.in_use}` : "No model is set up."}</p>
      <h3>Connect to a model</h3>
      <form className="v-form" onSubmit={submit}>
        <label>
          Provider
          <select value={chosen} onChange={(event) => (setChosen(event.target.value), setOutcome({}))}>
            {data.providers.map(({ label }, index) => <option key={label} value={index}>{label}</option>)}
          </select>
        </label>
        <div className="v-form" key={chosen}>
          <label>
            Base URL
            <input name="base_url" type="url" required defaultValue={provider.base_url} />
          </label>
          <label>
            Model name
            <input name="model" required defaultValue={provider.model} />
          </label>
          <label>
            {provider.needs_key ? "Key" : "Key, if it needs one"}
            <input name="key" type="password" autoComplete="off" required={provider.needs_key} />
          </label>
        </div>
        <small>
          The key is held in memory until Verus stops. To keep a model, put VERUS_LLM, OPENAI_BASE_URL and OPENAI_API_KEY
          in a .env file.
        </small>
        <button className="v-button v-primary" disabled={outcome.trying}>
          {outcome.trying ? "Trying…" : "Test and use"}
        </button>
        {outcome.error && <p className="v-warning" role="alert">{outcome.error}</p>}
        {outcome.notice && <p className="v-advice" role="status">{outcome.notice}</p>}
      </form>
      <h3>Or run one on this machine</h3>
      <p className="v-quiet">{data.local.about}</p>
      {data.local.button && (
        <div className="v-buttons">
          <button className="v-button" onClick={() => send(data.local.button, { kind: "local_model" })}>
            {data.local.button}
          </button>
        </div>
      )}
    </div>
  );
}

export default mount(Model, props);
