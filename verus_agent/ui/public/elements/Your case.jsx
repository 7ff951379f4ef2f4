// What was said, what follows from it and what still matters, with a control for every fact.
import { useEffect, useRef, useState } from "react";
import { X } from "lucide-react";

const { mount, open, usePane } = window.verus(require);

function Typed({ field, label, value, onSet }) {
  const [text, setText] = useState(value ?? "");
  const edited = useRef(false);
  useEffect(() => setText(value ?? ""), [value]);

  function commit({ target }) {
    if (String(text) === String(value ?? "") || !target.reportValidity()) return;
    edited.current = false;
    if (text === "") return onSet(null);
    const typed = field.control === "number" ? Number(text) : text.trim();
    onSet(typed, [typed, field.unit].filter((part) => part !== null).join(" "));
  }

  return (
    <span className="v-typed">
      <input
        type={field.control}
        step={field.whole ? 1 : "any"}
        aria-label={label}
        value={text}
        onChange={(event) => ((edited.current = true), setText(event.target.value))}
        onBlur={(event) => edited.current && commit(event)}
        onKeyDown={(event) => event.key === "Enter" && commit(event)}
      />
      {field.unit && <small>{field.unit}</small>}
    </span>
  );
}

function Control({ field, label, value, onSet }) {
  if (field.control === "switch") {
    return (
      <span className="v-switch" role="group" aria-label={label}>
        {field.options.map(([option, words]) => (
          <button key={words} aria-pressed={value === option} onClick={() => value === option || onSet(option, words)}>
            {words}
          </button>
        ))}
      </span>
    );
  }
  if (field.control === "select") {
    return (
      <select
        aria-label={label}
        value={field.options.findIndex(([option]) => option === value)}
        onChange={(event) => onSet(...(field.options[event.target.value] ?? [null]))}
      >
        <option value={-1}>Choose…</option>
        {field.options.map(([, words], index) => (
          <option key={index} value={index}>
            {words}
          </option>
        ))}
      </select>
    );
  }
  return <Typed field={field} label={label} value={value} onSet={onSet} />;
}

function Fact({ row, send, supposed = false, faded = false }) {
  const { term, label, value, field } = row;
  const given = value !== null || !field;
  const remove = () => given && send(`${supposed ? "Stop supposing" : "Forget"}: ${label}`, { kind: "remove", term });
  const set = (next, words) =>
    next === null ? remove() : send(`${label}: ${words}`, { kind: "set", term, value: next, supposed });
  return (
    <div className="v-row" data-term={term} data-faded={faded} data-supposed={supposed}>
      <span className="v-label" title={row.meaning}>
        {label}
      </span>
      {field && <Control field={field} label={label} value={value} onSet={set} />}
      <button className="v-icon" aria-label={`Remove ${label}`} disabled={!given} onClick={remove}>
        <X size={15} />
      </button>
    </div>
  );
}

// A symbol with too many terms to list, or about things that nobody has named yet: the person picks its arguments.
function Blank({ blank, send }) {
  const [picked, setPicked] = useState({});
  const chosen = blank.arguments.map((_, index) => picked[index]?.value ?? null);
  const label = `${blank.label} (${Object.values(picked).map(({ words }) => words).join(", ")})`;
  const about = { term: blank.symbol, arguments: chosen };
  const set = (value, words) => value === null || send(`${label}: ${words}`, { kind: "set", ...about, value });
  return (
    <div className="v-row v-blank" data-term={blank.symbol}>
      <span className="v-label">{blank.label}</span>
      {blank.arguments.map(([name, field], index) => (
        <label key={index}>
          <small>{name}</small>
          <Control
            field={field}
            label={name}
            value={chosen[index]}
            onSet={(value, words) => setPicked({ ...picked, [index]: { value, words } })}
          />
        </label>
      ))}
      {chosen.includes(null) ? null : blank.field ? (
        <Control key={label} field={blank.field} label={label} value={null} onSet={set} />
      ) : (
        <button className="v-button" onClick={() => send(`${label}?`, { kind: "outcome", ...about })}>
          Ask
        </button>
      )}
    </div>
  );
}

function Consequence({ row: { term, label, words }, send }) {
  return (
    <div className="v-row" data-follows={term}>
      <span className="v-label">{label}</span>
      <strong>{words}</strong>
      <button
        className="v-link"
        aria-label={`Why: ${label}`}
        onClick={() => send(`Why? ${label}: ${words}`, { kind: "explain", term })}
      >
        Why?
      </button>
    </div>
  );
}

function YourCase() {
  const { data, placeholder, send, act } = usePane({ kind: "case" });
  if (placeholder) return placeholder;

  const facts = (rows, marks) => rows.map((row) => <Fact key={row.term} row={row} send={send} {...marks} />);
  const blanks = (rows) => rows.map((blank) => <Blank key={blank.symbol} blank={blank} send={send} />);
  const outcomes = data.outcomes.map(({ term, label }) => (
    <button key={term} className="v-button" onClick={() => send(`${label}?`, { kind: "outcome", term })}>
      {label}?
    </button>
  ));
  const told = data.said.length + data.supposed.length > 0;
  const sections = [
    ["Still matters for your question", facts(data.matters)],
    ["You said", facts(data.said)],
    ["Supposed, for this question only", facts(data.supposed, { supposed: true })],
    ["What follows", data.follows.map((row) => <Consequence key={row.term} row={row} send={send} />)],
    ["Ask about", [...(outcomes.length ? [<div key="outcomes" className="v-buttons">{outcomes}</div>] : []), ...blanks(data.blank_outcomes)]],
    [data.asked ? "Makes no difference to your question" : "Add a fact", facts(data.others, { faded: data.asked })],
    ["Add a fact about something else", blanks(data.blank_inputs)],
  ];

  return (
    <div className="v-pane" data-testid="case">
      <p className="v-quiet">
        <button className="v-link" onClick={() => open("Review")}>
          {data.kb.title}
        </button>
        {` · version ${data.kb.version}`}
      </p>
      {data.latest && <p className="v-advice v-latest">{data.latest}</p>}
      {data.conflict && (
        <p className="v-warning" role="alert">
          These facts cannot all hold under the rules. Change or remove one.
        </p>
      )}
      {data.timed_out && (
        <p className="v-warning" role="alert">
          The solver ran out of time, so what follows from these facts is not shown. Ask about one thing, or add a fact.
        </p>
      )}
      <div>
        {/* One flat list, so that a row which moves to another section keeps its control. */}
        {sections.flatMap(([title, rows]) => (rows.length ? [<h3 key={title}>{title}</h3>, ...rows] : []))}
      </div>
      {(told || data.latest) && (
        <div className="v-buttons">
          <button className="v-button" onClick={() => act({ kind: "record" })}>
            Download the record
          </button>
          {told && (
            <button className="v-button" onClick={() => send("Start over", { kind: "follow", intent: "reset" })}>
              Start over
            </button>
          )}
        </div>
      )}
      {data.kb.notice && <p className="v-quiet">{data.kb.notice}</p>}
    </div>
  );
}

export default mount(YourCase, props);
