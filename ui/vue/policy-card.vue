<template>
  <section class="card map-card" @keydown.esc="close">
    <div class="card-head">
      <h2>Policy <small>pick a state</small></h2>
      <button v-if="lessons.length" class="small" :aria-pressed="String(reading && !picked)" @click="read">In words</button>
      <span data-test="audit">{{ map.headline }}</span>
    </div>
    <square-map name="state" label="The policy in each state" :layout="layout" :map="map" :current="current" :picked="picked ? picked.id : undefined" @pick="send('pick', { state: $event })"></square-map>

    <section v-if="picked" class="card popup" role="status" data-test="state">
      <div class="card-head">
        <h2>{{ picked.title }} <small>{{ picked.visits }}</small></h2>
        <button class="small" aria-label="Close this state" @click="close">×</button>
      </div>
      <div class="beside">
        <crossing-view :crossing="picked.crossing"></crossing-view>
        <value-bars class="grow" :values="picked.values"></value-bars>
      </div>
      <p>{{ picked.crossing.words }}. {{ picked.words }}</p>
    </section>
    <section v-else-if="reading && lessons.length" class="card popup" data-test="lessons">
      <h2>What it learned <small>the first rule that fits</small></h2>
      <ol><li v-for="(lesson, index) in lessons" :key="index">{{ lesson }}</li></ol>
    </section>
  </section>
</template>

<script>
module.exports = {
  props: ["layout", "map", "lessons", "current", "send"],
  data: () => ({ reading: false }),
  computed: {
    picked() {
      return this.map.picked;
    },
  },
  methods: {
    read() {
      const wasShown = this.reading && !this.picked;
      this.close();
      this.reading = !wasShown;
    },
    close() {
      this.reading = false;
      if (this.picked) this.send("pick", { state: null });
    },
  },
};
</script>
