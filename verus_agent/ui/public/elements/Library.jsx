// The knowledge bases that this person can use, and the ways to add one.
import { useState } from "react";

const { mount, open, usePane, useProfileRefresh } = window.verus(require);

function Button({ children, onClick }) {
  return (
    <button className="v-button" onClick={onClick}>
      {children}
    </button>
  );
}

function Entry({ entry, team, send, change }) {
  const [deleting, setDeleting] = useState(false);
  const { name: kb, title } = entry;
  return (
    <div className="v-card" data-kb={kb} aria-current={entry.current}>
      <strong>{title}</strong>
      <small>{entry.about}</small>
      {deleting ? (
        <div className="v-buttons" role="alert">
          <span>Delete every version? This cannot be undone.</span>
          <Button onClick={() => change({ kind: "delete", kb })}>Yes, delete</Button>
          <Button onClick={() => setDeleting(false)}>Keep</Button>
        </div>
      ) : (
        <div className="v-buttons">
          {!entry.current && <Button onClick={() => send(`Use ${title}`, { kind: "use", kb })}>Use</Button>}
          <Button onClick={() => open("Review", { kb })}>Review</Button>
          <Button onClick={() => change({ kind: "export", kb })}>Download</Button>
          {entry.mine && team && (
            <Button onClick={() => change({ kind: "share", kb, shared: !entry.shared })}>
              {entry.shared ? "Stop sharing" : "Share"}
            </Button>
          )}
          {entry.mine && <Button onClick={() => setDeleting(true)}>Delete</Button>}
        </div>
      )}
    </div>
  );
}

function Paste({ send, onDone }) {
  function submit(event) {
    event.preventDefault();
    const { name, text } = Object.fromEntries(new FormData(event.target));
    send(`Build ${name} from pasted text`, { kind: "paste", name, text });
    onDone();
  }
  return (
    <form className="v-form" onSubmit={submit}>
      <label>
        Name
        <input name="name" required autoFocus />
      </label>
      <label>
        Text
        <textarea name="text" required rows={8} maxLength={200000} />
      </label>
      <button className="v-button v-primary">Build</button>
    </form>
  );
}

function Library() {
  const { data, placeholder, send, act, refresh, uncover } = usePane({ kind: "library" });
  const [pasting, setPasting] = useState(false);
  const refreshProfiles = useProfileRefresh();
  if (placeholder) return placeholder;

  const change = (payload) => act(payload).then(refresh).then(refreshProfiles);
  function attach() {
    document.getElementById("upload-button-input").click();
    uncover();
  }

  return (
    <div className="v-pane" data-testid="library">
      <div className="v-buttons">
        <Button onClick={attach}>Attach documents</Button>
        <Button onClick={() => setPasting(!pasting)}>Paste text</Button>
        {!data.team && <Button onClick={() => open("Model")}>Set up a model</Button>}
      </div>
      {pasting && <Paste send={send} onDone={() => setPasting(false)} />}
      {data.waiting.length > 0 && <h3>Waiting to be built</h3>}
      {data.waiting.map(({ name, files }) => (
        <div key={name} className="v-card" data-waiting={name}>
          <strong>{name}</strong>
          <small>{files}</small>
          <div className="v-buttons">
            <Button onClick={() => send(`Build ${name}`, { kind: "build", name })}>Build</Button>
            <Button onClick={() => change({ kind: "discard", name })}>Discard</Button>
          </div>
        </div>
      ))}
      <h3>Knowledge bases</h3>
      {data.entries.map((entry) => <Entry key={entry.name} entry={entry} team={data.team} send={send} change={change} />)}
    </div>
  );
}

export default mount(Library, props);
