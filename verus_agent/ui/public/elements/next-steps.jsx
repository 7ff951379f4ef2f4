// The buttons under the latest reply. It also keeps the header's picker on the knowledge base that is answering.
import { useEffect, useRef, useState } from "react";
import { useRecoilValue } from "recoil";
import { configState, useChatSession } from "@chainlit/react-client";

const { mount, open, useProfileRefresh, useServer } = window.verus(require);
const SETTLE_MS = 4000;

function useProfile(profile) {
  const { chatProfile, setChatProfile } = useChatSession();
  const config = useRecoilValue(configState);
  const refreshProfiles = useProfileRefresh();
  const listed = config?.chatProfiles.some(({ name }) => name === profile);
  useEffect(() => {
    if (!profile || !config) return;
    // The picker falls back on its first entry unless it has heard of the new one.
    if (!listed) refreshProfiles();
    else if (chatProfile !== profile) setChatProfile(profile);
  }, [profile, listed]);
}

function NextSteps({ buttons, profile }) {
  const { send, act, busy, connected, socket } = useServer();
  const [discarded, setDiscarded] = useState(false);
  useProfile(profile);
  // On a change of profile Chainlit draws the page again, and then connects anew.
  const switching = !connected || Boolean(profile && decodeURIComponent(socket?.auth.chatProfile ?? "") !== profile);

  // Chainlit has scrolled before these buttons exist. Of a reply too long to fit, the answer at its top matters most.
  const row = useRef();
  useEffect(() => {
    const reply = row.current.closest(".step");
    // A chart is drawn a moment later, and makes the reply taller.
    const growth = new ResizeObserver(() => {
      reply.scrollIntoView({ block: "end" });
      reply.querySelector(".prose > *")?.scrollIntoView({ block: "nearest" });
    });
    growth.observe(reply);
    setTimeout(() => growth.disconnect(), SETTLE_MS);
    // The button that asked for this reply is gone, and the focus with it.
    if (document.activeElement === document.body) row.current.focus({ preventScroll: true });
    return () => growth.disconnect();
  }, []);

  function press({ label, request, opens, call }) {
    if (opens) open(opens.pane, opens);
    else if (call) act(call).then((done) => setDiscarded(done && call.kind === "discard"));
    else send(label, request);
  }

  if (discarded) return <p className="v-quiet">You discarded this upload.</p>;
  return (
    <div ref={row} tabIndex={-1} className="v-buttons" data-testid="next-steps" aria-busy={switching}>
      {buttons.map((button) => (
        <button key={button.label} className={`v-button v-${button.look}`} disabled={busy} onClick={() => press(button)}>
          {button.label}
        </button>
      ))}
    </div>
  );
}

export default mount(NextSteps, props);
