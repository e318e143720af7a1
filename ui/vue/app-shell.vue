<template>
  <div class="smartcab" :class="{ dark }">
    <p v-if="offline" class="connection" role="status" data-test="connection">The connection to the server is lost. The page goes on when it is back.</p>
    <p v-else-if="slow" class="connection" role="status">Waiting for the server…</p>
    <header>
      <h1>Smartcab</h1>
      <nav class="segments" aria-label="Problem">
        <button v-for="(label, name) in { city: 'City', taxi: 'Taxi' }" :key="name" :aria-pressed="String(tab === name)" @click="tab = name">{{ label }}</button>
      </nav>
      <button class="theme" @click="dark = !dark">{{ dark ? "Light" : "Dark" }}</button>
    </header>
    <p v-if="lost" class="message lost" role="status" data-test="lost">
      <span>{{ lost }}</span>
      <button aria-label="Dismiss" @click="lost = null">×</button>
    </p>
    <component :is="`${name}-tab`" v-for="name in opened" v-show="tab === name" :key="name" :active="tab === name" :dark="dark" :offline="offline"></component>
  </div>
</template>

<script>
// ECharts comes with Solara's assets. An outage may cut it off, so it is asked for until it is here.
function loadCharts(resolve) {
  const address = `${solara.cdn}/echarts@5.4.0/dist/echarts.min.js`;
  requirejs([address], resolve, () => {
    requirejs.undef(address);
    setTimeout(loadCharts, 1000, resolve);
  });
}

module.exports = {
  props: ["ask", "remember", "greeting", "offline", "slow"],
  provide() {
    return { ask: this.ask, remember: this.remember, goTo: this.goTo, frames: (this.frames = {}), echarts: new Promise(loadCharts) };
  },
  data() {
    return { tab: this.greeting.tab, lost: this.greeting.lost, opened: [], dark: matchMedia("(prefers-color-scheme: dark)").matches };
  },
  created() {
    this.remember(this, "page", ["tab", "dark"]);
    this.$watch("tab", (name) => this.opened.includes(name) || this.opened.push(name), { immediate: true });
  },
  methods: {
    // An upload belongs to the other tab.
    goTo(name, reply) {
      this.tab = name;
      this.frames[name]?.take(reply); // one that is not open yet asks for everything anyway
    },
  },
};
</script>
