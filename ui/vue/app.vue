<template>
  <div class="smartcab" :class="{ dark }">
    <header>
      <h1>Smartcab</h1>
      <nav class="segments" aria-label="Problem">
        <button v-for="name in ['city', 'taxi']" :key="name" :aria-pressed="String(tab === name)" @click="show(name)">
          {{ name === "city" ? "City" : "Taxi" }}
        </button>
      </nav>
      <button class="theme" @click="dark = !dark">{{ dark ? "Light" : "Dark" }}</button>
    </header>
    <city-tab v-show="tab === 'city'" :ask="asker('city')" :active="tab === 'city'" :dark="dark"></city-tab>
    <taxi-tab v-if="taxiOpened" v-show="tab === 'taxi'" :ask="asker('taxi')" :active="tab === 'taxi'" :dark="dark"></taxi-tab>
  </div>
</template>

<script>
module.exports = {
  data: () => ({ tab: "city", taxiOpened: false, dark: matchMedia("(prefers-color-scheme: dark)").matches }),
  created() {
    this.waiting = new Map();
    this.lastId = 0;
  },
  methods: {
    show(name) {
      this.tab = name;
      this.taxiOpened ||= name === "taxi";
    },
    // Returns a function that sends a command to this desk in Python, and promises its reply.
    asker(desk) {
      return (command, args = {}) =>
        new Promise((resolve) => {
          this.waiting.set(++this.lastId, resolve);
          this.request({ id: this.lastId, desk, command, arguments: args });
        });
    },
    jupyter_reply(id, reply) {
      this.waiting.get(id)?.(reply);
      this.waiting.delete(id);
    },
  },
};
</script>
