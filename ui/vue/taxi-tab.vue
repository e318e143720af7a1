<template>
  <desk-frame ref="desk" :ask="ask" :active="active" :caption="world && world.words" unit="episodes" usual-amount="10" @reply="take">
    <template #stage="{ duration }">
      <div v-if="progress" class="toolbar">
        <span class="segments" role="group" aria-label="What to watch">
          <button :aria-pressed="String(mode === 'study')" :disabled="progress.done >= progress.total" @click="$refs.desk.watch({ mode: 'study' })">Training</button>
          <button :aria-pressed="String(mode !== 'study')" @click="$refs.desk.watch({ mode: 'test-drive' })">Test drive</button>
        </span>
        <span data-test="taxi-phase">{{ phase }}</span>
      </div>
      <div class="city" v-if="frame">
        <div class="canvas-holder"><taxi-map :world="world" :frame="frame" :duration="duration"></taxi-map></div>
        <div class="legend">Each square shows its best action and that action's value, for this passenger and destination.</div>
      </div>
    </template>

    <template #side>
      <section v-if="frame" class="card taxi-mind">
        <h2>The taxi's mind <small>state {{ frame.mind.state }}</small></h2>
        <p class="senses">{{ frame.mind.words }}</p>
        <value-bars :values="frame.mind.q" :marked="1 << frame.mind.action" :names="world.actions"></value-bars>
        <p class="verdict" data-test="taxi-verdict">{{ verdict }}</p>
      </section>
      <template v-if="learning">
        <section class="card learning">
          <div class="card-head">
            <h2>Learning <small v-if="learning.curves.episode.length">means of {{ learning.curves.window }} episodes</small></h2>
          </div>
          <div class="charts pair">
            <line-chart v-for="chart in charts" :key="chart.title" v-bind="chart" :x="learning.curves.episode" :dark="dark"></line-chart>
          </div>
        </section>
        <taxi-starts :world="world" :learning="learning" @pick="$refs.desk.watch({ mode: 'test-drive', start: $event })"></taxi-starts>
      </template>
    </template>
  </desk-frame>
</template>

<script>
const SHOWN = ["world", "frame", "learning", "mode", "progress"];

module.exports = {
  props: ["ask", "active", "dark"],
  data: () => Object.fromEntries(SHOWN.map((name) => [name, null])),
  computed: {
    phase() {
      const [done, total] = [this.progress.done, this.progress.total];
      const count = (number) => `${number.toLocaleString("en")} of ${total.toLocaleString("en")}`;
      return this.mode === "study" ? `Episode ${count(Math.min(done + 1, total))}` : `Its best, after ${count(done)} episodes`;
    },
    verdict() {
      const { action, explored, reward, delivered, over } = this.frame.mind;
      const ending = delivered ? " Delivered." : over ? " Not delivered: the trip is given up." : "";
      return `It ${explored ? "explored" : "chose"} ${this.world.actions[action]}: reward ${reward > 0 ? "+" : ""}${reward}.${ending}`;
    },
    charts() {
      const chart = (title, name, colour) => ({ title, lines: [{ name, colour, values: this.learning.curves[name] }] });
      return [chart("Return in training", "reward", "#2b8fd0"), chart("Steps in training", "steps", "#009e73")];
    },
  },
  methods: {
    take(reply) {
      for (const name of SHOWN) if (name in reply) this[name] = Object.freeze(reply[name]);
    },
  },
};
</script>
