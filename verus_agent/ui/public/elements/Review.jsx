// What the checks found, each passage beside its formulas, and a form to correct the rules in words.
import { useState } from "react";

const { mount, open, usePane } = window.verus(require);

function Correction({ data, send }) {
  const [instruction, setInstruction] = useState("");
  if (!data.has_model) return <p className="v-quiet">A correction in words needs a language model. Without one, download the .idp, edit it and attach it.</p>;

  function submit(event) {
    event.preventDefault();
    send(`Correct the rules: ${instruction}`, { kind: "correct", kb: data.kb.ref, instruction, send_to: data.destination });
    setInstruction("");
  }
  return (
    <form className="v-form" onSubmit={submit}>
      <label>
        Say what is wrong, and what is right
        <textarea required rows={2} value={instruction} onChange={(event) => setInstruction(event.target.value)} />
      </label>
      <small>
        This makes a new version and keeps the old one.
        {data.destination && ` The rules and their passages are sent to ${data.destination}.`}
      </small>
      <button className="v-button v-primary">Correct</button>
    </form>
  );
}

function Finding({ finding, kb }) {
  return (
    <div className={finding.severity === "advice" ? "v-advice" : "v-warning"}>
      {finding.message}
      {finding.passages.map(({ id, text }) => (
        <button key={id} className="v-quote" onClick={() => open("Document", { kb, passage: id })}>
          {text}
        </button>
      ))}
    </div>
  );
}

function Pair({ pair }) {
  return (
    <div className="v-pair">
      <p>
        {pair.text} <small>{pair.place}</small>
      </p>
      <div>
        {pair.formulas.map((formula, index) => <code key={index}>{formula}</code>)}
        {pair.marks.map((mark) => <small key={mark} className={pair.doubtful ? "v-mark" : ""}>{mark}</small>)}
      </div>
    </div>
  );
}

function Review({ kb }) {
  const { data, placeholder, send, act } = usePane({ kind: "review", kb });
  if (placeholder) return placeholder;
  return (
    <div className="v-pane" data-testid="review">
      <h2>
        {data.kb.title} <small>version {data.kb.version}</small>
      </h2>
      <p className="v-quiet">{data.summary}</p>
      <div className="v-buttons">
        <button className="v-button" onClick={() => open("Document", { kb: data.kb.ref })}>
          Read the document
        </button>
        <button className="v-button" onClick={() => act({ kind: "export", kb: data.kb.ref })}>
          Download .idp
        </button>
      </div>
      {data.findings.length > 0 && <h3>What the checks found</h3>}
      {data.findings.map((finding, index) => <Finding key={index} finding={finding} kb={data.kb.ref} />)}
      {data.kb.correctable && <h3>Correct</h3>}
      {data.kb.correctable && <Correction data={data} send={send} />}
      <h3>Passages and their formulas</h3>
      <div>{data.pairs.map((pair, index) => <Pair key={index} pair={pair} />)}</div>
    </div>
  );
}

export default mount(Review, props);
