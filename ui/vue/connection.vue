<!-- The line to Python: one request at a time, repeated after an outage, to a session that outlives a reload. -->
<template>
  <div>
    <app-shell v-if="greeting" :ask="ask" :remember="remember" :greeting="greeting" :offline="offline" :slow="slow"></app-shell>
  </div>
</template>

<script>
const STORAGE_KEY = "smartcab";
const SLOW_MS = 5000;
const SOLARA_CHECK_MS = 700; // after reconnecting, Solara gives its own check 500 ms, and a request would delay that

module.exports = {
  data: () => ({ greeting: null, offline: false, slow: false }),
  async created() {
    this.queue = [];
    this.lastId = 0;
    this.restore();
    this.$watch(() => this.$root.connectionStatus, this.follow);
    const greeting = await this.ask(null, "join", { token: this.kept.token });
    if (greeting.lost) this.forget();
    this.keep("token", greeting.token);
    this.greeting = greeting;
  },
  methods: {
    // Promises Python's reply.
    ask(tab, command, args = {}) {
      return new Promise((resolve) => {
        this.queue.push({ request: { id: ++this.lastId, tab, command, arguments: args }, resolve });
        if (this.queue.length === 1) this.sendFirst();
      });
    },
    sendFirst() {
      clearTimeout(this.slowTimer);
      this.slow = false;
      if (this.offline || !this.queue.length) return;
      if (solara.debug.kernel().isDisposed) return; // the page is being left, though its timers still run
      this.slowTimer = setTimeout(() => (this.slow = true), SLOW_MS);
      this.request(this.queue[0].request);
    },
    jupyter_reply(id, reply) {
      if (id !== this.queue[0]?.request.id) return;
      this.queue.shift().resolve(reply);
      this.sendFirst();
    },

    follow(status) {
      clearTimeout(this.retryTimer);
      if (status !== "connected") {
        this.offline = true;
        this.retryTimer = setTimeout(this.retry, 1000);
      } else if (this.offline) {
        this.retryTimer = setTimeout(() => {
          this.offline = false;
          this.sendFirst();
        }, SOLARA_CHECK_MS);
      }
    },
    // Solara's own retries come ever more slowly, and end after a minute or two.
    async retry() {
      const answer = await fetch(`${solara.rootPath}/readyz`, { signal: AbortSignal.timeout(3000) }).catch(() => null);
      if (this.$root.connectionStatus === "connected") return;
      clearTimeout(this.retryTimer);
      this.retryTimer = setTimeout(this.retry, answer?.ok ? 5000 : 1000);
      if (answer?.ok) solara.debug.kernel().reconnect().catch(() => {});
    },

    restore() {
      try {
        this.kept = JSON.parse(sessionStorage.getItem(STORAGE_KEY)) || {};
      } catch {
        this.kept = {}; // storage is switched off
      }
      // A duplicated tab gets a copy of the storage while the first is still open. It needs models of its own.
      const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload" || document.wasDiscarded;
      if (this.kept.open && !reloaded) this.forget();
      this.keep("open", true);
      addEventListener("pagehide", () => this.keep("open", false));
      // Solara drops its connection for good as one leaves, so a page that Back brings out of the cache is dead.
      addEventListener("pageshow", (event) => event.persisted && location.reload());
    },
    forget() {
      this.kept = { open: true, "page.dark": this.kept["page.dark"] };
    },
    keep(key, value) {
      this.kept[key] = value;
      try {
        sessionStorage.setItem(STORAGE_KEY, JSON.stringify(this.kept));
      } catch {} // then the page works, but starts afresh after a reload
    },
    // Makes these data of a component last through a reload.
    remember(owner, prefix, names) {
      for (const name of names) {
        const key = `${prefix}.${name}`;
        if (this.kept[key] !== undefined) owner[name] = this.kept[key];
        owner.$watch(name, (value) => this.keep(key, value));
      }
    },
  },
};
</script>
