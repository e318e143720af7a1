<template>
  <section class="card learning">
    <div class="card-head">
      <h2>Learning <small v-if="curves.trial.length">means of {{ curves.window.toLocaleString("en") }} trials</small><small v-else>no training trials yet</small></h2>
      <span v-if="learning.summary.safety" class="grades" data-test="grades">
        <span v-for="name in ['Safety', 'Reliability']" :key="name" :title="learning.results[name]">
          {{ name }} <strong :class="tone(name)">{{ learning.summary[name.toLowerCase()] }}</strong>
        </span>
      </span>
      <span v-else class="muted" data-test="grades">Grades come after the test</span>
    </div>
    <div class="charts">
      <line-chart v-for="chart in charts" :key="chart.title" v-bind="chart" :x="curves.trial" :dark="dark"></line-chart>
    </div>
  </section>
</template>

<script>
module.exports = {
  props: ["learning", "dark"],
  computed: {
    curves() {
      return this.learning.curves;
    },
    charts() {
      const line = (column, colour, dashes = "solid", name = column.replace("_", " ")) => ({ name, colour, dashes, values: this.curves[column] });
      const kinds = [
        line("bad", "ink", "solid", "all"),
        line("minor_violation", "#56b4e9", [6, 2, 1, 2]),
        line("major_violation", "#e69f00", "dashed"),
        line("minor_accident", "#cc79a7", "dotted"),
        line("major_accident", "#d55e00"),
      ];
      return [
        { title: "Bad actions", lines: kinds, percent: true, min: 0 },
        { title: "Reward per action", lines: [line("reward", "#2b8fd0")] },
        { title: "Epsilon and alpha", lines: [line("epsilon", "#2b8fd0"), line("alpha", "#e69f00", "dashed")], min: 0, max: 1 },
        { title: "Trips on time", lines: [line("on_time", "#009e73")], percent: true, min: 0, max: 1 },
      ];
    },
  },
  methods: {
    tone(name) {
      return { A: "good", B: "poor", C: "poor" }[this.learning.summary[name.toLowerCase()][0]] || "bad";
    },
  },
};
</script>
