// The document behind a knowledge base, with the cited passage highlighted.
import { useEffect, useRef } from "react";

const { mount, open, usePane } = window.verus(require);

function Block({ block, mark }) {
  const marked = (passage) => ({ key: passage.id, ...mark(passage.id) });
  if (block.kind === "row") {
    const cells = (Cell, texts) => texts.map((text, index) => <Cell key={index}>{text}</Cell>);
    return (
      <div className="v-scroll">
        <table>
          <thead>
            <tr>{cells("th", block.columns)}</tr>
          </thead>
          <tbody>
            {block.passages.map((passage) => (
              <tr {...marked(passage)}>{cells("td", passage.text.split(" | "))}</tr>
            ))}
          </tbody>
        </table>
      </div>
    );
  }
  if (block.kind === "item") {
    return <ul>{block.passages.map((passage) => <li {...marked(passage)} data-number={passage.number}>{passage.text}</li>)}</ul>;
  }
  return block.passages.map((passage) => <p {...marked(passage)} data-number={passage.number}>{passage.text}</p>);
}

function Document({ kb, passage, opened }) {
  const { data, placeholder } = usePane({ kind: "document", kb });
  const cited = useRef();
  useEffect(() => {
    cited.current?.focus({ preventScroll: true });
    cited.current?.scrollIntoView({ block: "center" });
  }, [data?.kb?.ref, passage, opened]);
  if (placeholder) return placeholder;

  const mark = (id) => (id === passage ? { ref: cited, tabIndex: -1, "aria-current": "location" } : {});
  return (
    <div className="v-pane" data-testid="document">
      <div className="v-buttons v-sticky">
        <button className="v-button" onClick={() => open("Your case")}>
          Back to your case
        </button>
        <button className="v-button" onClick={() => open("Review", { kb: data.kb.ref })}>
          Review the rules
        </button>
      </div>
      <article className="v-document">
        <h2>{data.kb.title}</h2>
        {data.blocks.map((block, index) => (
          <section key={index}>
            {block.headings.map((heading, depth) => <h4 key={depth}>{heading}</h4>)}
            {block.lead_in && <p>{block.lead_in}</p>}
            <Block block={block} mark={mark} />
          </section>
        ))}
      </article>
    </div>
  );
}

export default mount(Document, props);
