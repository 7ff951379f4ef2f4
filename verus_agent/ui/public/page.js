// What the elements in elements/ share, and the parts of the page that Chainlit has no hook for:
// the header's buttons, citations, and the way to the server.
(() => {
  const WIDE = "(min-width: 1024px)";
  const CITATION = "#cite?";
  const LISTENING = "verus-listening";
  const CALL_TIMEOUT_MS = 120_000;
  const RETRY_MS = 500;
  const HEADER_BUTTONS = [
    ["Your case", "M9 5h11M9 12h11M9 19h11M4 5h.01M4 12h.01M4 19h.01"],
    ["Document", "M14 3H6v18h12V7zM14 3v4h4M9 12h6M9 16h6"],
    ["Library", "M5 4v16M10 7v13M15 6l4 14"],
  ];
  const CLOSE_BUTTON = "#side-view-title > button";
  // Chainlit gives these only an icon.
  const BUTTON_NAMES = [
    [CLOSE_BUTTON, "Close the panel"],
    ["#sidebar-trigger-button", "Show or hide the chats"],
    ["#search-chats-button", "Search the chats"],
    ["#new-chat-button", "New chat"],
    ["#upload-button", "Attach files"],
    ["#chat-submit", "Submit"],
    ["#stop-button", "Stop"],
  ];

  // The server opens the panel unasked only where it fits beside the chat.
  const fits = () => matchMedia(WIDE).matches;
  document.cookie = `verus-wide=${Number(fits())}; path=/; SameSite=Strict`;

  // Chainlit hands every window message to the server, whichever site sent it.
  addEventListener("message", (event) => event.source === window || event.stopImmediatePropagation(), true);

  // Chainlit drops a message sent before it has connected, so a request is kept until its pane is drawn.
  let awaited;
  const open = (pane, about = {}) => postMessage((awaited = { pane, ...about }), location.origin);
  addEventListener("message", ({ data }) => data === LISTENING && awaited && open(awaited.pane, awaited));

  addEventListener("click", (event) => {
    const link = event.target.closest?.(`a[href^="${CITATION}"]`);
    if (!link) return;
    event.preventDefault();
    open("Document", Object.fromEntries(new URLSearchParams(link.getAttribute("href").slice(CITATION.length))));
  });

  // Escape closes the panel beside the chat, but not from a field, whose text would be lost.
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || target.matches?.("input, textarea, select")) return;
    const close = target.closest?.("aside")?.querySelector(CLOSE_BUTTON);
    if (!close) return;
    close.click();
    document.querySelector("#verus-nav button")?.focus();
  });

  function headerButtons() {
    const nav = Object.assign(document.createElement("nav"), { id: "verus-nav", ariaLabel: "Panels" });
    for (const [pane, path] of HEADER_BUTTONS) {
      const button = Object.assign(document.createElement("button"), { ariaLabel: pane, onclick: () => open(pane) });
      button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${path}"/></svg><span>${pane}</span>`;
      nav.append(button);
    }
    return nav;
  }

  new MutationObserver(() => {
    if (!document.getElementById("verus-nav")) document.getElementById("header")?.lastChild.prepend(headerButtons());
    for (const [selector, name] of BUTTON_NAMES) {
      const button = document.querySelector(selector);
      if (button && button.ariaLabel !== name) button.ariaLabel = name;
    }
  }).observe(document.documentElement, { childList: true, subtree: true });

  function save({ name, text }) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  }

  const components = {};

  // An element calls this with its own `require`, the only way to Chainlit's React.
  window.verus = (require) => {
    const { createElement, useContext, useEffect, useState } = require("react");
    const { useSetRecoilState } = require("recoil");
    const { toast } = require("sonner");
    const client = require("@chainlit/react-client");

    function useServer() {
      const { sendMessage } = client.useChatInteract();
      const { session } = client.useChatSession();
      const { loading, connected } = client.useChatData();
      const { user } = client.useAuth();

      // A turn: it shows in the chat as `text`, and can be stopped.
      const send = (text, request) =>
        sendMessage({ name: user?.identifier, type: "user_message", output: text, metadata: { request } });

      // A call: it leaves no trace in the chat. A failure comes back as {error}.
      const call = (payload) =>
        session.socket
          .timeout(CALL_TIMEOUT_MS)
          .emitWithAck("verus_call", payload)
          .catch(() => ({ error: "The server did not answer. Try again." }));

      // A call whose outcome is a file, a notice or an error. Says whether it worked.
      async function act(payload) {
        const { error, notice, file } = await call(payload);
        if (error) toast.error(error);
        if (notice) toast.success(notice);
        if (file) save(file);
        return !error;
      }

      return { send, call, act, busy: loading, connected, socket: session?.socket };
    }

    // Makes the header's picker list the knowledge bases that there are now.
    function useProfileRefresh() {
      const api = useContext(client.ChainlitContext);
      const setConfig = useSetRecoilState(client.configState);
      return async () => setConfig(await (await api.get("/project/settings")).json());
    }

    // The data of a pane, fetched when it opens and again after every turn.
    function usePane(payload) {
      const server = useServer();
      const setElements = useSetRecoilState(client.elementState);
      const setSideView = useSetRecoilState(client.sideViewState);
      const [data, setData] = useState();
      const [fetches, setFetches] = useState(0);
      const refresh = () => setFetches((count) => count + 1);

      useEffect(() => {
        if (!server.connected || (server.busy && data)) return;
        let wanted = true;
        server.call(payload).then((reply) => {
          if (!wanted) return;
          if (reply.superseded) setTimeout(refresh, RETRY_MS);
          else setData(reply);
        });
        return () => (wanted = false);
      }, [JSON.stringify(payload), server.busy, server.connected, server.socket, fetches]);

      // Chainlit would reopen a closed panel for as long as it knows of its element.
      const forgetIfClosed = () => {
        const closed = document.getElementById("header") && !document.getElementById("side-view-content");
        if (closed) setElements((all) => all.filter((e) => e.display !== "side"));
      };
      useEffect(() => forgetIfClosed, []);

      // On a phone the panel covers the chat, so it makes way for any reply but that to a changed fact.
      const uncover = () => document.querySelector("[role=dialog] #side-view-content") && setSideView(undefined);
      function send(text, request) {
        server.send(text, request);
        if (!["set", "remove"].includes(request.kind)) uncover();
      }

      const text = data ? data.error : "Loading…";
      const placeholder = text && createElement("p", { className: "v-quiet", role: "status" }, text);
      return { ...server, send, uncover, data, placeholder, refresh };
    }

    // Chainlit runs an element's source again at every render. Keeping its first component keeps what was typed.
    function mount(Component, props) {
      if (props.pane === awaited?.pane) awaited = undefined;
      return createElement((components[Component.name] ??= Component), props);
    }

    return { fits, mount, open, usePane, useProfileRefresh, useServer };
  };
})();
