// Runs in an isolated world, many times a second: what does the page show, and which timers has it set?
((name) => {
  const LOADING = /^\W*(\w+ ){0,2}(loading|fetching|please wait|lädt|laden|chargement|cargando|carregando|caricamento|загрузка|.{0,4}(加载|載入|読み込み|로딩)).{0,30}$/im;
  const BUSY = "[aria-busy=true], [class*=skeleton i], [class*=spinner i]";
  const MOUNTS = "main, #root, #app, #__next, #__nuxt, app-root";

  // Reading the text forces a layout, so it is read again only after a mutation, or now and then for shadow roots.
  const state = (globalThis.state ??= { dueAt: 0 });
  state.observer ??= new MutationObserver(() => (state.dueAt = 0));
  const watch = (root) => state.observer.observe(root, { subtree: true, childList: true, characterData: true });

  function textOf(root) {
    watch(root);
    const tops = root.body ? [root.body] : root.host ? [...root.children] : [];
    let text = tops.map((top) => (top.checkVisibility() && top.innerText) || "").join("\n");
    for (const element of root.querySelectorAll("*")) {
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner?.nodeType) text += "\n" + textOf(inner);
    }
    return text;
  }

  const began = performance.now();
  if (began >= state.dueAt) {
    const text = textOf(document).trim();
    const shown = (selector) => [...document.querySelectorAll(selector)].slice(0, 20).filter((e) => e.checkVisibility());
    const isBare = (mount) => !mount.shadowRoot && !mount.firstElementChild && !mount.textContent.trim();
    let wording = 0;
    for (const word of text.match(/\p{L}+/gu) ?? []) {
      for (let at = 0; at < word.length; at++) wording = (wording * 31 + word.charCodeAt(at)) | 0;
    }
    const placeholder = LOADING.test(text) || shown(BUSY).length > 0 || shown(MOUNTS).some(isBare);
    state.seen = { chars: text.length, wording, placeholder };
    state.dueAt = began + 100 + 3 * (performance.now() - began);
  }

  let timers = [];
  const take = (event) => {
    try {
      timers = JSON.parse(event.detail).slice(0, 200).map(([id, kind, ms]) => [id | 0, `${kind}`.slice(0, 80), ms | 0]);
    } catch {} // the page has replaced JSON
  };
  addEventListener(`${name}!`, take, { once: true });
  dispatchEvent(new Event(name));
  return { ...state.seen, parsed: document.readyState !== "loading", address: location.href.slice(0, 32768), timers };
});
